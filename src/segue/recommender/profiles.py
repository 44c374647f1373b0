"""Many profiles as numbers, from a table or from a domain's members."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np
import polars as pl

from segue.domains import Profile
from segue.domains.opinions import rating_column, rating_values, rating_weights
from segue.domains.ratings import Ratings
from segue.errors import SegueError
from segue.matching import Match
from segue.recommender.shelves import Shelf, Shelves
from segue.recommender.taste import HEAVIEST
from segue.storage import Floats, Ints, Ragged
from segue.storage.tables import ROW, Column, Source, Table

COLUMNS = (
    Column("user", ("userId", "profile", "person"), type="id"),
    Column("article", ("title", "like", "url"), required=False),
    Column("item", ("itemId", "id"), type="id", required=False),
    Column("domain", required=False),
    Column("weight", type="number", required=False),
)


class Profiles(NamedTuple):
    """Some users' profiles, laid end to end. The nodes -1, -2 and so on stand for the items of `new`."""

    users: pl.Series
    offsets: Ints
    nodes: Ints
    weights: Floats
    new: Sequence[tuple[str, int]] = ()  # the domain and number of each item that is new since the build
    stars: Floats | None = None
    times: Ints | None = None

    def chunks(self, size: int) -> Iterator["Profiles"]:
        for first in range(0, len(self.users), size):
            offsets = self.offsets[first : first + size + 1]
            users, part = self.users.slice(first, size), self._between(offsets[0], offsets[-1])
            yield Profiles(
                users, offsets - offsets[0], part.nodes, part.weights, self.new, part.stars, part.times
            )

    def each(self) -> list[Profile]:
        whole = self._replace(nodes=self.nodes.astype(np.intp))
        return list(starmap(whole._between, pairwise(self.offsets.tolist())))

    def _between(self, start: int, end: int) -> Profile:
        stars = None if self.stars is None else self.stars[start:end]
        times = None if self.times is None else self.times[start:end]
        return Profile(self.nodes[start:end], self.weights[start:end], stars, times)


def of_members(ratings: Ratings, shelf: Shelf) -> Profiles:
    domain = shelf.domain
    added = np.arange(ratings.size - len(domain))
    nodes = np.append(domain.nodes, -1 - added.astype(np.int32))[ratings.items.values]
    new = [(domain.name, len(domain) + place) for place in added.tolist()]
    stars = ratings.values if ratings.scale == "stars" else None
    users = pl.Series("user", list(ratings.users), pl.String)
    return Profiles(users, ratings.items.offsets, nodes, ratings.weights(), new, stars, ratings.times)


