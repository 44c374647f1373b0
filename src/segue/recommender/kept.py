"""The builds that a home keeps, and which of them is live.

The live build's parts have the keys `build/...`, and each other's `builds/ID/...`. Going live only renames
keys, so it is atomic and copies nothing.
"""

import secrets
import time
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from segue.errors import DamagedError, SegueError, UnknownNameError
from segue.storage import Edit, Home, HomeLike, Snapshot
from segue.storage.tabular import Tabular

if TYPE_CHECKING:
    import polars as pl

LAYOUT = 5  # of a build's arrays. Raise it when they change, and older builds are made again when loaded.
KEPT = 5  # the newest builds, beside any older one that is live or that a rollback would return to
LIVE = "build"
RECORD = "build/record"


@dataclass(frozen=True)
class BuildRecord:
    """When a build was made, from what, and how."""

    id: str
    time: str  # ISO 8601, in UTC
    default: str  # the strategy that answers when a request names none
    strategies: dict[str, dict[str, Any]]  # the settings of each
    domains: dict[str, dict[str, int]]  # the items, members and ratings of each
    articles: int  # of the vocabulary
    encoder: str | None
    version: str  # of Segue
    layout: int = LAYOUT
    loaded: bool = False  # whether it came in a pack, and so owes nothing to this home's data
    replaced: float = 0  # when another took over from it, unless by a rollback
    current: bool = False

    def to_json(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name not in ("layout", "replaced")}


class BuildList(list[BuildRecord], Tabular):
    def summaries(self) -> list[dict[str, Any]]:
        return [
            {
                "id": record.id,
                "current": record.current,
                "time": datetime.fromisoformat(record.time),
                "items": sum(sizes["items"] for sizes in record.domains.values()),
                "ratings": sum(sizes["ratings"] for sizes in record.domains.values()),
                "default": record.default,
                "strategies": ", ".join(record.strategies),
            }
            for record in self
        ]

    def to_frame(self) -> "pl.DataFrame":
        import polars as pl

        return pl.DataFrame(self.summaries())


def stamp() -> dict[str, Any]:
    """The id and the time of a new build."""
    now = datetime.now(UTC)
    return {"id": f"{now:%Y%m%d-%H%M%S}-{secrets.token_hex(2)}", "time": now.isoformat()}


def list_builds(home: HomeLike = None) -> BuildList:
    """The builds that a home keeps, newest first."""
    home = Home(home)
    while True:
        snapshot = home.snapshot()
        records = _records(snapshot)
        if home.snapshot().files == snapshot.files:  # or a record may have been replaced as it was read
            return BuildList(records)


def use_build(home: HomeLike, id: str) -> BuildRecord:
    """Make a kept build the live one. Running servers follow at once."""
    with Home(home).edit() as edit:
        promote(edit, _named(edit, id))
        return record_of(edit)


def roll_back(home: HomeLike = None) -> BuildRecord:
    """Return to the build that was live before this one. Each call goes one further back."""
    with Home(home).edit() as edit:
        if (earlier := _rollback_target(_records(edit))) is None:
            raise SegueError("No build that is kept was live before this one.", "no-earlier-build")
        promote(edit, earlier, for_good=True)
        return record_of(edit)


def remove_build(home: HomeLike, id: str) -> None:
    with Home(home).edit() as edit:
        if id not in edit.under("builds"):  # a damaged build has no record, but can be removed
            problem = f"{_named(edit, id).id} is live. Use another build first."
            raise SegueError(problem, "build-is-live")
        edit.drop(f"builds/{id}")


def as_live(snapshot: Snapshot, id: str | None) -> Snapshot:
    """The home as it would be with this build live."""
    if id is None or _named(snapshot, id).current:
        return snapshot
    files = {key: file for key, file in snapshot.files.items() if not key.startswith(f"{LIVE}/")}
    return Snapshot(snapshot.folder, _moved(files, f"builds/{id}", LIVE))


def record_of(snapshot: Snapshot, key: str = RECORD) -> BuildRecord:
    return replace(BuildRecord(**snapshot.open(key).meta), current=key == RECORD)


def write_record(edit: Edit, record: BuildRecord, key: str = RECORD) -> None:
    with edit.write(key) as part:
        part.meta |= asdict(record)


def set_aside(edit: Edit) -> BuildRecord | None:
    """Free the live keys for another build. The one that had them is kept, unless it has no sound record."""
    with suppress(DamagedError):
        if RECORD in edit:
            record = record_of(edit)
            edit.files = _moved(edit.files, LIVE, f"builds/{record.id}")
            return record
    edit.drop(LIVE)
    return None


def promote(edit: Edit, record: BuildRecord, *, for_good: bool = False) -> None:
    """Make a kept build live. `for_good` means that no rollback returns to the one that it replaces."""
    if record.layout != LAYOUT:
        raise SegueError(f"{record.id} was built by another version of Segue.", "not-built")
    if not record.current:
        _open_all(edit, record.id)
        if before := set_aside(edit):
            _note_replaced(edit, before, 0 if for_good else time.time())
        edit.files = _moved(edit.files, f"builds/{record.id}", LIVE)


def settle(edit: Edit, before: BuildRecord | None, *, live: bool) -> None:
    """Leave a new build in the live keys, or give them back to the one `before`. Then let old builds go."""
    new = record_of(edit)
    if not live:
        set_aside(edit)
        if before:
            edit.files = _moved(edit.files, f"builds/{before.id}", LIVE)
    elif before:
        _note_replaced(edit, before, time.time())
    records = _records(edit)
    wanted = {record.id for record in [*records[:KEPT], new, _rollback_target(records)] if record}
    for id in edit.under("builds"):
        try:
            _open_all(edit, id)
        except DamagedError:
            wanted.discard(id)
        if id not in wanted:
            edit.drop(f"builds/{id}")


def _records(snapshot: Snapshot) -> list[BuildRecord]:
    records = []
    for key in (RECORD, *(f"builds/{id}/record" for id in snapshot.under("builds"))):
        with suppress(DamagedError):  # one damaged build must not bar the way to the others
            if key in snapshot:
                records.append(record_of(snapshot, key))
    return sorted(records, key=lambda record: record.time, reverse=True)


def _named(snapshot: Snapshot, id: str) -> BuildRecord:
    records = {record.id: record for record in _records(snapshot)}
    if id not in records:
        raise UnknownNameError.among("build", id, records)
    return records[id]


def _rollback_target(records: list[BuildRecord]) -> BuildRecord | None:
    earlier = (record for record in records if record.replaced and not record.current)
    return max(earlier, key=lambda record: record.replaced, default=None)


def _note_replaced(edit: Edit, record: BuildRecord, when: float) -> None:
    write_record(edit, replace(record, replaced=when), f"builds/{record.id}/record")


def _open_all(snapshot: Snapshot, id: str) -> None:
    """Raises `DamagedError` unless all the parts of a kept build are sound."""
    for key in snapshot.files:
        if key.startswith(f"builds/{id}/"):
            snapshot.open(key)


def _moved(files: dict[str, str], old: str, new: str) -> dict[str, str]:
    return {
        new + key.removeprefix(old) if key.startswith(f"{old}/") else key: file for key, file in files.items()
    }
