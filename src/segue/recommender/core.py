"""The recommender: one catalogue, and the models fitted on it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import count, starmap
from operator import concat
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from segue.domains import Catalogue, Domain
from segue.domains.live import Live
from segue.errors import CannotServeError, Note, SegueError, UnknownNameError
from segue.matching import Matcher
from segue.recommender.plan import Plan
from segue.recommender.reasons import Reasons
from segue.recommender.request import Request, Titles, takes_fields_of
from segue.recommender.results import Build, Recommendations, Result
from segue.recommender.rules import unknown_items
from segue.recommender.shelves import Shelves
from segue.recommender.taste import Interpretation, NothingKnownError, TasteReader, read_title
from segue.storage import Home, Ints
from segue.strategies import DEFAULT, Model, Query, Strategy, strategy_names

if TYPE_CHECKING:
    from segue.domains.listings import Listings
    from segue.recommender.audience import Audience
    from segue.recommender.mapping import Mapmaker, TasteMap
    from segue.recommender.narrowing import Narrowing
    from segue.recommender.search import Suggestion, TitleSearch
    from segue.strategies.bridge.model import BridgeModel

_NEIGHBOURS = "item-knn"  # the strategy that `similar` prefers


class Recommender:
    """Get one from `segue.load`. It has one build and the live data since, and threads may share it."""

    def __init__(
        self,
        catalogue: Catalogue,
        models: Mapping[str, Model],
        build: Build | None = None,
        home: Home | None = None,
        live: Live | None = None,
    ) -> None:
        self.catalogue = catalogue
        self.models = models
        self.build = build or Build()
        self.live = live or Live(catalogue)
        self.notes = self.build.notes
        self.matcher = Matcher.of(catalogue, home)
        self.shelves = Shelves(catalogue, self.matcher, self.live.listings)
        self.reasons = Reasons(catalogue)
        self._tastes = TasteReader(self.shelves, self.live, home)

    @classmethod
    def fit(cls, catalogue: Catalogue, strategies: Mapping[str, Strategy]) -> Recommender:
        """A recommender held in memory only, with a model under each label."""
        return cls(catalogue, {label: s.open(catalogue, s.fit(catalogue)) for label, s in strategies.items()})

    def __reduce__(self) -> tuple[Any, ...]:
        """A cluster's workers get the items as they stand now, and no store."""
        listings = {name: self.live.listings(name) for name in self.domains}
        return type(self), (self.catalogue, self.models, self.build), listings

    def __setstate__(self, listings: dict[str, Listings]) -> None:
        self.shelves = Shelves(self.catalogue, self.matcher, listings.__getitem__)

    @property
    def domains(self) -> list[str]:
        return list(self.catalogue.domains)

    def domain(self, name: str) -> Domain:
        try:
            return self.catalogue.domain(name)
        except UnknownNameError as error:
            raise self._noted(error) from None

    def model(self, strategy: str = "") -> Model:
        try:
            return self.models[strategy or self.build.default]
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
        request = Request(*arguments, **options)
        return self._answer(self.plan(request), self.read(request))

    def answer(self, request: Request, reading: Interpretation | None = None) -> Recommendations:
        """The best items for a request. Requests with one taste can share the `reading` that `read` gives."""
        return self._answer(self.plan(request), reading or self.read(request))

    def recommend_each(
        self, domains: Iterable[str], *arguments: Any, **options: Any
    ) -> list[Recommendations]:
        """`recommend` for several domains, reading the titles and the log only once."""
        names = list(domains)
        request = Request(names[0] if len(names) == 1 else "", *arguments, **options)
        plans = [self.plan(replace(request, domain=name)) for name in names]
        reading = self.read(request)
        return [self._answer(plan, reading) for plan in plans]

    def similar(self, title: str, *, domain: str | None = None, **options: Any) -> Recommendations:
        """Items like one title or `DOMAIN:ID`, by default from its own domain, with the options of a list.

        Unless a strategy or an adventure is given, it uses `item-knn` where that is built.
        """
        request = Request("", **options)
        if refused := request.personal():
            raise SegueError(f"Similar items go by one title alone, so they take no {' or '.join(refused)}.")
        place = self.shelves.find(title)
        request.like, request.like_items = ([], [title]) if place else ([title], [])
        reading = self.read(request)
        request.domain = domain or (place.shelf.domain.name if place else self._own_domain(reading))
        if _NEIGHBOURS in self.models and options.keys().isdisjoint({"strategy", "adventure"}):
            plan = self.plan(replace(request, strategy=_NEIGHBOURS))
            with suppress(CannotServeError):  # nobody who likes it likes another, but links may still tell
                if found := self._answer(plan, reading, fill=False):
                    return found
        if (request.strategy or self.build.default) == DEFAULT:
            request.adventure = options.get("adventure", 1)
        return self._answer(self.plan(request), reading)

    def explain(self, domain: str, title: str, *arguments: Any, **options: Any) -> Result:
        """The score and reasons of a title or `DOMAIN:ID`, and its `rank` if `recommend` would list it."""
        plan = self.plan(Request(domain, *arguments, **options))
        for note in plan.notes:
            if isinstance(note, Note) and note.cause == "unheeded":  # a lone result has nowhere to say so
                raise SegueError(f"{note} Leave that out.")
        item = self._item_named(title, plan.domain)
        reading = self.read(plan.request)
        plan = self._fallen_back(plan) if reading.fallback else plan
        query = plan.query(reading.profile, reading.new)
        scores = plan.score(query)
        score = scores.item(item)
        items, values = plan.best(query, scores, reading)
        if item in items:
            return self._results(plan, query, reading, items, values)[items.index(item)]
        return replace(self._results(plan, query, reading, [item], [score])[0], rank=None)

    def audience(self, item: str, domain: str, *, top: int = 100, strategy: str = "") -> Audience:
        """The members of a domain who would most like an item of any, given as `DOMAIN:ID`."""
        from segue.recommender.audience import find_audience

        source = self.domain(domain)
        if (place := self.shelves.find(item, source.name)) is None:
            raise unknown_items([item], of_any_domain=True)
        return find_audience(self, place, self.plan(Request(source.name, top=top, strategy=strategy)))

    def tastes(self, like: Titles = (), *, top: int | None = None, **options: Any) -> TasteMap:
        """The distinct tastes among some likes or, with none, in the log. `top` limits the works of each.

        The options are those by which a `Request` says whose taste to go by.
        """
        from segue.recommender.mapping import TasteMap

        request = Request("", like, top=1 if top is None else top, **options)
        reading = self.read(request)
        tastes = self._mapmaker.tastes(reading.profile, top)
        rest = max(0.0, round(1 - sum(taste.share for taste in tastes), 3))
        years = self._mapmaker.years(reading.profile, self._tastes.years(request)) if reading.people else []
        notes = [*self.notes, *reading.notes]
        others, build = self._mapmaker.others(reading.profile, top), self.build.id
        return TasteMap(
            tastes, rest, others, years, reading.meanings, reading.unmatched, notes, reading.people, build
        )

    @cached_property
    def _mapmaker(self) -> Mapmaker:
        from segue.recommender.mapping import Mapmaker

        return Mapmaker(self.shelves, cast("BridgeModel", self.model(DEFAULT)))

    def search(self, text: str, *, top: int = 8) -> list[Suggestion]:
        """Type-ahead: what someone who has typed this far may mean."""
        return self._search.find(text, top=top)

    @cached_property
    def _search(self) -> TitleSearch:
        from segue.recommender.search import TitleSearch

        return TitleSearch(self.matcher)

    def narrow(self, candidates: Recommendations, *, top: int = 5) -> list[Narrowing]:
        """The genres, themes and other concepts that best split some results, for `require` or `forbid`."""
        from segue.recommender.narrowing import narrow

        shelf = self.shelves[candidates.domain]
        listings = np.array([shelf.listing_with(result.item) for result in candidates], np.intp)
        return narrow(self.catalogue, shelf, listings, top=top)

    def filters(self, domain: str, text: str = "", *, top: int = 8) -> list[Narrowing]:
        """Type-ahead for `require` and `forbid`: genres and themes first. Some item passes each."""
        from segue.recommender.narrowing import offer

        others = (found.article for found in self.search(text, top=2 * top)) if text.strip() else ()
        return offer(self.shelves[domain], text, others, top=top)

    def nodes_of(self, results: Iterable[Result]) -> Ints:
        """Less the items that are new since the build, which have none."""
        places = (self.shelves.find(f"{result.domain}:{result.item}") for result in results)
        return np.array([place.node for place in places if place and place.node is not None], np.intp)

    def plan(self, request: Request) -> Plan:
        """Check a request against this build, and work out all that does not depend on the taste."""
        name, strategy = self.domain(request.domain).name, request.strategy or self.build.default
        return Plan(request, self.shelves, self.shelves[name], strategy, self.model(strategy))

    def read(self, request: Request) -> Interpretation:
        """A request's likes, dislikes, user and log, as one profile."""
        if not request.strategy and self.build.default == "popular":
            request = replace(request, strategy="popular")  # which needs no taste
        try:
            reading = self._tastes.read(request)
        except NothingKnownError as error:
            raise self._noted(error) from None
        if request.taste:
            reading.profile, reading.new = self._mapmaker.only(reading.profile, str(request.taste)), ()
        return reading

    def _noted(self, error: SegueError) -> SegueError:
        """A name may be unknown because this is the starter catalogue, or because it is not built yet."""
        for note in self.notes:
            error.add_note(note)
        return error

    def _item_named(self, title: str, domain: Domain) -> int:
        if (place := self.shelves.find(title)) and place.shelf.domain is domain:
            return place.item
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

    def _fallen_back(self, plan: Plan) -> Plan:
        return self.plan(replace(plan.request, strategy="popular"))

    def _answer(self, plan: Plan, reading: Interpretation, *, fill: bool = True) -> Recommendations:
        """Without `fill`, the list stops short of the items that score 0."""
        if reading.fallback:
            plan = self._fallen_back(plan)
        query = plan.query(reading.profile, reading.new)
        try:
            scores = plan.score(query)
        except CannotServeError as error:
            if reading.fallback or not plan.request.fallback:
                raise
            notes = [
                *reading.notes,
                Note(f"{error} This is the popular list.", "fell-back", user=plan.request.user),
            ]
            return self._answer(plan, replace(reading, notes=notes, fallback=True))
        if not fill:
            scores[scores <= 0] = -np.inf
        items, values = plan.best(query, scores, reading)
        results = self._results(plan, query, reading, items, values)
        name, notes = plan.domain.name, [*self.notes, *reading.notes, *plan.notes]
        if values and values[-1] == 0:
            first = results[values.index(0)].rank
            text = f"In {name}, results from number {first} on scored 0: they only fill the list."
            notes.append(Note(text, "filled", rank=first))
        if plan.request.wishes and not plan.wished(reading):
            notes.append(Note(f"Nothing in {name} is on your wish lists.", "no-wishes"))
        return self.answered(name, results, reading, notes)

    def answered(
        self, domain: str, results: list[Result], reading: Interpretation, notes: list[str]
    ) -> Recommendations:
        build, people = self.build, reading.people
        return Recommendations(
            domain,
            results,
            reading.meanings,
            reading.unmatched,
            notes,
            bool(people),
            people,
            reading.fallback,
            build.id,
            build.starter,
            build.stale,
        )

    def _results(
        self, plan: Plan, query: Query, reading: Interpretation, items: list[int], scores: list[float]
    ) -> list[Result]:
        listings, shelf = plan.listings(items), plan.shelf
        placed = zip(count(plan.request.offset + 1), scores)
        fields = map(concat, map(shelf.details, listings), placed)  # quicker than a loop
        results = list(starmap(Result, fields))
        if plan.request.explain:
            for result, said in zip(results, plan.reasons(query, items, self.reasons), strict=True):
                result.reasons, result.why = said
        if plan.fields:
            for result, listing in zip(results, listings, strict=True):
                result.fields = shelf.listings.row(listing, plan.fields)
        if reading.wished:
            wished = plan.wished(reading)
            for result, item in zip(results, items, strict=True):
                result.wished = item in wished
        return results
