"""Finding what a name may mean, under ever looser spellings, until something fits."""

from collections.abc import Iterable, Iterator

from segue.matching.evidence import ENOUGH, Candidate, Scorer, Sought
from segue.matching.kinds import is_minor_form
from segue.matching.known import MOST_STARTING, Articles, Entity, Known
from segue.matching.names import ParsedName, Spelling, parse_name, respellings, with_hints
from segue.matching.names.spellings import PART_OF_TITLE, REWORDED, other_article
from segue.matching.verdict import MAY_WELL_BE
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

    def candidates(self, name: ParsedName, sought: Sought) -> list[Candidate]:
        """Each step is taken only if those before it have left the matter open."""
        query, kind, written = sought.query, sought.kind, Spelling(name.title)
        found = self._under([written], sought)
        if any(self._is_conclusive(candidate, kind) for candidate in found):
            return found + self._other_editions(name.title, sought)
        sole = len(found) == 1 and _UNOPPOSED <= found[0].points < ENOUGH
        hinted = [] if query.year or kind == "music" else list(with_hints(name.title, kind))
        spellings = list(respellings(name, kind))
        if query.alias:
            spellings.append(Spelling(parse_name(query.alias).title, 0.5, "its other title"))
        found += self._under([*spellings, *hinted], sought)
        if sole and len(found) == 1 and self._scorer.is_silent:
            return [found[0]._replace(points=ENOUGH, notes=("the only article of this name",))]
        if (query.year or query.creator) and _most(found) < ENOUGH:
            found += self._under(self._continuations(name.title), sought)
        if _most(candidate for candidate in found if candidate.listed) < ENOUGH + 2:
            found += self._reworded_items(name.title, sought)
        else:
            found += self._other_editions(name.title, sought)
        if sought.is_kind_given and _most(found) < ENOUGH:
            found = list(map(_given_the_benefit, found))
        if sought.is_forgiving and _most(found) < ENOUGH - FORGIVEN:
            found += self._corrected(written, [other_article(name.title, kind), *hinted], sought)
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
            if sought.is_forgiving and penalty == PART_OF_TITLE and not sought.query.year:
                penalty = 2  # people type `Lagaan`, and stop there
            yield self._scorer.score(item, spelling, sought, penalty)
        for number in self._names.named(name):
            written, article = vocabulary.spelling(number)
            if vocabulary.disambiguation[article]:
                continue
            penalty = _unlikeness(name, split_qualifier(written)[0])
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
        """Items with nearly this title, or with most of its words and its year or creator. None is sure."""
        known, query = self._known, sought.query
        if not isinstance(known, Known) or not sought.is_kind_given or sought.kind not in known.kinds:
            return
        found = [(item, Spelling(title, 2, "nearly its title")) for item in known.items_misspelt(title)]
        if query.year or query.creator:
            sharers = known.items_sharing_words(title, sought.kind, fewest=2 if query.creator else 3)
            found += [(item, Spelling(title, REWORDED, "most of its words")) for item in sharers]
        for item, spelling in found:
            candidate = self._scorer.score(item, spelling, sought)
            if candidate.points >= MAY_WELL_BE:
                yield candidate._replace(points=MAY_WELL_BE)

    def _other_editions(self, title: str, sought: Sought) -> list[Candidate]:
        """A catalogue may list one book twice, as `Alice in Wonderland` and under its whole title."""
        return list(self._reworded_items(title, sought)) if sought.query.year and sought.query.creator else []

    def _corrected(self, written: Spelling, others: list[Spelling], sought: Sought) -> list[Candidate]:
        """What is a typing slip away: items if any fit, and else articles."""
        from segue.matching.names.slips import corrected_articles, corrected_items

        keys = self._known.keys if isinstance(self._known, Known) else []
        for spelling in (written, *others):
            fixes = (spelling._replace(text=key) for key in corrected_items(spelling.text, keys))
            found = [candidate for candidate in self._under(fixes, sought) if candidate.listed]
            if _most(found) >= ENOUGH - FORGIVEN:
                return found
        return self._under(map(Spelling, corrected_articles(written.text, self._names)), sought)

    def near(self, name: str) -> list[str]:
        """Titles to offer for a name that means nothing sure: of items, or with no catalogue of articles."""
        known = self._known
        near = known.items_near(name) if isinstance(known, Known) else self._articles_starting(fold(name))
        return list(dict.fromkeys(entity.name for entity in near))[:_MOST_NEAR]

    def _articles_starting(self, key: str) -> list[Entity]:
        """The best linked of those whose names share the longest start with a key, if half of it."""
        spans = (self._names.span(key[:length]) for length in range(len(key), len(key) // 2, -1))
        numbers = next((self._names.numbers[span] for span in spans if span.stop > span.start), ())
        articles = (self._vocabulary.spelling(int(number))[1] for number in numbers[:MOST_STARTING])
        return sorted(map(self._known.entity, articles), key=self._known.fame, reverse=True)


def _given_the_benefit(candidate: Candidate) -> Candidate:
    """Where nothing has the whole title, an undated item with half of it may well be the thing."""
    is_half = candidate.penalty == PART_OF_TITLE and candidate.points > 0
    if is_half and candidate.listed and not candidate.year:
        return candidate._replace(points=max(candidate.points, MAY_WELL_BE))
    return candidate


def _unlikeness(name: str, title: str) -> float:
    """The penalty for two spellings that fold alike. In a name as short as `3%`, every sign counts."""
    if name.lower() == title.lower():
        return 0 if name == title else 0.1
    return 0.4 if len(fold(name)) > 2 else 2.5


def _most(candidates: Iterable[Candidate]) -> float:
    return max((candidate.points for candidate in candidates), default=0)
