"""The routes that recommend, explain and search."""

from collections.abc import Callable, Coroutine, Iterable
from dataclasses import replace
from typing import Annotated, Any

import fastapi
import numpy as np
from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.routing import APIRoute
from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool

from segue.errors import CannotServeError
from segue.recommender import NothingKnownError, Recommendations, Recommender, Request, Result
from segue.strategies import DEFAULT
from segue.web import answers, limits
from segue.web.bodies import Ask, AskMany, AskSimilar, AskWhy
from segue.web.remedies import worded
from segue.web.service import Caller, JsonResponse, Visit, visit_of

router = APIRouter(tags=["Recommending"])

_QUICK = 100  # titles, or results, that are quicker to deal with than to hand to a thread
_CANDIDATES = 60  # the results that narrowing tries to split


class _DirectRoute(APIRoute):
    """Calls `recommend` without FastAPI's dependency solver, which takes half as long as recommending."""

    def get_route_handler(self) -> Callable[[fastapi.Request], Coroutine[Any, Any, Response]]:
        usual = super().get_route_handler()

        async def direct(request: fastapi.Request) -> Response:
            try:
                ask = Ask.model_validate_json(await request.body())
            except ValidationError:
                return await usual(request)  # which words the refusal, and also reads UTF-16
            return await recommend(ask, request)

        return direct


async def recommend(ask: Ask, http: fastapi.Request) -> JsonResponse:
    """The best items of a domain, as `segue recommend --json` gives them."""
    visit = visit_of(http)
    request = _request(ask, visit)

    def answer() -> JsonResponse:
        return JsonResponse(visit.recommender.answer(request).to_json(worded))

    return answer() if _is_quick(request, visit.recommender) else await run_in_threadpool(answer)


router.add_api_route(
    "/recommend",
    recommend,
    methods=["POST"],
    response_model=answers.Answer,
    route_class_override=_DirectRoute,
)


@router.post("/recommend/batch", response_model=answers.MemberAnswers)
def recommend_batch(ask: AskMany, visit: Caller) -> JsonResponse:
    """An answer for each profile, in order. One that cannot be served gets no results, and a note."""
    recommender, shared = visit.recommender, ask.options()
    shared.update(explain=ask.explain, log=False)
    whole = Request(ask.domain, **shared)
    recommender.plan(whole)  # a mistake shows even with no profile
    if len(ask.profiles) * whole.top > limits.BATCH_RESULTS:
        raise HTTPException(
            422, f"Profiles times top may be {limits.BATCH_RESULTS:,} at most. Split the batch."
        )
    requests = [Request(ask.domain, **shared, **profile.options()) for profile in ask.profiles]
    _limit_unknown(recommender, (title for request in requests for title in _titles(request)))
    found = [
        {"user": profile.user} | _answer_or_note(request, recommender).to_json(worded)
        for profile, request in zip(ask.profiles, requests, strict=True)
    ]
    return JsonResponse({"answers": found})


@router.post("/discover", response_model=answers.Discovery)
def discover(ask: Ask, visit: Caller) -> JsonResponse:
    """As `/recommend`, with the concepts that best narrow the list."""
    recommender, request = visit.recommender, _request(ask, visit)
    reading = recommender.read(request)
    answer = recommender.answer(request, reading)
    candidates = recommender.answer(replace(request, top=_CANDIDATES, explain=False, diversity=0), reading)
    return JsonResponse(answer.to_json(worded) | {"narrowings": recommender.narrow(candidates)})


@router.post("/explain", response_model=Result)
def explain(ask: AskWhy, visit: Caller) -> JsonResponse:
    """One item's score and reasons, and its `rank` if `/recommend` lists it for the same fields."""
    request = _request(ask, visit)
    options = ask.options() | {"caller": request.caller, "log": request.log}
    result = visit.recommender.explain(ask.domain, ask.article, **options)
    return JsonResponse(result.to_json())


@router.get("/similar", response_model=answers.Answer)
def similar(ask: Annotated[AskSimilar, Query()], visit: Caller, http: fastapi.Request) -> JsonResponse:
    """Items like one item. With no `strategy` or `adventure`, it uses `item-knn` where that is built."""
    # FastAPI fills in a query's defaults as if they had been sent.
    options = {name: value for name, value in ask.options().items() if name in http.query_params}
    return JsonResponse(visit.recommender.similar(ask.title, domain=ask.domain, **options).to_json(worded))


@router.get("/search", response_model=answers.Suggestions)
def search(
    visit: Caller,
    q: Annotated[str, Query(max_length=limits.TEXT, description="Empty for the best-known items.")] = "",
    top: Annotated[int, Query(ge=1, le=50)] = 8,
) -> JsonResponse:
    """Type-ahead over all titles, with known items and well-linked articles first."""
    return JsonResponse({"results": visit.recommender.search(q, top=top)})


@router.get("/domains")
def domains(visit: Caller) -> answers.Domains:
    """What can be recommended, and where it came from."""
    recommender = visit.recommender
    summaries = [
        answers.DomainSummary(
            name=name,
            items=len(domain),
            matched=int(np.count_nonzero(domain.articles.lengths())),
            **vars(domain.about),
        )
        for name, domain in recommender.catalogue.domains.items()
    ]
    return answers.Domains(
        domains=summaries,
        vocabulary=recommender.catalogue.vocabulary.info(),
        strategies=list(recommender.models),
        notes=list(map(worded, recommender.notes)),
        starter=recommender.build.starter,
        stale=recommender.build.stale,
    )


def _request(ask: Ask, visit: Visit) -> Request:
    return visit.entitled(Request(ask.domain, **ask.options()))


def _titles(request: Request) -> list[str]:
    return [*request.like, *request.dislike, *request.exclude]


def _is_quick(request: Request, recommender: Recommender) -> bool:
    """Whether the answer takes about a millisecond at most, so that it may hold the event loop."""
    if request.may_use_log or request.require or request.forbid or request.diversity:
        return False
    titles = _titles(request)
    is_small = request.strategy == DEFAULT and max(len(titles), request.top) <= _QUICK
    return is_small and None not in map(recommender.catalogue.exact, titles)


def _answer_or_note(request: Request, recommender: Recommender) -> Recommendations:
    try:
        return recommender.answer(request)
    except (NothingKnownError, CannotServeError) as error:
        meanings = error.meanings if isinstance(error, NothingKnownError) else []
        return Recommendations(
            domain=recommender.domain(request.domain).name,
            results=[],
            meanings=meanings,
            unmatched=[meaning.text for meaning in meanings],
            notes=[worded(error)],
            from_log=False,
            starter=recommender.build.starter,
            stale=recommender.build.stale,
        )


def _limit_unknown(recommender: Recommender, titles: Iterable[str]) -> None:
    matcher, unknown = recommender.matcher, 0
    for title in titles:
        unknown += title not in matcher.exact_items and matcher.match(title).node is None
        if unknown > limits.UNKNOWN_TITLES:
            problem = f"Over {limits.UNKNOWN_TITLES} titles are not known as spelt, such as {title!r}."
            raise HTTPException(422, f"{problem} Match them first with `segue match`, or send fewer.")
