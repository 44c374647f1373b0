"""A domain from Wikipedia alone: the articles of a category."""

import numpy as np
import polars as pl

from segue.errors import SegueError
from segue.storage import Home, HomeLike
from segue.vocabulary import fold
from segue.vocabulary.graph import stored_vocabulary

DEPTH = 2
"""Deeper subcategories drift: board games lead to their designers, and then to those people's books."""


def category_items(home: HomeLike, category: str, *, depth: int = DEPTH) -> pl.DataFrame:
    """A table of items: the articles in a category, and in its subcategories down to `depth`.

    Lists, disambiguation pages and the article on the category's own subject are left out.
    """
    vocabulary = Home(home).read(stored_vocabulary)
    if vocabulary is None or (root := vocabulary.category(category)) is None:
        raise SegueError(f"The vocabulary has no category {category!r}.", "no-category", name=category)
    articles = np.unique(vocabulary.filed_under(root, depth))
    subject = fold(vocabulary.category_names[root])
    titles = map(vocabulary.title, articles[~vocabulary.generic[articles]].tolist())
    kept = [title for title in titles if subject not in (fold(title), f"{fold(title)}s")]
    if not kept:
        raise SegueError(f"The vocabulary's category {category!r} is empty.", "no-category", name=category)
    return pl.DataFrame({"article": kept})
