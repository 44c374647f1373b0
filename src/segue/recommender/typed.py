"""Reading titles as people type them: `the matrix`, `Dune 1984`, `Nirvana`, `Pulp Fictoin`, a URL."""

import re
import time
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from segue.domains import Catalogue
from segue.matching.kinds import YEAR
from segue.matching.names import parse_name
from segue.matching.names.spellings import _renumbered as renumbered
from segue.recommender.results import Meaning
from segue.vocabulary import NameIndex, clean_title, fold, split_qualifier
from segue.vocabulary.titles import ARTICLE_URL

LONGEST = 2000  # characters: room for any URL
CLEAR_LEAD = 3  # one namesake wins when it is this many times better known than the next
CHOICES = 6
_REMEMBERED = 50_000
_NEAR_ARTICLES = 20_000  # the most names of the vocabulary that are compared with one typo

_ARTICLE_LAST = re.compile(r"(.+), (the|an?)$", re.IGNORECASE)
_CREDITED = re.compile(r"(.+?),? (?:by|[-–—]) (.+)", re.IGNORECASE)
_NUMBERING = re.compile(r"\d+|(?:ii+|iv|vi+)$")
_SYNONYMS = {"movie": "film", "novel": "book", "band": "music", "singer": "music", "musician": "music"}


