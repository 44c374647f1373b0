"""The recommender: one catalogue, and the models fitted on it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from typing import TYPE_CHECKING, TypedDict, Unpack

import numpy as np

from segue.domains import Catalogue, Domain, Profile
from segue.errors import CannotServeError, SegueError, UnknownNameError
from segue.matching import Matcher
from segue.recommender.filters import Filters
from segue.recommender.ranking import Ranked, best, freshest, rank_block
from segue.recommender.results import Build, Reason, Recommendations, Result
from segue.recommender.taste import History, Reading, Titles, read_taste
from segue.recommender.typed import TitleReader
from segue.storage import Floats, Ints
from segue.strategies import (
    DEFAULT,
    DEFAULT_ADVENTURE,
    STRATEGIES,
    Evidence,
    Model,
    Query,
    Strategy,
    diversify,
)
from segue.vocabulary import Vocabulary

if TYPE_CHECKING:
    from segue.log import Context, Log
    from segue.recommender.narrowing import Narrowing
    from segue.recommender.search import Suggestion, TitleSearch

_LABELS = 20_000  # items of a domain whose names are kept decoded
_BLOCK_SCORES = 1 << 20  # scores held at once when ranking many profiles: about one processor cache


class Options(TypedDict, total=False):
    """The keywords of `Recommender.recommend`, all optional."""

    top: int  # how many results: 10
    explain: bool  # whether to give reasons: yes
    strategy: str  # bridge
    adventure: float  # from safest, 0, to most personal, 1: 0.5
    diversity: float  # how far each result should differ from those above it, from 0 to 1: 0
    exclude: Sequence[str]  # see `Filters` for these three
    require: Sequence[str]
    forbid: Sequence[str]
    attributes: Mapping[str, str]  # of the person, for the demographic strategy
    tags: Sequence[str]  # for the folksonomy strategy


class Recommender:
    """Get one from `segue.load`. It never changes, and threads may share it."""

    def __init__(self, catalogue: Catalogue, models: Mapping[str, Model], build: Build | None = None) -> None:
        self.catalogue = catalogue
        self.models = models
        self.build = build or Build()
        self.notes = self.build.notes
        self.titles = TitleReader(catalogue)
        self._labels = {
            name: lru_cache(_LABELS)(partial(_label, catalogue.vocabulary, domain))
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
        except UnknownNameError as error:  # a note may say why, such as that it has not been built
            for note in self.notes:
                error.add_note(note)
            raise

    def model(self, strategy: str = DEFAULT) -> Model:
        try:
            return self.models[strategy]
        except KeyError:
            if strategy in STRATEGIES:
                raise SegueError(
                    f"{strategy} is not built. Run `segue build --strategy {strategy}`."
                ) from None
            raise UnknownNameError.among("strategy", strategy, {*self.models, *STRATEGIES}) from None

    def recommend(
        self,
        domain: str,
        like: Titles = (),
        dislike: Titles = (),
        *,
        history: History | None = None,
        **options: Unpack[Options],
    ) -> Recommendations:
        """The best items of a domain for someone with these likes and dislikes, or this history."""
        _check(options)
        target, model = self.domain(domain), self.model(options.get("strategy", DEFAULT))
        return self._answer(
            model, target, read_taste(self.titles, like, dislike, history, self.notes), options
        )

    def recommend_each(
        self,
        domains: Iterable[str],
        like: Titles = (),
        dislike: Titles = (),
        *,
        history: History | None = None,
        **options: Unpack[Options],
    ) -> list[Recommendations]:
        """`recommend` for several domains."""
        _check(options)
        targets = [self.domain(name) for name in domains]
        model = self.model(options.get("strategy", DEFAULT))
        taste = read_taste(self.titles, like, dislike, history, self.notes)
        return [self._answer(model, target, taste, options) for target in targets]

    def history(self, *logs: Log, context: Context | None = None, half_life: float | None = None) -> History:
        """What one person's log says, or several people's, to pass to `recommend`."""
        from segue.log import Context, taste

        found = taste(logs, self.catalogue, context=context or Context(), half_life=half_life)
        return History(found.profile, found.ignored)

    def search(self, text: str, *, top: int = 8) -> list[Suggestion]:
        """Type-ahead: what someone who has typed this far may mean."""
        return self._search.find(text, top=top)

    @cached_property
    def _search(self) -> TitleSearch:
        from segue.recommender.search import TitleSearch

        return TitleSearch(Matcher.of(self.catalogue))

    def narrow(self, candidates: Recommendations, *, top: int = 5) -> list[Narrowing]:
        """The concepts that best split some results, each ready for `require` or `forbid`."""
        from segue.recommender.narrowing import narrow

        return narrow(self.catalogue, candidates, top=top)

    def similar(self, title: str, *, domain: str | None = None, top: int = 10) -> Recommendations:
        """Items like one item, by default from its own domain. Uses `item-knn` where that is built."""
        options: Options = {"top": top, "adventure": 1}
        _check(options)
        taste = read_taste(self.titles, title, (), None, self.notes)
        listing = self.catalogue.listings(int(taste.profile.nodes[0]))
        if domain is None and not listing:
            raise SegueError(
                f"{taste.meanings[0].article} is in no domain, so name one: {', '.join(self.domains)}."
            )
        target = listing[0][0] if domain is None else self.domain(domain)
        if "item-knn" in self.models:
            with suppress(CannotServeError):  # nobody who likes it likes another, but links may still tell
                found = self._answer(self.model("item-knn"), target, taste, options)
                if alike := [result for result in found if result.score > 0]:
                    return Recommendations(alike, target.name, taste.meanings, self.notes)
        return self._answer(self.model(), target, taste, options)

    def explain(
        self,
        domain: str,
        title: str,
        like: Titles = (),
        dislike: Titles = (),
        *,
        history: History | None = None,
        **options: Unpack[Options],
    ) -> Result:
        """The score and reasons of one item, whether or not it would be recommended."""
        _check(options)
        target, model = self.domain(domain), self.model(options.get("strategy", DEFAULT))
        meaning = self.titles.read(title)
        items = target.items_at(np.array([] if meaning.node is None else [meaning.node], np.intp))
        if not (items >= 0).any():
            raise SegueError(
                f"{meaning}." if meaning.node is None else f"{meaning.article} is not in {domain}."
            )
        query = _query(target, read_taste(self.titles, like, dislike, history, self.notes).profile, options)
        return self._results(target, items, model.score(query), model.explain(query, items))[0]

    def rank(self, domain: str, profiles: Sequence[Profile], **options: Unpack[Options]) -> Ranked:
        """The best items for many profiles, as arrays: the fast path under batches."""
        _check(options)
        target, model = self.domain(domain), self.model(options.get("strategy", DEFAULT))
        allowed, _ = _filters(options).apply(self.titles, self.catalogue, target)
        queries = [_query(target, profile, options) for profile in profiles]
        size, top = max(1, _BLOCK_SCORES // len(target)), options.get("top", 10)
        blocks = [
            rank_block(model, queries[at : at + size], top, allowed) for at in range(0, len(queries), size)
        ]
        if not blocks:
            return Ranked(np.empty((0, 0), np.int32), np.empty((0, 0), np.float32))
        return Ranked(*map(np.concatenate, zip(*blocks, strict=True)))

    def _answer(self, model: Model, domain: Domain, taste: Reading, options: Options) -> Recommendations:
        query = _query(domain, taste.profile, options)
        scores = model.score(query)
        seen = domain.items_at(taste.profile.nodes)
        scores[seen[seen >= 0]] = -np.inf
        notes = [*self.notes, *taste.notes]
        if not options.keys().isdisjoint(Filters._fields) and any(filters := _filters(options)):
            allowed, remarks = filters.apply(self.titles, self.catalogue, domain)
            scores[~allowed] = -np.inf
            notes += remarks
        if diversity := options.get("diversity"):
            scores = diversify(scores, query, self.catalogue, strength=diversity)
        top = options.get("top", 10)
        items = freshest(scores, top, domain, taste.ignored) if taste.ignored else best(scores, top)
        evidence = model.explain(query, items) if options.get("explain", True) and len(items) else None
        results = self._results(domain, items, scores, evidence)
        if results and results[-1].score == 0:
            supported = sum(result.score != 0 for result in results)
            notes.append(
                f"In {domain.name}, results from number {supported + 1} on scored 0: they only fill the list."
            )
        return Recommendations(results, domain.name, taste.meanings, notes)

    def _results(
        self, domain: Domain, items: Ints, scores: Floats, evidence: list[list[Evidence]] | None
    ) -> list[Result]:
        reasons = [list(map(self._reason, terms)) for terms in evidence] if evidence else [()] * len(items)
        labels = map(self._labels[domain.name], items.tolist())
        return [
            Result(name, title, score, why, language)
            for (name, title, language), score, why in zip(
                labels, scores[items].tolist(), reasons, strict=True
            )
        ]

    def _reason(self, evidence: Evidence) -> Reason:
        name, categories = self.catalogue.name, self.catalogue.vocabulary.category_names
        category = None if evidence.category is None else categories[evidence.category]
        return Reason(name(evidence.liked), float(evidence.share), [name(n) for n in evidence.path], category)


def _label(vocabulary: Vocabulary, domain: Domain, item: int) -> tuple[str, str, str]:
    return (
        domain.names[item],
        domain.title(item),
        vocabulary.language if domain.nodes[item] < len(vocabulary) else "",
    )


def _check(options: Options) -> None:
    if not options.keys() <= Options.__optional_keys__:
        raise TypeError(f"Unknown keyword: {', '.join(options.keys() - Options.__optional_keys__)}")
    if options.get("top", 10) < 1:
        raise SegueError(f"top must be 1 or more, not {options['top']}.")
    if not 0 <= options.get("adventure", 0) <= 1:
        raise SegueError(f"adventure must be from 0 to 1, not {options['adventure']}.")
    if not 0 <= options.get("diversity", 0) <= 1:
        raise SegueError(f"diversity must be from 0 to 1, not {options['diversity']}.")


def _query(domain: Domain, profile: Profile, options: Options) -> Query:
    adventure = options.get("adventure", DEFAULT_ADVENTURE)
    return Query(domain, profile, adventure, options.get("attributes", {}), options.get("tags", ()))


def _filters(options: Options) -> Filters:
    return Filters(options.get("exclude", ()), options.get("require", ()), options.get("forbid", ()))
