"""From a stored domain, with all its live data, to the draft that a build fits on."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from segue.domains.domain import Basis, Draft
from segue.domains.erasing import apply_erasures
from segue.domains.importing.cells import cells_of, embedding_length, embeddings_of
from segue.domains.importing.matches import merge_items
from segue.domains.importing.shards import Layer, StoredShard, write_ratings
from segue.domains.layout import StoredDomain
from segue.domains.live.feed import as_ratings
from segue.domains.ratings import Ratings, Shard, Shards, shard_parts
from segue.storage import Edit, Ints
from segue.storage.threads import Mapper
from segue.text import counted
from segue.vocabulary import Vocabulary


def draft_of(domain: StoredDomain, vocabulary: Vocabulary | None, mapper: Mapper, keep: str | None) -> Draft:
    """With `keep`, the snapshot is an edit, and the ratings as they were fitted on go under that key."""
    edit = domain.snapshot if keep and isinstance(domain.snapshot, Edit) else None
    if edit:
        apply_erasures(edit, domain)
        _fold_appended(edit, domain, mapper)
    items, rows = merge_items(domain.items, domain.matches(vocabulary), domain.about.kind)
    headings, about = domain.meta.get("headings", {}), domain.about
    shards = _shards(domain, rows.select("row", "place").sort("row")["place"].to_numpy(), len(items))
    if shards and (edit or not all(shard.is_one_part for shard in shards)):
        if edit:
            shards = _kept(edit, f"{keep}/{domain.name}", shards, mapper)
        members, ratings = np.sum(list(mapper(_size_of, shards)), axis=0).tolist()
        about = replace(about, members=members, ratings=ratings)
    return Draft(
        domain.name,
        items,
        about,
        Shards(shards, mapper) if about.ratings else None,
        _attributes(domain),
        columns=cells_of(rows, headings),
        headings=headings,
        embeddings=embeddings_of(rows, len(items)),
        basis=Basis(domain.now, domain.span, embedding_length(rows)),
    )


def _shards(domain: StoredDomain, places: Ints, size: int) -> list[StoredShard]:
    pages = _events(domain)
    if not pages and not domain.about.ratings:
        return []
    shards = domain.shards(more=sum(len(page.values) for page in pages))
    moved = None if np.array_equal(places, np.arange(len(places))) else places
    pieces = [page.split(len(shards)) for page in pages]
    return [
        replace(shard, size=size, places=moved, events=[split[shard.number] for split in pieces])
        for shard in shards
    ]


def _events(domain: StoredDomain) -> list[Ratings]:
    """Every live event, by listed item."""
    pages, unlisted, row_of = [], 0, dict[str, int]()
    for page in domain.store.events(domain.name, 0, domain.now.sequence):
        row_of = row_of or {item: row for row, item in enumerate(domain.items["item"].to_list())}
        unlisted += sum(item not in row_of for _, item, _, _ in page)
        pages.append(as_ratings(page, row_of.get, domain.about.scale, domain.span))
    if unlisted:
        message = "%s no longer lists the items of %s, which stay stored but do not count."
        logging.getLogger(__name__).warning(message, domain.name, counted(unlisted, "live event"))
    return pages


def _fold_appended(edit: Edit, domain: StoredDomain, mapper: Mapper) -> None:
    """A build reads every rating anyway, so this is when appended ones join the rest."""
    if domain.appended:
        shards = domain.shards()
        edit.drop(f"{domain.key}/appended")
        _kept(edit, f"{domain.key}/ratings", shards, mapper)


def _kept(edit: Edit, key: str, shards: Sequence[StoredShard], mapper: Mapper) -> list[StoredShard]:
    """The same shards, each as one part under the key. One that is a part already is not copied."""
    jobs = []
    for shard in shards:
        if shard.is_one_part:
            (layer,) = shard.layers
            edit.files[f"{key}/{shard.number}"] = layer.part.path.name
        else:
            jobs.append((shard, edit.reserve(f"{key}/{shard.number}")))
    list(mapper(write_ratings, jobs))
    return [
        replace(shard, layers=[Layer(part, shard.shards)], places=None, events=())
        for shard, part in zip(shards, shard_parts(edit, key), strict=True)
    ]


def _size_of(shard: Shard) -> tuple[int, int]:
    ratings = shard.load()
    return len(ratings.users), len(ratings.values)


def _attributes(domain: StoredDomain) -> dict[str, dict[str, str]]:
    if (users := domain.users()) is None:
        return {}
    return {
        user: {name: value for name, value in zip(users.columns[1:], values, strict=True) if value}
        for user, *values in users.iter_rows()
    }
