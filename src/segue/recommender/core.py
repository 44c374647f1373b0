"""The recommender: one catalogue, and the models fitted on it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, lru_cache, partial
from itertools import count, repeat, starmap
from operator import concat
from typing import TYPE_CHECKING, Any

import numpy as np

from segue.domains import Catalogue, Domain
from segue.errors import CannotServeError, Note, SegueError, UnknownNameError
from segue.matching import Matcher
from segue.recommender.plan import Plan
from segue.recommender.reasons import reasons_for
from segue.recommender.request import Request, takes_fields_of
from segue.recommender.results import Build, Recommendations, Result, details
from segue.recommender.taste import Interpretation, NothingKnownError, read_taste, read_title
from segue.storage import Floats, Home, Ints
from segue.strategies import DEFAULT, Model, Query, Strategy, strategy_names

if TYPE_CHECKING:
    from segue.recommender.narrowing import Narrowing
    from segue.recommender.search import Suggestion, TitleSearch

_DECODED = 20_000  # items of a domain whose details are kept as Python's own strings
_NEIGHBOURS = "item-knn"  # the strategy that `similar` prefers


class Recommender:
    """Get one from `segue.load`. It never changes, and threads may share it."""

    def __init__(
        self,
        catalogue: Catalogue,
        models: Mapping[str, Model],
        build: Build | None = None,
        home: Home | None = None,
    ) -> None:
        self.catalogue = catalogue
        self.models = models
        self.build = build or Build()
        self.notes = self.build.notes
        self.matcher = Matcher.of(catalogue, home)
        self._home = home  # which has the logs
        self._details = {
            name: lru_cache(_DECODED)(partial(details, catalogue, domain))
            for name, domain in catalogue.domains.items()
        }

    @classmethod
    def fit(cls, catalogue: Catalogue, strategies: Mapping[str, Strategy]) -> Recommender:
        """A recommender held in memory only, with a model under each label."""
        return cls(catalogue, {label: s.open(catalogue, s.fit(catalogue)) for label, s in strategies.items()})

    def __reduce__(self) -> tuple[type[Recommender], tuple[Catalogue, Mapping[str, Model]]]:
        return type(self), (self.catalogue, self.models)  # for a cluster's workers

    @property
    def domains(self) -> list[str]:
        return list(self.catalogue.domains)

    def domain(self, name: str) -> Domain:
        try:
            return self.catalogue.domain(name)
        except UnknownNameError as error:
            raise self._noted(error) from None

    def model(self, strategy: str = DEFAULT) -> Model:
        try:
            return self.models[strategy]
        except KeyError:
            if (tidied := strategy.strip().lower()) != strategy:
                return self.model(tidied)
            if strategy in strategy_names():
                problem = f"{strategy} is not built."
                raise SegueError(problem, "strategy-not-built", strategy=strategy) from None
            raise UnknownNameError.among("strategy", strategy, {*self.models, *strategy_names()}) from None

    @takes_fields_of(Request)
    def recommend(self, *arguments: Any, **options: Any) -> Recommendations:
        """The best items of a domain. The arguments are those of a `Request`."""
        return self.answer(Request(*arguments, **options))

    def answer(self, request: Request, reading: Interpretation | None = None) -> Recommendations:
        """The best items for a request. Requests with one taste can share the `reading` that `read` gives."""
        return self._answer(self.plan(request), reading or self.read(request))

    def recommend_each(
        self, domains: Iterable[str], *arguments: Any, **options: Any
    ) -> list[Recommendations]:
        """`recommend` for several domains, reading the titles and the log only once."""
        request = Request("", *arguments, **options)
        plans = [self.plan(replace(request, domain=domain)) for domain in domains]
        reading = self.read(request)
        return [self._answer(plan, reading) for plan in plans]

    def similar(self, title: str, *, domain: str | None = None, **options: Any) -> Recommendations:
        """Items like one item, by default from its own domain. It takes the options that shape a list.

        Unless a strategy or an adventure is given, it uses `item-knn` where that is built.
        """
        request = Request("", **options)
        if refused := request.personal():
            raise SegueError(f"Similar items go by one title alone, so they take no {' or '.join(refused)}.")
        request.like = [title]
        reading = self.read(request)
        request.domain = domain or self._own_domain(reading)
        if _NEIGHBOURS in self.models and options.keys().isdisjoint({"strategy", "adventure"}):
            plan = self.plan(replace(request, strategy=_NEIGHBOURS))
            with suppress(CannotServeError):  # nobody who likes it likes another, but links may still tell
                if found := self._answer(plan, reading, fill=False):
                    return found
        if request.strategy == DEFAULT:
            request.adventure = options.get("adventure", 1)
        return self._answer(self.plan(request), reading)

    def explain(self, domain: str, title: str, *arguments: Any, **options: Any) -> Result:
        """One item's score and reasons, and its `rank` if `recommend` lists it for the same arguments."""
        plan = self.plan(Request(domain, *arguments, **options))
        for note in plan.notes:
            if isinstance(note, Note) and note.cause == "unheeded":  # a lone result has nowhere to say so
                raise SegueError(f"{note} Leave that out.")
        item = self._item_named(title, plan.domain)
        reading = self.read(plan.request)
        for result in self._answer(plan, reading):
            if result.item == plan.domain.ids[item]:
                return result
        query, items = plan.query(reading.profile), np.array([item])
        (result,) = self._results(plan, query, items, plan.model.score(query)[items])
        return replace(result, rank=None)

    def search(self, text: str, *, top: int = 8) -> list[Suggestion]:
        """Type-ahead: what someone who has typed this far may mean."""
        return self._search.find(text, top=top)

    @cached_property
    def _search(self) -> TitleSearch:
        from segue.recommender.search import TitleSearch

        return TitleSearch(self.matcher)

    def narrow(self, candidates: Recommendations, *, top: int = 5) -> list[Narrowing]:
        """The concepts that best split some results, each ready for `require` or `forbid`."""
        from segue.recommender.narrowing import narrow

        return narrow(self.catalogue, self.domain(candidates.domain), self.nodes_of(candidates), top=top)

    def nodes_of(self, results: Iterable[Result]) -> Ints:
        return np.array([self.catalogue.exact(result.name) for result in results], np.intp)

    def plan(self, request: Request) -> Plan:
        """Check a request against this build, and work out all that does not depend on the taste."""
        domain, model = self.domain(request.domain), self.model(request.strategy)
        return Plan(request, domain, model, self.catalogue, self.matcher)

    def read(self, request: Request) -> Interpretation:
        """A request's likes, dislikes and log, as one profile."""
        try:
            return read_taste(request, self.matcher, self.catalogue, self._home)
        except NothingKnownError as error:
            raise self._noted(error) from None

    def _noted(self, error: SegueError) -> SegueError:
        """A name may be unknown because this is the starter catalogue, or because it is not built yet."""
        for note in self.notes:
            error.add_note(note)
        return error

    def _item_named(self, title: str, domain: Domain) -> int:
        match = read_title(title, self.matcher)
        items = domain.items_at(np.array([match.node] if match.node in domain.nodes else match.same, np.intp))
        if len(items := items[items >= 0]) != 1:
            raise SegueError(
                f"{match}." if match.node is None else f"{match.article} is not in {domain.name}."
            )
        return int(items.item())

    def _own_domain(self, reading: Interpretation) -> str:
        (match,) = reading.meanings
        for domain, _ in self.catalogue.listings(reading.profile.nodes.item(0)):
            return domain.name
        raise SegueError(f"{match.article} is in no domain, so name one: {', '.join(self.domains)}.")

    def _answer(self, plan: Plan, reading: Interpretation, *, fill: bool = True) -> Recommendations:
        """Without `fill`, the list stops short of the items that score 0."""
        query = plan.query(reading.profile)
        scores = plan.model.score(query)
        if not fill:
            scores[scores <= 0] = -np.inf
        results = self._results(plan, query, *plan.best(query, scores))
        name, notes = plan.domain.name, [*self.notes, *reading.notes, *plan.notes]
        if results and results[-1].score == 0:
            first = sum(result.score != 0 for result in results) + 1
            notes.append(f"In {name}, results from number {first} on scored 0: they only fill the list.")
        meanings, unmatched, from_log = reading.meanings, reading.unmatched, reading.from_log
        return Recommendations(
            name, results, meanings, unmatched, notes, from_log, self.build.starter, self.build.stale
        )

    def _results(self, plan: Plan, query: Query, items: Ints, scores: Floats) -> list[Result]:
        reasons = (
            reasons_for(items, plan.model, query, self.catalogue) if plan.request.explain else repeat(())
        )
        described = map(self._details[plan.domain.name], items.tolist())
        placed = zip(count(1), scores.tolist(), reasons)
        return list(starmap(Result, map(concat, described, placed)))  # a fifth faster than a loop
