"""Matching the log's names to articles and items, each distinct name once."""

import json
import logging
import zlib
from collections.abc import Iterable, Sequence
from itertools import groupby
from weakref import WeakKeyDictionary

import numpy as np

from segue import matching
from segue.domains import Catalogue
from segue.log.names import Name
from segue.log.store import Transaction
from segue.log.store.names import Pending
from segue.matching.records import EDITION, Match, Query
from segue.storage import Home

_SAMPLE = 1 << 20
_FINGERPRINTS: WeakKeyDictionary[Catalogue, str] = WeakKeyDictionary()


def is_current(store: Transaction, catalogue: Catalogue) -> bool:
    """Whether the names were matched against this catalogue, or there are none."""
    return store.setting("matched against") in (None, _fingerprint(catalogue))


def match_names(store: Transaction, catalogue: Catalogue, home: Home) -> None:
    """Match new names or, if the catalogue has changed, all of them."""
    if not is_current(store, catalogue):
        logging.getLogger(__name__).info("The catalogue has changed: matching the log again")
        store.names.reopen()
    store.set_setting("matched against", _fingerprint(catalogue))

    people = store.subjects.people_names()
    circle = str(zlib.crc32("\n".join(people).encode()))
    if store.setting("people") != circle:
        store.names.reopen_mentions()  # a famous person's name may also be that of a new correspondent
        store.set_setting("people", circle)

    matcher = matching.Matcher.of(catalogue, home)
    for batch in store.names.pending(catalogue):
        for kind, group in groupby(sorted(batch, key=_kind), _kind):
            rows = list(group)
            if kind == "mention":
                matches = _mentions([row.name for row in rows], catalogue, people)
            elif kind == "position":
                matches = _towns([row.name for row in rows], catalogue, home)
            elif kind == "article":
                matches = matcher.match_all(row.name.text for row in rows)
            else:
                matches = matcher.match_all(map(_query, rows), kind)
            store.names.settle({row.id: match for row, match in zip(rows, matches, strict=True)}, catalogue)


def _kind(row: Pending) -> str:
    return row.name.kind


def _query(row: Pending) -> Query:
    name, ids = row.name, tuple(row.name.identifier.split())
    return Query(name.text, name.year, name.creator, ids=ids, alias=name.alias, latest=row.latest)


def _fingerprint(catalogue: Catalogue) -> str:
    if catalogue not in _FINGERPRINTS:
        _FINGERPRINTS[catalogue] = _summarise(catalogue)
    return _FINGERPRINTS[catalogue]


def _summarise(catalogue: Catalogue) -> str:
    """All that matches depend on: the vocabulary's sizes, a sample of its titles, and the items."""
    vocabulary = catalogue.vocabulary
    checksum = zlib.crc32(vocabulary.part.arrays["titles"][:_SAMPLE].data)
    for name, domain in sorted(catalogue.domains.items()):
        checksum = zlib.crc32(f"{name} {domain.about.kind}".encode(), checksum)
        for column, array in domain.save().items():
            if column.startswith(("nodes", "own", "years", "names", "titles", "aliases", "creators", "by_")):
                checksum = zlib.crc32(array[:_SAMPLE].data, checksum)
    return json.dumps([EDITION, vocabulary.info(), checksum])


def _mentions(names: Sequence[Name], catalogue: Catalogue, people: Sequence[str]) -> Iterable[Match]:
    linker = matching.Linker(catalogue.vocabulary, people=people)
    for name in names:
        found = linker.resolve([name.alias or name.text])
        if name.alias:
            found = [mention for mention in found[1:] if mention.text in name.text]
        yield _found(name, found[0].number if found else None, catalogue)


def _towns(names: Sequence[Name], catalogue: Catalogue, home: Home) -> Iterable[Match]:
    """A position's reason is the name of its town."""
    gazetteer = matching.Gazetteer.open(home)
    latitudes, longitudes = np.array([name.text.split(",") for name in names], float).T
    nearest = gazetteer.nearest(latitudes, longitudes).tolist()
    places = {number: gazetteer.place(number) for number in set(nearest) - {-1}}
    towns = {number: (place.article(catalogue.vocabulary), place.name) for number, place in places.items()}
    for name, number in zip(names, nearest, strict=True):
        article, town = towns.get(number, (None, ""))
        yield _found(name, article, catalogue, reason=town)


def _found(name: Name, node: int | None, catalogue: Catalogue, reason: str = "") -> Match:
    if node is None:
        return Match(name.text, "none", reason=reason)
    return Match(name.text, "matched", catalogue.name(node), node, reason)
