"""The imports that a log holds, as its owner sees them."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from segue.log.options import Options
from segue.log.store import View


@dataclass(frozen=True)
class ImportSummary:
    """The files of one format in one archive or folder, or one loose file."""

    id: int
    name: str
    format: str  # empty for what an older Segue stored, which is listed as one import for each source
    time: int | None  # when it was last read, in Unix seconds
    sources: dict[str, int]  # how many of each source's events it told of, wishes and lists among them
    options: Options
    paths: list[str]  # where it can be read again. An upload has none.
    synced: bool
    shared_by: str  # whose it is, if it is a friend's


def imports(view: View) -> list[ImportSummary]:
    """Newest first."""
    own = ~view.again
    pairs = view.events["import"][own].astype(np.int64) << 32 | view.source_of[view.subjects[own]]
    distinct, counts = np.unique(pairs, return_counts=True)
    brought = {divmod(pair, 1 << 32): n for pair, n in zip(distinct.tolist(), counts.tolist(), strict=True)}
    told = Counter(brought) + view.store.imports.retold()
    return [
        ImportSummary(
            id=number,
            name=record.name,
            format=record.format,
            time=record.time // 10**9 or None,
            sources={name: n for name, source in view.source_ids.items() if (n := told[number, source])},
            options=Options(**record.options),
            paths=list(record.roots),
            synced=record.synced,
            shared_by=record.shared_by,
        )
        for number, record in reversed(view.store.imports.all().items())
    ]
