"""Erasing users from a home's ratings, those of its kept builds included."""

import re
from collections.abc import Iterable, Set
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from segue.domains.importing.shards import write_ratings
from segue.domains.layout import StoredDomain, write_frame
from segue.domains.live.store import LiveStore, digest_of
from segue.domains.merging import merge
from segue.domains.ratings import Ratings
from segue.errors import SegueError, UnknownNameError
from segue.storage import Edit, Home, HomeLike, Mask, Snapshot


@dataclass(frozen=True)
class Erased:
    domains: list[str]  # those of one community share their users
    events: int
    ratings: int  # that had been imported


def erase_user(home: HomeLike, domain: str, user: str) -> Erased:
    """Erase a user's events, ratings, tags and attributes. What models learned goes at the next build."""
    from segue.domains.live.writes import composed

    home, name, user = Home(home), domain.strip().lower(), composed(user)
    communities = home.read(_communities)
    if name not in communities:
        raise UnknownNameError.among("domain", domain, communities)
    if not user or not user.isprintable():
        raise SegueError(f"{user!r} is not a user's id.")
    names = [
        other
        for other, shared in communities.items()
        if other == name or (shared and shared == communities[name])
    ]
    events, ratings = LiveStore(home).erase(names, user), 0
    with home.edit() as edit:
        for name in names:
            if f"domain/{name}" in edit:
                ratings += apply_erasures(edit, StoredDomain(edit, name), {digest_of(user)})
            else:
                _rewrite_parts(edit, name, {digest_of(user)})
    return Erased(names, events, ratings)


def _communities(snapshot: Snapshot) -> dict[str, str]:
    """By domain. A build that came in a pack has domains that the home lacks."""
    built = snapshot.open("build/catalogue").meta["domains"] if "build/catalogue" in snapshot else {}
    communities = {name: meta.get("about", meta)["community"] for name, meta in built.items()}
    return communities | {
        name: StoredDomain(snapshot, name).about.community for name in snapshot.under("domain")
    }


def apply_erasures(edit: Edit, domain: StoredDomain, also: Set[str] = frozenset()) -> int:
    """Erase those whom any server has erased since the last time, and count their imported ratings."""
    digests = domain.store.erasures(domain.name, domain.sequence_at("applied"), domain.now.sequence) | also
    if not digests:
        return 0
    theirs = [
        (len(merged.users), len(merged.values))
        for shard in domain.shards()
        if (layers := [layer.select(_among(layer.users, digests)) for layer in shard.opened()])
        for merged in [merge(layers, 0, timed=False)]
    ]
    members, ratings = np.sum([(0, 0), *theirs], axis=0).tolist()
    _rewrite_parts(edit, domain.name, digests)
    if (users := domain.users()) is not None and (gone := _among(users["user"], digests)).any():
        write_frame(edit, f"{domain.key}/users", users.filter(~gone))
    taggers = domain.imported["taggers"].explode().drop_nulls().unique()
    kept = pl.col("taggers").list.eval(
        pl.arg_where(~pl.element().is_in(taggers.filter(_among(taggers, digests)).to_list()))
    )
    about = replace(
        domain.about, members=domain.about.members - members, ratings=domain.about.ratings - ratings
    )
    items = domain.imported.with_columns(pl.col("tags", "taggers").list.gather(kept))
    domain.rewrite(edit, items, about=vars(about), applied=domain.now)
    return int(ratings)


def _rewrite_parts(edit: Edit, domain: str, digests: Set[str]) -> None:
    name = re.escape(domain)
    holds_ratings = re.compile(
        rf"(domain/{name}(/appended/\d+)?/ratings|(build|builds/[^/]+)/ratings/{name})/\d+"
    )
    for key in {file: key for key, file in edit.files.items() if holds_ratings.fullmatch(key)}.values():
        ratings = Ratings.open(edit.open(key).arrays, 0, "likes", (0, 1))
        if (gone := _among(ratings.users, digests)).any():
            sharing = [other for other in edit.files if edit.same(key, other)]
            write_ratings((ratings.select(~gone), edit.reserve(key)))
            edit.files |= dict.fromkeys(sharing, edit.files[key])


def _among(users: Iterable[str], digests: Set[str]) -> Mask:
    return np.array([digest_of(user) in digests for user in users], bool)
