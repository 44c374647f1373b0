"""Matching items to articles: by a given mapping, by an id, or by name and kind."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from segue.matching.evidence import ENOUGH, Evidence
from segue.matching.identifiers import IdentifierCache
from segue.matching.kinds import kind_name
from segue.matching.names import Name, Spelling, parse_name, respellings
from segue.matching.records import Known, Match, Query
from segue.storage import HomeLike
from segue.vocabulary import Vocabulary, clean_title, fold, split_qualifier
from segue.vocabulary.titles import ARTICLE_URL

if TYPE_CHECKING:
    from segue.matching.tags import Tagger

_LONGEST_NAME = 500  # Wikipedia's titles stop at 255 bytes
_CLEAR_LEAD = 0.8
_MOST_CANDIDATES = 5
_MOST_CONTINUATIONS = 30


class _Candidate(NamedTuple):
    rank: float  # `points`, and what else tells namesakes apart
    points: float
    title: str
    article: int
    notes: tuple[str, ...]
    dated: bool  # its year is exactly the one asked for


class Matcher:
    """Finds the articles for items. A wrong match is worse than none, so a close call is `doubtful`.

    `known` items are evidence of kind, year and creator where the vocabulary has no categories.
    With a `home`, ids are answered from the look-ups cached there. Nothing here uses the network.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        known: Iterable[Known] = (),
        *,
        home: HomeLike = None,
        wordnet: Path | None = None,
    ) -> None:
        self.vocabulary = vocabulary
        self._evidence = Evidence(vocabulary, known)
        self._identifiers = None if home is None else IdentifierCache(home)
        self._wordnet = wordnet

    @cached_property
    def tagger(self) -> "Tagger":
        from segue.matching.tags import Tagger

        return Tagger(self.vocabulary, wordnet=self._wordnet)

    def match(self, query: Query | str, kind: str) -> Match:
        return self.match_all([query], kind)[0]

    def match_all(self, queries: Iterable[Query | str], kind: str) -> list[Match]:
        """One match for each query, in order."""
        kind = kind_name(kind)
        asked = [Query(query) if isinstance(query, str) else query for query in queries]
        answers = {query: self._given(query) or self._named(query, kind) for query in set(asked)}
        return [answers[query] for query in asked]

    def _given(self, query: Query) -> Match | None:
        if query.article.strip():
            return self._accept(query.article, "given")
        if "pedia.org" in query.name and ARTICLE_URL.match(query.name.strip()):
            return self._accept(query.name, "given")
        for key in query.ids if self._identifiers else ():
            if self._identifiers and (title := self._identifiers.title(key, self.vocabulary.language)):
                return self._accept(title, key)
        return None

    def _accept(self, text: str, reason: str) -> Match:
        vocabulary = self.vocabulary
        article = vocabulary.find(text)
        if article is None:
            return Match("matched", clean_title(text), None, f"{reason}, but not in the vocabulary")
        title = vocabulary.title(article)
        if vocabulary.disambiguation[article]:
            meanings = vocabulary.links_from[article][:_MOST_CANDIDATES].tolist()
            reason = f"{title} is a disambiguation page"
            return Match("doubtful", reason=reason, candidates=tuple(map(vocabulary.title, meanings)))
        return Match("matched", title, article, reason, (title,))

    def _named(self, query: Query, kind: str) -> Match:
        if not 0 < len(query.name.strip()) <= _LONGEST_NAME:
            return Match("none", reason="too long for a title" if query.name.strip() else "no name")
        if kind == "tag":
            return self.tagger.match_all([query.name])[0]
        name = parse_name(query.name)
        if name.year and not query.year:
            query = query._replace(year=name.year)
        found = list(self._weigh(Spelling(name.title), name, query, kind))
        # A year or creator that nothing has confirmed yet may be confirmed under another spelling.
        sure = ENOUGH + (3 if query.year or query.creator else 1)
        if not any(candidate.points >= sure for candidate in found):
            for spelling in (*respellings(name, kind), *self._continuations(name.title, kind)):
                found += self._weigh(spelling, name, query, kind)
        return _decide(found)

    def _continuations(self, title: str, kind: str) -> Iterator[Spelling]:
        """Titles that add a subtitle to this one."""
        if kind == "music":
            return
        numbers = self.vocabulary.names.numbers[self.vocabulary.names.span(title)]
        for number in numbers.tolist() if len(numbers) <= _MOST_CONTINUATIONS else ():
            longer = split_qualifier(self.vocabulary.spelling(number)[0])[0]
            main, colon, _ = longer.partition(": ")
            if colon and fold(main) == fold(title):
                yield Spelling(longer, 5, "with a subtitle")

    def _weigh(self, spelling: Spelling, name: Name, query: Query, kind: str) -> Iterator[_Candidate]:
        vocabulary, evidence = self.vocabulary, self._evidence
        brackets = [fold(text) for text in (name.qualifier, name.series, *name.titles[1:]) if text]
        for written, article in vocabulary.named(spelling.text):
            if vocabulary.disambiguation[article]:
                continue
            title = vocabulary.title(article)
            bare, qualifier = split_qualifier(written)
            of_kind = evidence.kind(article, title, kind)
            year = evidence.year(article, title, kind, query.year)
            creator = evidence.creator(article, title, kind, query.creator)
            points = of_kind.points + year.points + creator.points - spelling.penalty
            if of_kind.points < -3:  # a film shares its year and director with its soundtrack
                points = min(points, of_kind.points)
            notes = (spelling.note, of_kind.note, year.note, creator.note)
            if brackets and qualifier and fold(qualifier) in brackets:
                points, notes = points + 4, ("the whole title", *notes)
            if bare != spelling.text:
                points -= 0.1 if bare.lower() == spelling.text.lower() else 0.4
            # Wikipedia gives the shortest title to the subject that most readers mean.
            primary = 1.2 if not qualifier else 0 if " " in qualifier else 0.6
            links = len(vocabulary.links_from[article]), len(vocabulary.links_to[article])
            rank = points + primary + 1.5 * bool(links[0]) + 0.3 * math.log1p(sum(links))
            dated = year.points == 3
            rank += 2 * (dated and sum(links) > 2)  # a remake with few links beats its undated original
            yield _Candidate(rank, points, title, article, notes, dated)


def _decide(found: list[_Candidate]) -> Match:
    if not found:
        return Match("none", reason="no article has this name")
    found.sort(key=lambda candidate: (candidate.points >= ENOUGH, candidate.rank), reverse=True)
    best = found[0]
    reason = ", ".join(filter(None, best.notes))
    if best.points < 0:
        return Match("none", reason=f"not {best.title}: {reason}")
    titles = tuple(dict.fromkeys(other.title for other in found if other.points >= 0))[:_MOST_CANDIDATES]
    if best.points < ENOUGH:
        return Match("doubtful", reason=reason, candidates=titles)
    for other in found[1:]:
        if other.points >= ENOUGH and best.rank - other.rank < _CLEAR_LEAD and not _same(best, other):
            return Match("doubtful", reason="several articles fit", candidates=titles)
    return Match("matched", best.title, best.article, reason, titles)


def _same(first: _Candidate, second: _Candidate) -> bool:
    """Whether two candidates are one subject: without redirects, a renamed article is there twice."""
    if fold(first.title) == fold(second.title):
        return True
    shorter, longer = sorted((set(split_qualifier(c.title)[1].split()) for c in (first, second)), key=len)
    return (first.dated or second.dated) and shorter <= longer and len(longer) <= 2
