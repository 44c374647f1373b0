"""Rules choose the candidates before ranking, so a filtered list is as long as any other.

A concept is a category, or an article that an item is linked with. `Category:` forces the former.
"""

from collections.abc import Iterable, Mapping

import numpy as np

from segue.domains import Catalogue, Domain
from segue.errors import SegueError
from segue.matching import Matcher
from segue.recommender.request import Request
from segue.recommender.taste import read_title
from segue.storage import Floats, Ints, Mask, top_indices

PATIENCE = 2  # showings that a result may be ignored before it starts to give way
_CATEGORY_DEPTH = 2  # further down, Wikipedia's subcategories drift off the subject


class Rules:
    """A request's rules, worked out once for its domain. `notes` say how they were read."""

    def __init__(self, request: Request, domain: Domain, catalogue: Catalogue, matcher: Matcher) -> None:
        self.notes: list[str] = []
        self._catalogue, self._matcher = catalogue, matcher
        passing = {}
        for verb, concepts in (("require", request.require), ("forbid", request.forbid)):
            for concept in concepts:
                passing[f'{verb} "{concept}"'] = self._items_about(concept, domain) == (verb == "require")
        kept = self._not_excluded(request.exclude, domain)
        allowed = np.logical_and.reduce([kept, *passing.values()])
        if passing and not allowed.any():
            self.notes.append(_what_to_relax(kept, passing))
        self._barred = (~allowed).nonzero()[0]

    @staticmethod
    def any_in(request: Request) -> bool:
        return bool(request.exclude or request.require or request.forbid)

    def apply(self, scores: Floats) -> None:
        """Rule items out of one row of scores, or out of many."""
        scores[..., self._barred] = -np.inf

    def _not_excluded(self, titles: Iterable[str], domain: Domain) -> Mask:
        nodes: list[int] = []
        for place, text in enumerate(titles):
            match = read_title(text, self._matcher, place)
            same = dict.fromkeys([*match.same, *self._catalogue.titled(text)])
            names = list(map(self._catalogue.name, same))
            nodes += same
            if names and names != [text]:
                self.notes.append(f'Excluded for "{text}": {"; ".join(names)}.')
            elif not names and match.node is None:
                self.notes.append(f"Not excluded: {match}.")
            elif not names:
                self.notes.append(f'Not excluded: "{text}" is an article, but not an item of any domain.')
        items = domain.items_at(np.array(nodes, np.intp))
        kept = np.ones(len(domain), bool)
        kept[items[items >= 0]] = False
        return kept

    def _items_about(self, concept: str, domain: Domain) -> Mask:
        """Which items are, or are tagged with, one of the articles that a concept covers."""
        vocabulary = self._catalogue.vocabulary
        concept = concept.encode(errors="replace").decode()
        covered: list[Ints] = []
        if (category := vocabulary.category(concept)) is not None:
            categories: Ints = np.array([category])
            for _ in range(_CATEGORY_DEPTH):
                categories = np.union1d(categories, vocabulary.subcategories.pairs(categories)[1])
            covered.append(vocabulary.members.pairs(categories)[1])
        # Here, unlike in a profile, Jazz is the genre even if some album has that name.
        article = vocabulary.find(concept)
        if article is None and not covered:
            article = self._guess_article(concept)
        if article is not None:
            covered += [np.array([article]), vocabulary.neighbours(article)]
        hits = np.concatenate([[0], np.isin(domain.articles.values, np.concatenate(covered)).cumsum()])
        return np.diff(hits[domain.articles.offsets]) > 0

    def _guess_article(self, concept: str) -> int:
        match = read_title(concept, self._matcher)
        if match.node is None or match.node >= len(self._catalogue.vocabulary):
            problem = match if match.node is None else f'"{concept}" has no article'
            raise SegueError(f"A filter needs a category or an article, and {problem}.")
        self.notes.append(f"In the filter, {match}.")
        return match.node


def _what_to_relax(kept: Mask, passing: dict[str, Mask]) -> str:
    def left_without(name: str) -> int:
        others = [mask for other, mask in passing.items() if other != name]
        return int(np.logical_and.reduce([kept, *others]).sum())

    best = max(passing, key=left_without)
    if left := left_without(best):
        return f"Nothing passes every filter. Dropping {best} would leave {left:,}."
    narrowest = min(passing, key=lambda name: passing[name].sum())
    return f"Nothing passes every filter. Drop more than one, starting with {narrowest}."


def freshest(scores: Floats, top: int, domain: Domain, ignored: Mapping[int, int]) -> Ints:
    """The best items, where each ignored showing past `PATIENCE` moves an item half a page down."""
    items = top_indices(scores, top + len(ignored))
    showings = np.array([ignored.get(node, 0) for node in domain.nodes[items].tolist()])
    places = np.arange(len(items)) + np.maximum(showings - PATIENCE, 0) * (top + 1) / 2
    chosen: Ints = items[places.argsort(kind="stable")[:top]]
    return chosen
