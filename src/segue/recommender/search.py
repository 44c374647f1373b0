"""Type-ahead over every title: known items and much-read or well-linked articles first."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from segue.domains import Catalogue
from segue.matching import Matcher, Strictness
from segue.storage import Floats, Ints, top_indices
from segue.vocabulary import NameIndex, fold, without_qualifier

MOST = 50  # suggestions for one text

# A suggestion's score is the logarithm of its views or, with none, of its links and likes, plus these.
_ITEM = 4.0
_WHOLE_NAME = 5.0
_LATER_WORD = -3.0

_TYPICAL_LINKS = 20  # what the views of a middling item are worth
_WIDE = 10_000  # names under one prefix, from which on its best articles are remembered
_WORDY_ITEMS = 30_000  # the best-known items, which are also found by a later word or by their creator


@dataclass(frozen=True)
class Suggestion:
    article: str  # give this as a like: it means exactly one thing
    title: str
    domains: Sequence[str] = ()  # those that list it; none for a plain article
    year: int | None = None
    creator: str = ""


def describe(catalogue: Catalogue, node: int) -> Suggestion:
    """A node, with its title, year and creator in the first domain that lists it."""
    article = catalogue.name(node)
    listings = catalogue.listings(node)
    if not listings:
        return Suggestion(article, article)
    domain, item = listings[0]
    names = [listing.name for listing, _ in listings]
    year = int(domain.years[item]) or None
    return Suggestion(article, domain.title(item), names, year, domain.creators[item])


class TitleSearch:
    def __init__(self, matcher: Matcher) -> None:
        assert matcher.known.catalogue, "type-ahead needs a catalogue"
        self._catalogue = matcher.known.catalogue
        self._vocabulary = matcher.vocabulary
        self._matcher = matcher
        self._wide: dict[tuple[int, int], Ints] = {}  # few spans are this wide, so it stays small

    def find(self, text: str, *, top: int = 8) -> list[Suggestion]:
        """What someone who has typed this far may mean. An empty text gives the best-known items."""
        name, bracket, _ = text.strip().partition(" (")
        nodes = self._starting(name) if name else self._best_known(MOST).tolist()
        if bracket:
            nodes = [node for node in nodes[: 2 * MOST] if self._continues(node, fold(text))]
        return [describe(self._catalogue, node) for node in (nodes or self._read(text))[:top]]

    def _continues(self, node: int, key: str) -> bool:
        """Whether its name, or a title under which a domain lists it, starts with this folded text."""
        titles = [domain.title(item) for domain, item in self._catalogue.listings(node)]
        return any(fold(title).startswith(key) for title in (self._catalogue.name(node), *titles))

    def _starting(self, name: str) -> list[int]:
        """The best nodes with a name, or a later word of it, that starts like this."""
        items, articles = self._catalogue.names, self._vocabulary.names
        groups = [
            (self._articles(np.array(articles.named(name), np.intp)), _WHOLE_NAME if len(name) > 2 else 0),
            (np.array(items.named(name), np.intp), _WHOLE_NAME),
            (self._best_articles(articles.span(name)), 0),
            (self._best(items.numbers[items.span(name)]), 0),
            (self._best(self._later_words.numbers[self._later_words.span(name)]), _LATER_WORD),
        ]
        if len(name) > 1 and name[0].isalnum():
            the = f"the {name}"
            groups += [
                (self._with_the(np.array(items.named(the), np.intp)), _WHOLE_NAME),
                (self._with_the(self._best(items.numbers[items.span(the)])), 0),
                (self._with_the(self._best_articles(articles.span(the))), _LATER_WORD),
            ]
        nodes = np.concatenate([group for group, _ in groups])
        scores = np.concatenate([self._popularity(group) + bonus for group, bonus in groups])
        return list(dict.fromkeys(nodes[top_indices(scores, len(scores))].tolist()))

    def _with_the(self, nodes: Ints) -> Ints:
        """Folded names have no spaces, so `the lon` also finds Thelonious Monk."""
        return np.array([n for n in nodes.tolist() if self._catalogue.name(n).startswith("The ")], np.intp)

    def _read(self, text: str) -> list[int]:
        """No name starts so: it may be a URL, a typo, or a name with hints such as `Dune 1984`."""
        match = self._matcher.match(text, strictness=Strictness.FORGIVING, near=False)
        if match.node is None and not match.same:  # a mere look-alike would be taken for the answer
            return []
        return [node for node in map(self._catalogue.exact, match.candidates) if node is not None]

    def _articles(self, numbers: Ints) -> Ints:
        """The articles behind titles and redirects, less disambiguation pages."""
        vocabulary = self._vocabulary
        articles = numbers.astype(np.intp)
        redirects = articles >= len(vocabulary)
        articles[redirects] = vocabulary.redirect_targets[articles[redirects] - len(vocabulary)]
        return articles[~vocabulary.disambiguation[articles]]

    def _best_articles(self, span: slice) -> Ints:
        best = self._wide.get((span.start, span.stop))
        if best is None:
            articles = self._articles(self._vocabulary.names.numbers[span])
            # An article comes once for each of its redirects, so keep more than can be shown.
            vocabulary = self._vocabulary
            views = 0 if vocabulary.views is None else vocabulary.views[articles]
            best = articles[top_indices(vocabulary.degree(articles) + views, 8 * MOST)]
            if span.stop - span.start >= _WIDE:
                self._wide[span.start, span.stop] = best
        return best

    def _best(self, nodes: Ints) -> Ints:
        return nodes[top_indices(self._popularity(nodes), 2 * MOST)]

    def _popularity(self, nodes: Ints) -> Floats:
        vocabulary, linked = self._vocabulary, nodes < len(self._vocabulary)
        articles = nodes[linked]
        links, likes, views = np.zeros((3, len(nodes)))
        links[linked] = np.log1p(vocabulary.degree(articles))
        if vocabulary.views is not None:
            views[linked] = vocabulary.views[articles]
        for domain in self._catalogue.domains.values():
            items = domain.items_at(nodes)
            listed = items >= 0
            likes[listed] += domain.likes[items[listed]]
            views[listed] = np.maximum(views[listed], domain.views[items[listed]])
        fame = links + np.log1p(likes)
        fame = np.where(views > 0, 1.5 * np.log1p(views / self._view_unit) + fame / 4, fame)
        fame[linked] *= np.where(vocabulary.generic[articles], 0.5, 1)
        fame += _ITEM * self._catalogue.is_item[nodes]
        return fame

    @cached_property
    def _view_unit(self) -> float:
        """So that views weigh as links do, whether they are Wikipedia's, a shop's or a rank of fame."""
        views = np.concatenate([domain.views for domain in self._catalogue.domains.values()])
        return float(np.median(views[views > 0])) / _TYPICAL_LINKS if views.any() else _TYPICAL_LINKS

    def _best_known(self, count: int) -> Ints:
        """Items by fame, with the domains taking turns."""
        domains = self._catalogue.domains.values()
        ranked = [domain.nodes[top_indices(self._popularity(domain.nodes), count)] for domain in domains]
        turns = np.concatenate([np.arange(len(nodes)) for nodes in ranked])
        return np.concatenate(ranked)[turns.argsort(kind="stable")[:count]]

    @cached_property
    def _later_words(self) -> NameIndex:
        """Finds `Pulp Fiction` under `Fiction`, `Quentin Tarantino` and `Tarantino`."""
        known = self._best_known(_WORDY_ITEMS)
        endings: list[tuple[str, int]] = []
        for domain in self._catalogue.domains.values():
            for node, item in zip(known.tolist(), domain.items_at(known).tolist(), strict=True):
                if item >= 0:
                    later = without_qualifier(domain.title(item)).split()[1:8]
                    for words in (later, domain.creators[item].split()[:8]):
                        endings += [(" ".join(words[start:]), node) for start in range(len(words))]
        index = NameIndex.of(text for text, _ in endings)
        return NameIndex(index.keys, np.array([node for _, node in endings], np.intp)[index.numbers])
