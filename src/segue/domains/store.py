"""The domains in a home: adding, listing, correcting and removing them, and loading them for a build."""

import logging
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

import polars as pl

from segue.domains.corrections import delete_corrections
from segue.domains.domain import About, Draft
from segue.domains.drafting import draft_of
from segue.domains.importing.adding import DomainImport
from segue.domains.importing.appending import append
from segue.domains.importing.datasets import Dataset, open_dataset
from segue.domains.importing.inputs import Input as Input  # callers import it from here
from segue.domains.importing.items import NO_ARTICLE
from segue.domains.importing.matches import count_matches, queries_of
from segue.domains.importing.reading import TableLoader
from segue.domains.importing.report import AppendReport, DomainReport, MatchCounts
from segue.domains.layout import StoredDomain, known_name
from segue.domains.live import StoreError
from segue.domains.live.store import LiveStore
from segue.domains.ratings import Scale
from segue.domains.reviewing import correct_domain as correct_domain
from segue.domains.reviewing import review_domain as review_domain
from segue.errors import SegueError, UnknownNameError
from segue.matching import Query, kind_name
from segue.storage import Home, HomeLike, Snapshot
from segue.storage.tables import Source
from segue.storage.threads import Mapper
from segue.text import shown
from segue.vocabulary import Vocabulary
from segue.vocabulary.graph import stored_vocabulary

Given = Input | Source

_NAME = re.compile(r"\w(?:[\w .-]{0,38}\w)?")
_KINDS_IN_NAMES = ("film", "music", "book", "tv", "album", "song", "bookmark")


@dataclass(frozen=True)
class Summary:
    name: str
    about: About
    matches: MatchCounts


def add_domain(
    home: HomeLike,
    name: str,
    ratings: Given | Sequence[Given] | None = None,
    *,
    items: Given | None = None,
    tags: Given | None = None,
    users: Given | None = None,
    beside: Given | None = None,
    kind: str = "",
    community: str = "",
    scale: Scale | None = None,
    keep_zeros: bool = False,
    credit: str = "",
    terms: str = "",
    wordnet: str | os.PathLike[str] | None = None,
    mapper: Mapper = map,
) -> DomainReport:
    """Import a domain, wholly or not at all, replacing any of that name. It takes effect at the next build.

    `ratings` is one or more tables, a folder of Parquet files, or the folder or archive of a known data
    set. With `keep_zeros`, 0 stars is the lowest rating, and not the lack of one. `mapper` runs the work
    on each table and each shard, so that a cluster can share it. `beside` lists works by `article`: those
    that the items do not match join them, unrated, and the others fill in their blanks.
    """
    home, name = Home(home), checked_name(name)
    if scale not in (None, *get_args(Scale)):
        raise UnknownNameError.among("scale", str(scale), get_args(Scale))
    if not _tables(ratings) and items is None:
        raise SegueError("There is nothing to add.", "nothing-to-add")
    with home.edit() as edit, home.scratch() as scratch:
        dataset = _dataset(scratch, ratings, items=items, tags=tags, users=users, beside=beside)
        found = dataset.about
        about = About(
            kind=kind_name(kind) or found.kind or _kind_in(name),
            community=community.strip(),
            credit=credit or found.credit,
            terms=terms or found.terms,
        )
        loader = TableLoader(edit, scratch, mapper, keep_zeros)
        synonyms = Path(wordnet).absolute() if wordnet else None
        scale = scale or (found.scale if found.kind else None)
        return DomainImport(loader, home, name, synonyms).run(dataset, about, scale)


def checked_name(name: str) -> str:
    """A new domain's name, as it is stored."""
    if not _NAME.fullmatch(name := name.strip().lower()):
        raise SegueError(f"{shown(name)} cannot name a domain. Use up to 40 letters, digits and hyphens.")
    return name


