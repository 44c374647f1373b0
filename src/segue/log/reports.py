"""What an import says that it did."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from segue.errors import Note

Progress = Callable[[str, int], None]
"""Is told what is being read, and how many records have been so far."""


@dataclass
class ExportReport:
    """The files of one format in one zip or folder, or one loose file."""

    path: str
    format: str
    source: str = ""
    events: int = 0  # done, rated or liked. Wishes, negatives and the entries of lists are counted apart.
    new: int = 0
    matched: int = 0
    wishes: int = 0
    negatives: int = 0
    listed: int = 0
    skipped: dict[str, int] = field(default_factory=dict)  # by reason
    problems: list[str] = field(default_factory=list)  # the first few
    unmatched: list[str] = field(default_factory=list)  # the names in most events
    other_files: int = 0  # in the same zip, of no known format
    doubtful: int = 0  # names that have a likely article, but not a safe one
    id: int | None = None  # of the import, by which it is undone. One that stored nothing has none.
    replaced: list[int] = field(default_factory=list)  # earlier imports of it, whose place it took
    removed: int = 0  # events that only those had


@dataclass
class LogReport:
    """What one `add` or `sync` did."""

    exports: list[ExportReport] = field(default_factory=list)
    ignored: dict[str, Note] = field(default_factory=dict)  # files that were not imported, with the reason

    @property
    def events(self) -> int:
        return sum(export.events for export in self.exports)

    @property
    def new(self) -> int:
        return sum(export.new for export in self.exports)

    @property
    def matched(self) -> int:
        return sum(export.matched for export in self.exports)

    def to_json(self, word: Callable[[str], str] = str) -> dict[str, Any]:
        """`word` is applied to each message and path, so that a shell can add its remedies."""
        counts = ("events", "new", "matched", "wishes", "negatives", "listed")
        exports = [
            vars(export) | {"path": word(export.path), "problems": list(map(word, export.problems))}
            for export in self.exports
        ]
        totals = {name: sum(getattr(export, name) for export in self.exports) for name in counts}
        return totals | {
            "exports": exports,
            "ignored": {word(path): word(why) for path, why in self.ignored.items()},
        }
