"""A domain from Wikipedia alone: the articles of a category."""

import numpy as np
import polars as pl

from segue.domains.layout import vocabulary_in
from segue.errors import SegueError
from segue.storage import Home, HomeLike
from segue.vocabulary import fold

DEPTH = 2
"""Deeper subcategories drift: board games lead to their designers, and then to those people's books."""


def category_items(home: HomeLike, category: str, *, depth: int = DEPTH) -> pl.DataFrame:
    """A table of items: the articles in a category, and in its subcategories down to `depth`.

    Lists, disambiguation pages and the article on the category's own subject are left out.
    """
    vocabulary = Home(home).read(vocabulary_in)
    if vocabulary is None or (root := vocabulary.category(category)) is None:
        raise SegueError(f"The vocabulary has no category {category!r}.", "no-category", name=category)
    categories = level = np.array([root])
    for _ in range(depth):
        level = np.setdiff1d(vocabulary.subcategories.pairs(level)[1], categories)
        if not len(level):
            break
        categories = np.concatenate([categories, level])
    articles = np.unique(vocabulary.members.pairs(categories)[1])
    subject = fold(vocabulary.category_names[root])
    titles = map(vocabulary.title, articles[~vocabulary.generic[articles]].tolist())
    kept = [title for title in titles if subject not in (fold(title), f"{fold(title)}s")]
    if not kept:
        raise SegueError(f"The vocabulary's category {category!r} is empty.", "no-category", name=category)
    return pl.DataFrame({"article": kept})