def append_to_domain(
    home: HomeLike,
    name: str,
    ratings: Given | Sequence[Given] | None = None,
    *,
    items: Given | None = None,
    tags: Given | None = None,
    users: Given | None = None,
    keep_zeros: bool = False,
    mapper: Mapper = map,
    **about: str | None,
) -> AppendReport:
    """Add to a domain, wholly or not at all. `items` adds items, or changes the cells that it fills.

    `about` may repeat the domain's `kind`, `community`, `scale`, `credit` or `terms`, but not change them.
    """
    home = Home(home)
    with home.edit() as edit, home.scratch() as scratch:
        domain = StoredDomain(edit, name)
        for fact, value in about.items():
            held = getattr(domain.about, fact)
            if value and held != (kind_name(value) if fact == "kind" else value.strip()):
                raise SegueError(f"The {fact} of {domain.name} is {held!r}, and appending cannot change it.")
        dataset = _dataset(scratch, ratings, items=items, tags=tags, users=users)
        return append(TableLoader(edit, scratch, mapper, keep_zeros), domain, dataset)


def _tables(given: Given | Sequence[Given] | None) -> list[Input]:
    sources: Sequence[Any] = given if isinstance(given, list | tuple) else [given]
    return [Input.of(source) for source in sources if source is not None]


def _dataset(scratch: Path, ratings: Given | Sequence[Given] | None, **others: Given | None) -> Dataset:
    tables = _tables(ratings)
    inputs: dict[str, Any] = {
        role: Input.of(table).named(f"the {role}") for role, table in others.items() if table is not None
    }
    if not tables and not inputs:
        raise SegueError("There is nothing to add.", "nothing-to-add")
    return replace(open_dataset(tables, scratch), **inputs)


def _kind_in(name: str) -> str:
    return kind_name(name) if kind_name(name) in _KINDS_IN_NAMES else ""


def load_drafts(
    snapshot: Snapshot, vocabulary: Vocabulary | None, *, mapper: Mapper = map, keep: str | None = None
) -> list[Draft]:
    """Every domain with its live data, matched to this vocabulary. Ratings stay on disk until loaded.

    `mapper` runs the work on their shards. A build gives `keep`, the key under which `Live.open` finds them.
    """
    domains = (StoredDomain(snapshot, name) for name in snapshot.under("domain"))
    return [draft_of(domain, vocabulary, mapper, keep) for domain in domains]


def list_domains(home: HomeLike = None) -> list[Summary]:
    def read(snapshot: Snapshot) -> list[Summary]:
        vocabulary = stored_vocabulary(snapshot)
        domains = [StoredDomain(snapshot, name) for name in snapshot.under("domain")]
        return [Summary(d.name, d.about, count_matches(d.matches(vocabulary))) for d in domains]

    return Home(home).read(read)


def remove_domain(home: HomeLike, name: str) -> None:
    """Remove a domain with its corrections and live data."""
    home = Home(home)
    with home.edit() as edit:
        name = known_name(edit, name)
        edit.drop(f"domain/{name}")
        LiveStore(home).mark()  # if the store is down, nothing is changed
        edit.afterwards.append(partial(_delete_the_rest, home, name))


def _delete_the_rest(home: Home, name: str) -> None:
    try:
        LiveStore(home).drop(name)
        delete_corrections(home, name)
    except (OSError, StoreError) as error:
        message = "%s is removed, but a new domain of that name may find its live data or corrections. %s"
        logging.getLogger(__name__).warning(message, name, error)


def domain_queries(home: HomeLike, name: str) -> tuple[str, list[Query]]:
    """A domain's kind and its items, most rated first: what is needed to fetch their ids and articles."""
    domain = Home(home).read(lambda snapshot: StoredDomain(snapshot, name))
    items = domain.items.filter(pl.col("correction").ne_missing(NO_ARTICLE))
    return domain.about.kind, queries_of(items.sort("ratings", descending=True, maintain_order=True))
