"""Finding what a name may mean, under ever looser spellings, until something fits."""

from collections.abc import Iterable, Iterator
from itertools import islice

from segue.matching.evidence import ENOUGH, Candidate, Scorer, Sought
from segue.matching.kinds import is_minor_form
from segue.matching.known import Articles, Known
from segue.matching.names import ParsedName, Spelling, parse_name, respellings, with_hints
from segue.matching.names.spellings import PART_OF_TITLE
from segue.matching.verdict import MAY_WELL_BE, fame
from segue.vocabulary import fold, split_qualifier

FORGIVEN = 0.5  # points that a match may lack when a person is shown it
_MOST_CONTINUATIONS = 30
_MOST_NEAR = 3
_UNOPPOSED = 1.5  # the points of a plain name, in any spelling, with nothing against it


class Finder:
    def __init__(self, known: Articles) -> None:
        self._known = known
        self._vocabulary = known.vocabulary
        self._names = known.vocabulary.names
        self._scorer = Scorer(known)

    def expect_many(self) -> None:
        """Spend a few milliseconds now to speed up every look-up."""
        if not self._names.signposts:
            self._names = self._names.signposted()

    def candidates(self, name: ParsedName, sought: Sought, *, forgiving: bool) -> list[Candidate]:
        query, kind = sought.query, sought.kind
        spellings = [Spelling(name.title)]
        found = self._under(spellings, sought)
        if any(self._is_conclusive(candidate, kind) for candidate in found):
            return found
        sole = len(found) == 1 and _UNOPPOSED <= found[0].points < ENOUGH
        hinted = [] if query.year or kind == "music" else list(with_hints(name.title, kind))
        spellings += respellings(name, kind)
        if query.alias:
            spellings.append(Spelling(parse_name(query.alias).title, 0.5, "its other title"))
        found += self._under([*spellings[1:], *hinted], sought)
        if sole and len(found) == 1 and self._scorer.is_silent:
            return [found[0]._replace(points=ENOUGH, notes=("the only article of this name",))]
        if query.year or query.creator:
            if _most(found) < ENOUGH:
                found += self._under(self._continuations(name.title), sought)
            if _most(candidate for candidate in found if candidate.listed) < ENOUGH + 2:
                found += self._reworded_items(name.title, sought)
        if forgiving and _most(found) < ENOUGH - FORGIVEN:
            found += self._corrected([*spellings[:3], *hinted], sought)
        return found

    def _is_conclusive(self, candidate: Candidate, kind: str) -> bool:
        """Whether no other spelling could do better. One may still find the item that an article is."""
        if candidate.points < ENOUGH + 1:
            return False
        if candidate.listed:
            return not (candidate.year and kind == "film" and not candidate.dated)
        has_items = kind in self._known.kinds if kind else bool(self._known.kinds)
        return not has_items and not is_minor_form(split_qualifier(candidate.entity.name)[1])

    def _under(self, spellings: Iterable[Spelling], sought: Sought) -> list[Candidate]:
        """Every item and article that is titled or redirected under these spellings."""
        return [candidate for spelling in spellings for candidate in self._spelled(spelling, sought)]

    def _spelled(self, spelling: Spelling, sought: Sought) -> Iterator[Candidate]:
        vocabulary, name = self._vocabulary, spelling.text
        for item, penalty in self._known.items_named(name):
            yield self._scorer.score(item, spelling, sought, penalty)
        for number in self._names.named(name):
            written, article = vocabulary.spelling(number)
            if vocabulary.disambiguation[article]:
                continue
            bare = split_qualifier(written)[0]
            penalty = 0 if bare == name else 0.1 if bare.lower() == name.lower() else 0.4
            candidate = self._scorer.score(self._known.entity(article), spelling, sought, penalty)
            is_section = number != article and vocabulary.leads_to_section(written)
            yield candidate._replace(section=True) if is_section else candidate

    def _continuations(self, title: str) -> Iterator[Spelling]:
        """Articles' titles that add a subtitle to this one."""
        numbers = self._names.numbers[self._names.span(title)]
        for number in numbers.tolist() if len(numbers) <= _MOST_CONTINUATIONS else ():
            longer = split_qualifier(self._vocabulary.spelling(number)[0])[0]
            main, colon, _ = longer.partition(": ")
            if colon and fold(main) == fold(title):
                yield Spelling(longer, PART_OF_TITLE, "with a subtitle")

    def _reworded_items(self, title: str, sought: Sought) -> Iterator[Candidate]:
        """Items with most of the title's words, and its year or creator. They are never sure."""
        if isinstance(self._known, Known) and sought.is_kind_given:
            spelling = Spelling(title, PART_OF_TITLE + 2, "most of its words")
            for item in self._known.items_sharing_words(title, sought.kind):
                candidate = self._scorer.score(item, spelling, sought)
                if candidate.points >= MAY_WELL_BE:
                    yield candidate._replace(points=MAY_WELL_BE)

    def _corrected(self, spellings: list[Spelling], sought: Sought) -> list[Candidate]:
        """What is a typing slip away: items if any fit, and else articles."""
        from segue.matching.names.slips import corrected_articles, corrected_items

        keys = self._known.keys if isinstance(self._known, Known) else []
        for spelling in spellings:
            fixes = (spelling._replace(text=key) for key in corrected_items(spelling.text, keys))
            found = [candidate for candidate in self._under(fixes, sought) if candidate.listed]
            if _most(found) >= ENOUGH - FORGIVEN:
                return found
        return self._under(map(Spelling, corrected_articles(spellings[0].text, self._names)), sought)

    def near(self, name: str) -> list[str]:
        """Items to offer for a name that means nothing sure: `Bowie` may be David Bowie."""
        from segue.matching.names.slips import resembling

        known, key = self._known, fold(name)
        if not isinstance(known, Known):
            return []
        index = known.catalogue.names
        ending = (int(index.numbers[at]) for at, other in enumerate(known.keys) if other.endswith(key))
        items = [
            item
            for item in map(known.entity, islice(ending, 100))
            if fold(split_qualifier(item.name)[0].rpartition(" ")[2]) == key
        ]
        if len(key) > 2:
            items += map(known.entity, index.numbers[index.span(key)][:100].tolist())
        items.sort(key=lambda item: fame(item, self._vocabulary), reverse=True)
        items += [item for other in resembling(name, known.keys) for item, _ in known.items_named(other)]
        return list(dict.fromkeys(item.name for item in items))[:_MOST_NEAR]


def _most(candidates: Iterable[Candidate]) -> float:
    return max((candidate.points for candidate in candidates), default=0)
