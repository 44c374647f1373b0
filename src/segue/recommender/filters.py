"""Filters choose the candidates before ranking, so a filtered list is as long as any other."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from segue.domains import Catalogue, Domain
from segue.errors import SegueError
from segue.recommender.typed import TitleReader
from segue.storage import Ints, Mask

_CATEGORY_DEPTH = 2  # further down, Wikipedia's subcategories drift off the subject


class Filters(NamedTuple):
    """A concept is a category, or an article that an item is linked with. `Category:` forces the former."""

    exclude: Sequence[str] = ()  # items
    require: Sequence[str] = ()  # concepts, all of them
    forbid: Sequence[str] = ()  # concepts, any of them

    def apply(self, reader: TitleReader, catalogue: Catalogue, domain: Domain) -> tuple[Mask, list[str]]:
        """The items that pass, and notes for the user."""
        allowed, notes = np.ones(len(domain), bool), []
        for text in _listed(self.exclude):
            meaning = reader.read(text)
            if meaning.node is None and not meaning.tied:
                notes.append(f"Not excluded: {meaning}.")
                continue
            namesakes = map(catalogue.exact, (meaning.article or "", *meaning.choices))
            nodes = [node for node in namesakes if node is not None and catalogue.is_item[node]]
            if not nodes:
                notes.append(f'Not excluded: "{text}" is an article, but not an item of any domain.')
            elif (names := list(map(catalogue.name, nodes))) != [text]:
                notes.append(f'Excluded for "{text}": {"; ".join(names)}.')
            items = domain.items_at(np.array(nodes, np.intp))
            allowed[items[items >= 0]] = False
        masks = {}
        for verb, texts in (("require", self.require), ("forbid", self.forbid)):
            for text in _listed(texts):
                articles, remarks = _articles_about(text, reader, catalogue)
                masks[f'{verb} "{text}"'] = items_about(articles, domain) == (verb == "require")
                notes += remarks
        passing = np.logical_and.reduce([allowed, *masks.values()])
        if masks and not passing.any():
            notes.append(_what_to_relax(allowed, masks))
        return passing, notes


def _listed(texts: Sequence[str]) -> Sequence[str]:
    return [texts] if isinstance(texts, str) else texts


def items_about(articles: Ints, domain: Domain) -> Mask:
    """Which items are, or are tagged with, one of these articles."""
    hits = np.concatenate([[0], np.isin(domain.articles.values, articles).cumsum()])
    return np.diff(hits[domain.articles.offsets]) > 0


def _articles_about(text: str, reader: TitleReader, catalogue: Catalogue) -> tuple[Ints, list[str]]:
    """The articles that a concept covers, with a note if its name had to be guessed."""
    vocabulary = catalogue.vocabulary
    text = text.encode(errors="replace").decode()
    found: list[Ints] = []
    notes = []
    if (category := vocabulary.category(text)) is not None:
        categories: Ints = np.array([category])
        for _ in range(_CATEGORY_DEPTH):
            categories = np.union1d(categories, vocabulary.subcategories.pairs(categories)[1])
        found.append(vocabulary.members.pairs(categories)[1])
    # Here, unlike in a profile, Jazz is the genre even if some album has that name.
    article = vocabulary.find(text)
    if article is None and not found:
        meaning = reader.read(text)
        if meaning.node is None or meaning.node >= len(vocabulary):
            problem = meaning if meaning.node is None else f'"{text}" has no article'
            raise SegueError(f"A filter needs a category or an article, and {problem}.")
        article = meaning.node
        notes.append(f"In the filter, {meaning}.")
    if article is not None:
        found += [np.array([article]), vocabulary.neighbours(article)]
    return np.concatenate(found), notes


def _what_to_relax(allowed: Mask, masks: dict[str, Mask]) -> str:
    freed = {
        name: int(np.logical_and.reduce([allowed, *(m for other, m in masks.items() if other != name)]).sum())
        for name in masks
    }
    best = max(freed, key=freed.__getitem__)
    if freed[best]:
        return f"Nothing passes every filter. Dropping {best} would leave {freed[best]:,}."
    narrowest = min(masks, key=lambda name: masks[name].sum())
    return f"Nothing passes every filter. Drop more than one, starting with {narrowest}."
