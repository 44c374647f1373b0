"""Finding what a name may mean, under ever looser spellings, until something fits."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from segue.matching.clues import ENOUGH
from segue.matching.evidence import Candidate, Scorer, Sought
from segue.matching.kinds import is_minor_form
from segue.matching.known import Known
from segue.matching.names import ParsedName, Spelling, parse_name, respellings, with_hints
from segue.matching.names.artists import also_known_as, billed, first_credited
from segue.matching.names.spellings import PART_OF_TITLE, REWORDED, other_article
from segue.matching.verdict import MAY_WELL_BE
from segue.vocabulary import fold, without_qualifier

if TYPE_CHECKING:
    from segue.matching.near import NearNames

_WORD = re.compile(r"[^\W\d]{3,}")
_MOST_CONTINUATIONS = 30
_UNOPPOSED = 1.5  # the points of a plain name, in any spelling, with nothing against it


class Finder:
    def __init__(self, known: Known) -> None:
        self._known = known
        self._vocabulary = known.vocabulary
        self._scorer = Scorer(known)

    @cached_property
    def near(self) -> "NearNames":
        from segue.matching.near import NearNames

        return NearNames(self._known)

    def candidates(self, name: ParsedName, sought: Sought) -> list[Candidate]:
        """Each step is taken only if those before it have left the matter open."""
        query, kind, written = sought.query, sought.kind, Spelling(name.title)
        found = list(self._spelled(written, sought))
        # A catalogue may list one book twice, as `Alice in Wonderland` and under its whole title.
        editions = list(self._reworded_items(name.title, sought)) if sought.year and query.creator else []
        # Of a name with several titles and a year, the first settles nothing unless that year is found.
        has_others = sought.year and len(name.titles) > 1
        if any(self._is_conclusive(one, kind) and (one.year or not has_others) for one in found):
            return found + editions
        sole = len(found) == 1 and _UNOPPOSED <= found[0].points < ENOUGH
        hinted = [] if sought.year or kind == "music" else list(with_hints(name.title, kind))
        spellings = [*respellings(name, kind), *(billed(name.title) if kind == "music" else ())]
        if query.alias:
            spellings.append(Spelling(parse_name(query.alias).title, 0.5, "its other title"))
        found += self._under([*spellings, *hinted], sought)
        if sole and len(found) == 1 and self._scorer.classifier.is_silent:
            return [found[0]._replace(points=ENOUGH, notes=["the only article of this name"])]
        if kind == "music" and _most(found) < ENOUGH:
            found += self._under(first_credited(name.title), sought)
        if (sought.year or query.creator) and _most(found) < ENOUGH:
            found += self._under(self._continuations(name.title), sought)
        is_unlisted = _most(candidate for candidate in found if candidate.listed) < ENOUGH + 2
        found += editions or (self._reworded_items(name.title, sought) if is_unlisted else ())
        if sought.is_kind_given and _most(found) < ENOUGH:
            found = list(map(_raised_if_half_title, found))
        if sought.is_forgiving and _most(found) < sought.needed:
            found += self._corrected(written, [other_article(name.title, kind), *hinted], sought)
        return found

    def same_artists(self, name: str) -> list[int]:
        """The items that are an artist under another name, whatever this name itself is matched to."""
        return [
            item.node
            for other in also_known_as(name)
            for item, penalty in self._known.items_named(other)
            if not penalty and any(listed.kind == "music" for listed in item.listed)
        ]

    def _is_conclusive(self, candidate: Candidate, kind: str) -> bool:
        """Whether no other spelling could do better. One may still find the item that an article is."""
        if candidate.points < ENOUGH + 1:
            return False
        if candidate.listed:
            return not (candidate.year and kind == "film" and not candidate.dated)
        has_items = kind in self._known.kinds if kind else bool(self._known.kinds)
        return not has_items and not is_minor_form(candidate.entity.qualifier)

    def _under(self, spellings: Iterable[Spelling], sought: Sought) -> list[Candidate]:
        """Every item and article that is titled or redirected under these spellings."""
        return [candidate for spelling in spellings for candidate in self._spelled(spelling, sought)]

    def _spelled(self, spelling: Spelling, sought: Sought) -> Iterator[Candidate]:
        known, vocabulary, name = self._known, self._vocabulary, spelling.text
        titled = set()  # the items of the kind sought that have this very title
        for item, penalty in known.items_named(name):
            if sought.is_forgiving and penalty == PART_OF_TITLE and not sought.year:
                penalty = 2  # people type `Lagaan`, and stop there
            yield (candidate := self._scorer.score(item, spelling, sought, penalty))
            if candidate.listed and not penalty:
                titled.add(item.node)
        # With nothing but a name and a kind to go by, no mere article can beat such an item.
        only_items = titled and sought.kind == "music" and not (sought.brackets or spelling.penalty)
        for number in known.article_names.named(name):
            if number in titled:
                continue
            is_redirect = number >= known.articles
            article = vocabulary.article_of(number) if is_redirect else number
            if vocabulary.disambiguation[article] or (only_items and not known.is_item(article)):
                continue
            entity = known.entity(article)
            written = vocabulary.spelling(number) if is_redirect else entity.name
            penalty = _unlikeness(name, without_qualifier(written), sought)
            candidate = self._scorer.score(entity, spelling, sought, penalty)
            is_section = is_redirect and vocabulary.leads_to_section(written)
            yield candidate._replace(section=True) if is_section else candidate

    def _continuations(self, title: str) -> Iterator[Spelling]:
        """Articles' titles that add a subtitle to this one."""
        numbers = self._vocabulary.names.numbers[self._vocabulary.names.span(title)]
        for number in numbers.tolist() if len(numbers) <= _MOST_CONTINUATIONS else ():
            longer = without_qualifier(self._vocabulary.spelling(number))
            main, colon, _ = longer.partition(": ")
            if colon and fold(main) == fold(title):
                yield Spelling(longer, PART_OF_TITLE, "with a subtitle")

    def _reworded_items(self, title: str, sought: Sought) -> Iterator[Candidate]:
        """Items with nearly this title, or with most of its words and its year or creator. None is sure."""
        query = sought.query
        if not sought.is_kind_given or sought.kind not in self._known.kinds:
            return
        found = [(item, Spelling(title, 2, "nearly its title")) for item in self.near.misspelt(title)]
        if sought.year or query.creator:
            sharers = self.near.sharing_words(title, sought.kind, fewest=2 if query.creator else 3)
            found += [(item, Spelling(title, REWORDED, "most of its words")) for item in sharers]
        for item, spelling in found:
            candidate = self._scorer.score(item, spelling, sought)
            if candidate.points >= MAY_WELL_BE:
                yield candidate._replace(points=MAY_WELL_BE)

    def _corrected(self, written: Spelling, others: list[Spelling], sought: Sought) -> list[Candidate]:
        """What is a typing slip away: items if any fit, and else articles."""
        for spelling in (written, *others):
            fixes = (spelling._replace(text=key) for key in self.near.corrected_items(spelling.text))
            found = [candidate for candidate in self._under(fixes, sought) if candidate.listed]
            if _most(found) >= sought.needed:
                return found
        return self._under(map(Spelling, self.near.corrected_articles(written.text)), sought)


def _raised_if_half_title(candidate: Candidate) -> Candidate:
    """Where nothing has the whole title, an undated item with half of it may well be the thing."""
    is_half = candidate.penalty == PART_OF_TITLE and candidate.points > 0
    if is_half and candidate.listed and not candidate.year:
        return candidate._replace(points=max(candidate.points, MAY_WELL_BE))
    return candidate


def _unlikeness(name: str, title: str, sought: Sought) -> float:
    """The penalty for two spellings that fold alike. In a name as short as `3%`, every sign counts."""
    if name == title:
        return 0
    if name.lower() == title.lower():
        return 0.1
    if len(fold(name)) <= 2:
        return 2.5
    # Books are so many that `Nightfall` and `Night Fall` are two.
    is_strict = sought.kind == "book" and not sought.is_forgiving and "&" not in name + title
    return 2.2 if is_strict and len(_WORD.findall(name)) != len(_WORD.findall(title)) else 0.4


def _most(candidates: Iterable[Candidate]) -> float:
    return max((candidate.points for candidate in candidates), default=0)
