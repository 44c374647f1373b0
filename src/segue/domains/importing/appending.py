"""Adding to a domain. Its ratings are not rewritten: the new ones lie beside them until the next build."""

from dataclasses import replace

import numpy as np
import polars as pl

from segue.domains.erasing import apply_erasures
from segue.domains.importing.cells import embedding_length, updated
from segue.domains.importing.datasets import Dataset
from segue.domains.importing.inputs import Input
from segue.domains.importing.items import add_tags, as_listed, read_listed, read_users
from segue.domains.importing.reading import SpilledRatings, TableLoader
from segue.domains.importing.report import AppendReport
from segue.domains.importing.shards import StoredShard
from segue.domains.layout import StoredDomain, write_frame
from segue.domains.ratings import Span, off_scale
from segue.errors import SegueError


def append(loader: TableLoader, domain: StoredDomain, dataset: Dataset) -> AppendReport:
    edit = loader.edit
    apply_erasures(edit, domain)
    before, items, headings = domain.about, domain.items, domain.meta.get("headings", {})
    listed, rows = items.height, 0
    if dataset.items:
        given = read_listed(dataset.items, partly=True)
        items = _upserted(items, loader.noted(given.items, given.notes))
        headings = given.headings | headings
    if dataset.users:
        users = _with_users(domain.users(), loader.noted(*read_users(dataset.users)))
        write_frame(edit, f"{domain.key}/users", users)
    if dataset.ratings:
        items, rows = _append_ratings(loader, domain, dataset, items)
    if dataset.tags:
        items = loader.noted(*add_tags(items, dataset.tags))
    domain.rewrite(edit, items, headings=headings, imported=domain.now)
    about = domain.about
    gains = (items.height - listed, about.members - before.members, about.ratings - before.ratings)
    return AppendReport(domain.name, about, rows, *gains, loader.left_out, loader.notes)


def _append_ratings(
    loader: TableLoader, domain: StoredDomain, dataset: Dataset, items: pl.DataFrame
) -> tuple[pl.DataFrame, int]:
    """The items with their new counts, and the number of rows read. This updates the domain's `meta`."""
    before, earlier = domain.about, items["ratings"]
    has_ids = pl.col("item").ne_missing(pl.coalesce("article", "title", "url")).any()
    if not dataset.items and items.select(has_ids).item():
        dataset = replace(dataset, items=Input(items, name=domain.name))
    is_settled = bool(before.ratings) or before.scale != "likes"
    items, rated = loader.read_ratings(dataset, items, before.scale if is_settled else None)
    items = items.with_columns(pl.col("ratings") + earlier.extend_constant(0, items.height - len(earlier)))
    span = domain.span if is_settled else rated.tally.stats.span(rated.scale, rated.heading)
    _check_scale(rated, span, domain.name)
    key = f"{domain.key}/appended/{len(domain.appended)}/ratings"
    loader.write_ratings(key, rated, items, span, len(domain.shards(more=rated.tally.rows)))
    members, ratings = np.sum(list(loader.mapper(_gained, domain.shards())), axis=0).tolist()
    about = replace(before, scale=rated.scale).with_more(members=members, ratings=ratings)
    domain.meta |= {"about": vars(about), "span": span}
    return items, rated.tally.rows


def _with_users(earlier: pl.DataFrame | None, given: pl.DataFrame) -> pl.DataFrame:
    users = given if earlier is None else pl.concat([earlier, given], how="diagonal")
    return users.group_by("user", maintain_order=True).agg(pl.all().drop_nulls().last())


def _upserted(items: pl.DataFrame, given: pl.DataFrame) -> pl.DataFrame:
    """A blank cell leaves what was there."""
    had, has = embedding_length(items), embedding_length(given)
    if had and has and had != has:
        raise SegueError(f"These embeddings have {has} numbers, but the domain's have {had}.")
    items = updated(items, given.select("item"))
    for cells in given.drop("item"):
        filled = cells.list.len() > 0 if cells.dtype == pl.List else cells.is_not_null()
        if filled.any():
            items = updated(items, given.select("item", pl.lit(cells)).filter(filled))
    return as_listed(items)


def _check_scale(rated: SpilledRatings, span: Span, name: str) -> None:
    stats = rated.tally.stats
    if stats.count == stats.zeros:
        return
    problem = off_scale(stats.high, rated.scale, span) or off_scale(stats.low, rated.scale, span)
    if rated.scale == "likes" and stats.scale(rated.heading) != "likes":
        problem = f"it holds likes, and these are {stats.scale(rated.heading)}."
    if problem:
        raise SegueError(f"Cannot append to {name}: {problem} Add all its tables again, to replace it.")


def _gained(shard: StoredShard) -> tuple[int, int]:
    """The members and ratings of a shard's last layer that no earlier one has."""
    *earlier, last = shard.opened()
    users, owners = list(last.users), last.items.owners()
    new_members, new_ratings = np.ones(len(users), bool), np.ones(len(owners), bool)
    for layer in (layer for layer in earlier if len(layer.values)):
        row_of = {user: row for row, user in enumerate(layer.users)}
        rows = np.array([row_of.get(user, -1) for user in users], np.int64)
        had, pairs = layer.items.owners() << 32 | layer.items.values, rows[owners] << 32 | last.items.values
        new_members &= rows < 0
        new_ratings &= had.take(had.searchsorted(pairs), mode="clip") != pairs
    return int(new_members.sum()), int(new_ratings.sum())
