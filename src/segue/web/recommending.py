"""The routes that recommend, explain and search."""

from collections.abc import Callable, Coroutine, Iterable
from importlib.metadata import version
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.routing import APIRoute
from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool

from segue.errors import CannotServeError
from segue.recommender import History, NothingKnownError, Recommendations, Recommender
from segue.recommender.search import describe
from segue.strategies import DEFAULT
from segue.web import answers, limits
from segue.web.bodies import Ask, AskMany, AskWhy, Member, options
from segue.web.remedies import worded
from segue.web.service import Caller, Json, Visit, visit_of

router = APIRouter(tags=["Recommending"])

_QUICK = 100  # titles, or results, that are quicker to deal with than to hand to a thread
_CANDIDATES = 60  # the results that narrowing tries to split
_VERSION = version("segue")


class _DirectRoute(APIRoute):
    """Calls `recommend` without FastAPI's dependency solver, which takes half as long as recommending."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        usual = super().get_route_handler()

        async def direct(request: Request) -> Response:
            try:
                ask = Ask.model_validate_json(await request.body())
            except ValidationError:
                return await usual(request)  # which words the refusal, and also reads UTF-16
            return await recommend(ask, request)

        return direct


async def recommend(ask: Ask, request: Request) -> Json:
    """The best items of a domain, as `segue recommend --json` gives them."""
    visit = visit_of(request)

    def answer() -> Json:
        return Json(_recommend(visit, ask, _history(visit, ask)).to_json(worded))

    return answer() if _is_quick(ask, visit.recommender) else await run_in_threadpool(answer)


router.add_api_route(
    "/recommend",
    recommend,
    methods=["POST"],
    response_model=answers.Recommendations,
    route_class_override=_DirectRoute,
)


@router.post("/recommend/batch", response_model=answers.Batch)
def recommend_batch(ask: AskMany, visit: Caller) -> Json:
    """An answer for each profile, in order. One that cannot be served gets no results, and a note."""
    if len(ask.profiles) * ask.top > limits.BATCH_RESULTS:
        raise HTTPException(
            422, f"Profiles times top may be {limits.BATCH_RESULTS:,} at most. Split the batch."
        )
    _limit_unknown(visit.recommender, (t for p in ask.profiles for t in (*p.like, *p.dislike, *p.exclude)))
    found = [{"user": p.user} | _for_member(visit.recommender, ask, p).to_json(worded) for p in ask.profiles]
    return Json({"answers": found})


@router.post("/discover", response_model=answers.Discovery)
def discover(ask: Ask, visit: Caller) -> Json:
    """As `/recommend`, with each result's year and creator, and the concepts that best narrow the list."""
    recommender, history = visit.recommender, _history(visit, ask)
    answer = _recommend(visit, ask, history).to_json(worded)
    for result in answer["results"]:
        if (node := recommender.catalogue.exact(result["article"])) is not None:
            item = describe(recommender.catalogue, node)
            result |= {"year": item.year, "creator": item.creator}
    wider = ask.model_copy(update={"top": _CANDIDATES, "explain": False, "diversity": 0})
    candidates = _recommend(visit, wider, history)
    return Json(answer | {"narrowings": [concept._asdict() for concept in recommender.narrow(candidates)]})


@router.post("/explain", response_model=answers.Result)
def explain(ask: AskWhy, visit: Caller) -> Json:
    """The score and reasons of one item, whether or not it would be recommended."""
    result = visit.recommender.explain(
        ask.domain, ask.article, ask.like, ask.dislike, history=_history(visit, ask), **options(ask, ask)
    )
    return Json(result.to_json())


@router.get("/similar", response_model=answers.Recommendations)
def similar(
    title: Annotated[str, Query(max_length=limits.TEXT, examples=["Pulp Fiction"])],
    visit: Caller,
    domain: Annotated[str | None, Query(max_length=100, description="By default, the item's own.")] = None,
    top: Annotated[int, Query(ge=1, le=limits.TOP)] = 10,
) -> Json:
    """Items like one item."""
    return Json(visit.recommender.similar(title, domain=domain, top=top).to_json(worded))


@router.get("/search", response_model=answers.Suggestions)
def search(
    visit: Caller,
    q: Annotated[str, Query(max_length=limits.TEXT, description="Empty for the best-known items.")] = "",
    top: Annotated[int, Query(ge=1, le=50)] = 8,
) -> Json:
    """Type-ahead over all titles, with known items and well-linked articles first."""
    return Json({"results": [found._asdict() for found in visit.recommender.search(q, top=top)]})


@router.get("/domains", response_model=answers.Domains)
def domains(visit: Caller) -> Json:
    """What can be recommended, and where it came from."""
    recommender = visit.recommender
    described: list[dict[str, Any]] = [
        {"name": name, "items": len(domain), "matched": int(np.count_nonzero(domain.articles.lengths()))}
        | {key: getattr(domain.about, key) for key in ("kind", "members", "ratings", "credit", "terms")}
        for name, domain in recommender.catalogue.domains.items()
    ]
    return Json(
        {
            "domains": described,
            "vocabulary": recommender.catalogue.vocabulary.info(),
            "strategies": list(recommender.models),
            "starter": recommender.build.starter,
            "notes": list(map(worded, recommender.notes)),
        }
    )


@router.get("/health", openapi_extra={"security": []})
async def health() -> answers.Health:
    """Answers once a build is loaded. It needs no token."""
    return answers.Health(status="ok", version=_VERSION)


def _is_quick(ask: Ask, recommender: Recommender) -> bool:
    """Whether the answer takes about a millisecond at most, so that it may hold the event loop."""
    titles = ask.like + ask.dislike + ask.exclude
    if ask.uses_log or ask.require or ask.forbid or ask.diversity or ask.strategy != DEFAULT:
        return False
    exact = recommender.catalogue.exact
    return max(len(titles), ask.top) <= _QUICK and None not in map(exact, titles)


def _history(visit: Visit, ask: Ask) -> History | None:
    if not ask.uses_log:
        return None
    if ask.dislike and not ask.insists_on_log and not visit.log().exists():
        return None  # dislikes alone are enough to go by
    context = ask.context.parse() if ask.context else None
    return visit.recommender.history(*visit.logs(ask.company), context=context, half_life=ask.half_life)


def _recommend(visit: Visit, ask: Ask, history: History | None) -> Recommendations:
    _limit_unknown(visit.recommender, ask.exclude)
    return visit.recommender.recommend(
        ask.domain, ask.like, ask.dislike, history=history, **options(ask, ask)
    )


def _for_member(recommender: Recommender, ask: AskMany, member: Member) -> Recommendations:
    try:
        return recommender.recommend(ask.domain, member.like, member.dislike, **options(ask, member))
    except NothingKnownError as error:
        return Recommendations([], ask.domain, error.meanings, [str(error)])
    except CannotServeError as error:
        return Recommendations([], ask.domain, [], [str(error)])


def _limit_unknown(recommender: Recommender, titles: Iterable[str]) -> None:
    unknown = 0
    for title in titles:
        unknown += recommender.titles.read(title, guess=False).node is None
        if unknown > limits.UNKNOWN_TITLES:
            problem = f"Over {limits.UNKNOWN_TITLES} titles are not known as spelt, such as {title!r}."
            raise HTTPException(422, f"{problem} Match them first with `segue match`, or send fewer.")
