"""Matching items to articles: by a given mapping, by an id, or by name and kind."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from segue.matching.evidence import ENOUGH, RULED_OUT, SAME_YEAR, Evidence
from segue.matching.identifiers import IdentifierCache
from segue.matching.kinds import kind_name, usual_qualifiers
from segue.matching.names import Name, Spelling, parse_name, respellings
from segue.matching.records import Known, Match, Query
from segue.storage import HomeLike
from segue.vocabulary import Vocabulary, clean_title, fold, split_qualifier
from segue.vocabulary.titles import ARTICLE_URL

if TYPE_CHECKING:
    from segue.matching.tags import Tagger

_LONGEST_NAME = 500  # Wikipedia's titles stop at 255 bytes
_CLEAR_LEAD = 0.8
_COUNTRIES = {"American": "us", "British": "uk", "Australian": "au"}
_MOST_CANDIDATES = 5
_MOST_CONTINUATIONS = 30
_MANY_NAMES = 1000
_UNOPPOSED = 1.5  # the points of a plain name, in any spelling, with nothing against it


class _Candidate(NamedTuple):
    rank: float  # `points`, and what else tells namesakes apart
    points: float
    title: str
    article: int
    notes: Sequence[str]
    dated: bool = False  # its year is exactly the one asked for

    @property
    def reason(self) -> str:
        return ", ".join(filter(None, self.notes))


class Matcher:
    """Finds the articles for items. A wrong match is worse than none, so a close call is `doubtful`.

    `known` items are evidence of kind, year and creator where the vocabulary has no categories.
    With a `home`, ids are answered from the look-ups cached there. Nothing here uses the network.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        known: Iterable[Known] = (),
        home: HomeLike = None,
        *,
        wordnet: Path | None = None,
    ) -> None:
        self.vocabulary = vocabulary
        self._names = vocabulary.names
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
        distinct = sorted(set(asked))  # neighbours in the index then share pages of memory
        if len(distinct) >= _MANY_NAMES and not self._names.signposts:
            self._names = self._names.signposted()
        answers = {query: self._given(query) or self._named(query, kind) for query in distinct}
        return [answers[query] for query in asked]

    def _given(self, query: Query) -> Match | None:
        if query.article.strip():
            return self._accept(query.article, "given")
        if "pedia.org" in query.name and ARTICLE_URL.match(query.name.strip()):
            return self._accept(query.name, "given")
        for key in query.ids:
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
        most = max((candidate.points for candidate in found), default=0)
        sole = len(found) == 1 and _UNOPPOSED <= most < ENOUGH
        if most < ENOUGH + 1:  # a narrow pass may be beaten under another spelling
            spellings = list(respellings(name, kind))
            if most < ENOUGH and (query.year or query.creator):
                spellings += self._continuations(name.title)
            for spelling in spellings:
                found += self._weigh(spelling, name, query, kind)
        if sole and len(found) == 1 and self._evidence.is_silent:
            title = found[0].title
            return Match("matched", title, found[0].article, "the only article of this name", (title,))
        return _decide(found, kind)

    def _continuations(self, title: str) -> Iterator[Spelling]:
        """Titles that add a subtitle to this one."""
        numbers = self.vocabulary.names.numbers[self.vocabulary.names.span(title)]
        for number in numbers.tolist() if len(numbers) <= _MOST_CONTINUATIONS else ():
            longer = split_qualifier(self.vocabulary.spelling(number)[0])[0]
            main, colon, _ = longer.partition(": ")
            if colon and fold(main) == fold(title):
                yield Spelling(longer, 5, "with a subtitle")

    def _weigh(self, spelling: Spelling, name: Name, query: Query, kind: str) -> Iterator[_Candidate]:
        """Every article that is titled or redirected under one spelling."""
        vocabulary, evidence = self.vocabulary, self._evidence
        brackets = [fold(text) for text in (name.qualifier, name.series, *name.titles[1:]) if text]
        for number in self._names.named(spelling.text):
            written, article = vocabulary.spelling(number)
            if vocabulary.disambiguation[article]:
                continue
            title = written if number == article else vocabulary.title(article)
            of_kind = evidence.kind(article, title, kind)
            if of_kind.points <= RULED_OUT:  # nothing can save it: a soundtrack shares its film's year
                yield _Candidate(of_kind.points, of_kind.points, title, article, (of_kind.note,))
                continue
            year = evidence.year(article, title, kind, query.year)
            creator = evidence.creator(article, title, kind, query.creator)
            points = of_kind.points + year.points + creator.points - spelling.penalty
            notes = [spelling.note, of_kind.note, year.note, creator.note]
            bare, qualifier = split_qualifier(written)
            if brackets and qualifier and _echoes(qualifier, brackets):
                points, notes[0] = points + 4, "its brackets agree"
            if bare != spelling.text:
                points -= 0.1 if bare.lower() == spelling.text.lower() else 0.4
            dated = year.points == SAME_YEAR
            standing = self._standing(article, qualifier, kind, dated=dated) if points >= 0 else 0
            yield _Candidate(points + standing, points, title, article, notes, dated)

    def _standing(self, article: int, qualifier: str, kind: str, *, dated: bool) -> float:
        """What sets an article above namesakes that fit as well."""
        outward = len(self.vocabulary.links_from[article])
        links = outward + len(self.vocabulary.links_to[article])
        # Wikipedia gives the shortest title to the subject that most readers mean.
        primary = 1.2 if not qualifier else 0.9 if qualifier in usual_qualifiers(kind) else 0
        # In a partial vocabulary, a title with no links of its own is often a redirect in disguise.
        whole = 1.5 * bool(outward)
        remake = 2 * (dated and links > 2)  # which has to beat an original of unknown year
        return primary + whole + remake + 0.3 * math.log1p(links)


def _echoes(qualifier: str, brackets: list[str]) -> bool:
    """Whether a title's qualifier says what the name's brackets do: `(U.S.)` and `(American TV series)`."""
    return fold(qualifier) in brackets or _COUNTRIES.get(qualifier.partition(" ")[0]) in brackets


def _decide(found: list[_Candidate], kind: str) -> Match:
    if not found:
        return Match("none", reason="no article has this name")
    found.sort(key=lambda candidate: (candidate.points >= ENOUGH, candidate.rank), reverse=True)
    best = found[0]
    if best.points < 0:
        return Match("none", reason=f"not {best.title}: {best.reason}")
    titles = tuple(dict.fromkeys(other.title for other in found if other.points >= 0))[:_MOST_CANDIDATES]
    if best.points < ENOUGH:
        return Match("doubtful", reason=best.reason, candidates=titles)
    for rival in found[1:]:
        if rival.points < ENOUGH or found[0].rank - rival.rank >= _CLEAR_LEAD:
            break
        if not _same(best, rival, kind):
            return Match("doubtful", reason="several articles fit", candidates=titles)
        best = max(best, rival, key=lambda candidate: candidate.points)
    return Match("matched", best.title, best.article, best.reason, titles)


def _same(first: _Candidate, second: _Candidate, kind: str) -> bool:
    """Whether two candidates are one subject: without redirects, a renamed article is there twice."""
    if fold(first.title) == fold(second.title):
        return True
    shorter, longer = sorted((split_qualifier(c.title)[1] for c in (first, second)), key=len)
    if not shorter and longer in usual_qualifiers(kind):  # two films would be told apart by their years
        return True
    return (first.dated or second.dated) and longer.endswith(shorter) and longer.count(" ") <= 1