class TitleReader:
    """Tries ever looser readings of a text, and stops at the first that names something."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._vocabulary = catalogue.vocabulary
        self.exact_items: dict[str, Meaning] = {}  # those met so far: most requests name nothing else

    def read(self, text: str, *, guess: bool = True) -> Meaning:
        """Without `guess`, typos are neither corrected nor answered with near titles."""
        catalogue = self._catalogue
        if not text.isprintable():
            text = " ".join(text.encode(errors="replace").decode().split())
        node = catalogue.exact(text)
        if node is not None and catalogue.is_item[node]:
            meaning = Meaning(text, catalogue.name(node), node)
            if len(self.exact_items) < _REMEMBERED:
                self.exact_items[text] = meaning
            return meaning
        title = clean_title(text)
        if not title or len(title) > LONGEST:
            return Meaning(text, None)
        node = catalogue.find(text)
        if node is not None and self._is_precise(text, title, node):
            return Meaning(text, catalogue.name(node), node)
        for name, hints in _readings(title):
            if found := self._fitting(self._items_named(name), self._articles_named(name), hints):
                return self._choose(text, found, node)
        if found := self._reworded(title) or self._credited(title):
            return self._choose(text, found, None)
        return self._guess(text, title) if guess else Meaning(text, None)

    def _is_precise(self, text: str, title: str, node: int) -> bool:
        """A URL or a qualified title means its article, even beside a better-known item.

        So does a plain title that no item shares.
        """
        if self._is_disambiguation(node):
            return False
        if ARTICLE_URL.match(text.strip()):
            return True
        if title != self._catalogue.name(node):
            return False
        name, qualifier = split_qualifier(title)
        items = self._items_named(name)
        return all(qualifier and fold(self._catalogue.name(item)) != fold(title) for item in items)

    def _is_disambiguation(self, node: int) -> bool:
        return node < len(self._vocabulary) and bool(self._vocabulary.disambiguation[node])

    def _items_named(self, name: str) -> list[int]:
        index, is_item = self._catalogue.names, self._catalogue.is_item
        for spelling in _spellings(name):
            found = index.named(spelling) + [a for _, a in self._vocabulary.named(spelling)]
            if items := [node for node in dict.fromkeys(found) if is_item[node]]:
                return items
        return []

    def _articles_named(self, name: str) -> list[int]:
        for spelling in _spellings(name):
            found = dict.fromkeys(article for _, article in self._vocabulary.named(spelling))
            if articles := [article for article in found if not self._is_disambiguation(article)]:
                return articles
        return []

    def _reworded(self, title: str) -> list[int]:
        """No rewording is surer than another, so the first that names an item wins."""
        findings = [
            found
            for name, hints in _rewordings(title)
            if (found := self._fitting(self._items_named(name), self._articles_named(name), hints))
        ]
        return max(findings, key=lambda found: bool(self._catalogue.is_item[found[0]]), default=[])

    def _credited(self, title: str) -> list[int]:
        """For `Dune by Frank Herbert`, where no domain records creators: the namesakes linked with him."""
        if not (credit := _CREDITED.fullmatch(title)):
            return []
        vocabulary, creators = self._vocabulary, self._articles_named(credit[2])
        return [
            node
            for node in self._items_named(credit[1]) or self._articles_named(credit[1])
            if node < len(vocabulary) and any(vocabulary.linked(node, creator) for creator in creators)
        ]

    def _fitting(self, items: list[int], articles: list[int], hints: Sequence[str]) -> list[int]:
        """The namesakes that the hints allow. Items come before articles, at each level of certainty."""
        for nodes in (items, articles):
            if confirmed := [node for node in nodes if not hints or self._facts(node).issuperset(hints)]:
                return confirmed
        # Often nothing records an item's year. A typed year then rules out only the items of other years.
        words = {hint for hint in hints if not YEAR.fullmatch(hint)}
        years = {int(hint) + slip for hint in set(hints) - words for slip in (-1, 0, 1)}
        if not years or min(years) > time.gmtime().tm_year:
            return []
        described = ((node, self._facts(node)) for node in items or articles)
        return [
            node
            for node, facts in described
            if words <= facts and all(int(fact) in years for fact in facts if YEAR.fullmatch(fact))
        ]

    def _facts(self, node: int) -> set[str]:
        """The words that describe a node: its qualifier, year, creator and kind."""
        texts = [split_qualifier(self._catalogue.name(node))[1]]
        for domain, item in self._catalogue.listings(node):
            texts += [domain.about.kind, domain.name.removesuffix("s"), domain.creators[item]]
            texts += [str(domain.years[item] or ""), split_qualifier(domain.titles[item])[1]]
        if node < len(self._vocabulary):
            names = (self._vocabulary.category_names[number] for number in self._vocabulary.categories[node])
            texts += [name for name in names if re.fullmatch(r"\d{4} \w+", name)]  # such as `1999 films`
        return set(_words(" ".join(texts)))

    def _fame(self, node: int) -> tuple[float, int]:
        """The share of its community that likes it, and then its number of links."""
        shares = (
            domain.likes[item] / max(domain.about.members, 1)
            for domain, item in self._catalogue.listings(node)
        )
        links = self._vocabulary.degree(np.array([node]))[0] if node < len(self._vocabulary) else 0
        return float(max(shares, default=0)), int(links)

    def _choose(self, text: str, nodes: list[int], exact: int | None) -> Meaning:
        name = self._catalogue.name
        nodes = sorted(sorted(nodes, key=name), key=self._fame, reverse=True)
        if not self._catalogue.is_item[nodes[0]]:
            # Among plain articles, Wikipedia has already chosen which one goes without a qualifier.
            primary = [exact] if exact in nodes else [n for n in nodes if not split_qualifier(name(n))[1]]
            if primary and primary[0] is not None:
                return Meaning(text, name(primary[0]), primary[0])
        best, *others = nodes
        if any(self._is_rival(best, other) for other in others):
            if not self._catalogue.is_item[best]:
                nodes = [*self._ending_with(text)[:2], *nodes]
            return Meaning(text, None, choices=[name(node) for node in nodes[:CHOICES]], tied=True)
        return Meaning(text, name(best), best, [name(node) for node in others[:CHOICES]])

    def _is_rival(self, best: int, other: int) -> bool:
        """Whether `other` is about as well known, and not the same work in another spelling or medium."""
        (share, links), (other_share, other_links) = self._fame(best), self._fame(other)
        if (share >= CLEAR_LEAD * other_share) if share else (links > CLEAR_LEAD * other_links):
            return False
        name, other_name = self._catalogue.name(best), self._catalogue.name(other)
        if fold(name) == fold(other_name):
            return False
        domains, other_domains = (
            {domain.name for domain, _ in self._catalogue.listings(n)} for n in (best, other)
        )
        adapted = domains and domains.isdisjoint(other_domains) and self._related(best, other)
        return not adapted

    def _related(self, node: int, other: int) -> bool:
        vocabulary = self._vocabulary
        if max(node, other) >= len(vocabulary):
            return False
        common = np.intersect1d(vocabulary.neighbours(node), vocabulary.neighbours(other))
        return vocabulary.linked(node, other) or bool((vocabulary.degree(common) < 100).any())

    def _guess(self, text: str, title: str) -> Meaning:
        from rapidfuzz import fuzz, process

        for name, hints in _readings(title):
            if found := self._fitting(self._misspelt_items(name), [], hints):
                return self._choose(text, found, None)
        name, qualifier = split_qualifier(title)
        if found := self._fitting([], self._misspelt_articles(name), _words(qualifier)):
            return self._choose(text, found, None)
        numbers = self._catalogue.names.numbers
        near = process.extract(fold(name), self._item_keys, scorer=fuzz.ratio, limit=CHOICES, score_cutoff=60)
        longer = numbers[self._catalogue.names.span(name)][:100].tolist() if len(name) > 2 else []
        nodes = [
            *self._ending_with(name),
            *sorted(longer, key=self._fame, reverse=True),
            *(int(numbers[place]) for _, _, place in near),
        ]
        return Meaning(text, None, choices=[self._catalogue.name(n) for n in islice(dict.fromkeys(nodes), 3)])

    def _ending_with(self, surname: str) -> list[int]:
        """The items whose last word this is, best known first: `Bowie` may be David Bowie."""
        key, numbers = fold(surname), self._catalogue.names.numbers
        nodes = (int(numbers[place]) for place, other in enumerate(self._item_keys) if other.endswith(key))
        names = ((node, split_qualifier(self._catalogue.name(node))[0]) for node in islice(nodes, 100))
        found = dict.fromkeys(node for node, name in names if fold(name.rpartition(" ")[2]) == key)
        return sorted(found, key=self._fame, reverse=True)

    @cached_property
    def _item_keys(self) -> list[str]:
        return list(self._catalogue.names.keys)

    def _misspelt_items(self, name: str) -> list[int]:
        for spelling in _spellings(name):
            if places := _nearest(fold(spelling), self._item_keys, slips=_slips(fold(name))):
                return list(dict.fromkeys(self._catalogue.names.numbers[places].tolist()))
        return []

    def _misspelt_articles(self, name: str) -> list[int]:
        """Among millions of titles nearly anything is close to something, so allow fewer slips."""
        key = fold(name)
        index: NameIndex = self._vocabulary.names
        spans = (index.span(key[:length]) for length in range(2, len(key)))
        span = next((span for span in spans if span.stop - span.start <= _NEAR_ARTICLES), slice(0, 0))
        keys = [index.keys[place] for place in range(span.start, span.stop)]
        numbers = index.numbers[span][_nearest(key, keys, slips=int(len(key) >= 8))]
        articles = dict.fromkeys(self._vocabulary.spelling(number)[1] for number in numbers.tolist())
        return [article for article in articles if not self._is_disambiguation(article)]


def _words(text: str) -> list[str]:
    words = (fold(word) for word in re.findall(r"\w+", text))
    return [_SYNONYMS.get(word, word) for word in words if word != "by"]


def _readings(title: str) -> Iterator[tuple[str, list[str]]]:
    """Ways to part a title into a name and hints: `Dune 1984 film` may be `Dune`, with two hints."""
    yield title, []
    name, qualifier = split_qualifier(title)
    if qualifier:
        yield name, _words(qualifier)
        return
    words = title.split()
    for cut in range(len(words) - 1, max(len(words) - 5, 0), -1):
        if hints := _words(" ".join(words[cut:])):
            yield " ".join(words[:cut]), hints


def _rewordings(title: str) -> Iterator[tuple[str, list[str]]]:
    """Readings in other words than those typed: `Dune (Dune, #1)`, `Herbert, Frank` and `Rocky 2`."""
    listed = parse_name(title)
    if listed.title != title and len(listed.titles) == 1:
        yield (
            listed.title,
            _words(f"{listed.year or ''} {listed.qualifier} {'book' if listed.series else ''}"),
        )
    if title.count(", ") == 1:
        yield " ".join(reversed(title.split(", "))), []
    for name, hints in _readings(title):
        for spelling in renumbered(name):
            yield spelling, hints


def _spellings(name: str) -> list[str]:
    """The name, then with its leading `The` moved, dropped or added."""
    if moved := _ARTICLE_LAST.match(name):
        return [name, f"{moved[2]} {moved[1]}"]
    return [name, name[4:] if name.lower().startswith("the ") else f"the {name}"]


def _slips(key: str) -> int:
    return (len(key) >= 5) + (len(key) >= 12)


def _nearest(key: str, keys: Sequence[str], *, slips: int) -> list[int]:
    """The places of the keys closest to `key`. Another number is a sequel, not a typo."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    near = process.extract(key, keys, scorer=OSA.distance, score_cutoff=slips, limit=50)
    near = [found for found in near if _NUMBERING.findall(found[0]) == _NUMBERING.findall(key)]
    return [place for _, distance, place in near if distance == near[0][1]]