def read_profiles(
    source: Source, shelves: Shelves, encoding: str | None
) -> tuple[Table, Profiles, list[str]]:
    """A table, its profiles in order of first appearance, and the titles and ids that are not known."""
    table = Table(source, COLUMNS, encoding=encoding)
    if (rating := rating_column(table)).heading:
        table = Table(source, [*COLUMNS, rating], encoding=encoding)
    if "weight" in table and rating.heading:
        raise SegueError(f"{table.name} has both a weight and a rating. Remove one.")
    if "article" not in table and "item" not in table:
        raise table.missing("article", "Or give ids in a column named item.")
    column = "item" if "item" in table and ("domain" in table or "article" not in table) else "article"
    key = pl.col(column)
    if column == "item" and "domain" in table:
        key = pl.concat_str("domain", "item", separator=":").fill_null(key)

    number_of: dict[str, int] = {}
    runs, likes, values = [], [], []
    for batch in table.batches():
        table.require(batch, "user", column)
        if (wild := batch.filter(pl.col("weight").abs() > HEAVIEST)).height:
            problem = f"the weight is past {HEAVIEST}. A plain like is 1, and a dislike -1."
            raise table.error(wild[ROW][0], problem)
        keys = batch.select(key).to_series()
        distinct = keys.unique(maintain_order=True).to_list()
        numbers = [number_of.setdefault(text, len(number_of)) for text in distinct]
        likes.append(keys.replace_strict(distinct, numbers, return_dtype=pl.Int32).to_numpy())
        runs.append(batch["user"].rle().struct.unnest())  # a user's rows are nearly always together
        values.append(rating_values(table, batch) if rating.heading else batch["weight"])
    if not number_of:
        raise SegueError(f"{table.name} has no profiles. Give a row of user and article for each like.")
    run = pl.concat(runs)
    users = run["value"].unique(maintain_order=True).alias("user")
    places = run["value"].replace_strict(users, pl.int_range(len(users), eager=True)).to_numpy()
    owners, given = places.repeat(run["len"].to_numpy()), pl.concat(values)
    weights = given.fill_null(1).cast(pl.Float32).to_numpy(writable=True)
    if rating.heading:
        order = owners.argsort(stable=True)
        offsets = owners[order].searchsorted(np.arange(len(users) + 1))
        weights[order] = rating_weights(given.gather(order), offsets, rating.heading)

    texts = list(number_of)
    is_qualified = column == "item" and "domain" in table
    default = _domain_of_ids(table, texts, shelves) if column == "item" and not is_qualified else ""
    matches, new = _match(texts, shelves, default, by_title=not (default or is_qualified))
    gathered = _gather(owners, np.concatenate(likes), weights, matches, len(users))
    return table, Profiles(users, *gathered, new), [m.text for m in matches if m.node is None]


def _domain_of_ids(table: Table, texts: list[str], shelves: Shelves) -> str:
    """The one domain that has these bare ids. With none, they are titles."""
    bare = [text for text in texts if text.isdigit() or shelves.catalogue.exact(text) is None]
    bare = [text for text in bare if shelves.find(text) is None]
    names = [name for name in shelves.catalogue.domains if any(shelves.find(text, name) for text in bare)]
    if len(names) > 1:
        problem = f"The ids in {table.name} could be those of {' or '.join(names)}."
        raise SegueError(f"{problem} Add a column named domain, or write them as DOMAIN:ID.", "ambiguous-ids")
    return names[0] if names else ""


def _match(
    texts: list[str], shelves: Shelves, default: str, *, by_title: bool
) -> tuple[list[Match], list[tuple[str, int]]]:
    """What each id or title means, and those items that are new since the build."""
    found: dict[str, Match] = {}
    new: list[tuple[str, int]] = []
    for text in texts:
        if place := shelves.find(text, default):
            if place.node is None:
                new.append((place.shelf.domain.name, place.item))
            found[text] = Match(text, "matched", node=-len(new) if place.node is None else place.node)
    titles = [text for text in texts if text not in found] if by_title else []
    found.update(zip(titles, shelves.matcher.match_all(titles), strict=True))
    return [found.get(text) or Match(text, "none") for text in texts], new


def _gather(
    owners: Ints, likes: Ints, weights: Floats, matches: Sequence[Match], size: int
) -> tuple[Ints, Ints, Floats]:
    """Rows as offsets, nodes and weights. Of a repeat the last counts, and a title's namesakes get 0."""
    meant = np.array([match.node or 0 for match in matches], np.int32)
    known = np.array([match.node is not None for match in matches])[likes]
    others = Ragged.of([[node for node in match.same if node != match.node] for match in matches])
    rows = (others.lengths() > 0)[likes].nonzero()[0]
    places, extras = others.pairs(likes[rows])
    nodes = np.concatenate([extras, meant[likes[known]]])
    keys = np.concatenate([owners[rows[places]], owners[known]]) << 32 | nodes.view(np.uint32)
    weights = np.concatenate([np.zeros(len(extras), np.float32), weights[known]])
    order = keys.argsort(stable=True)
    keys = keys[order]
    last = np.diff(keys, append=-1) != 0
    return keys[last].searchsorted(np.arange(size + 1) << 32), nodes[order[last]], weights[order[last]]
