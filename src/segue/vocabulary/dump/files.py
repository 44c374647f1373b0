"""Which files make up a dump."""

import re
from pathlib import Path

from segue.vocabulary.dump.sql import DumpError, SqlTable

TABLES = ("page", "redirect", "page_props", "linktarget", "categorylinks", "pagelinks")
REQUIRED = ("page", "redirect", "page_props", "pagelinks")  # older dumps have no linktarget

FILE_NAME = re.compile(rf"(?:(?P<run>[\w-]+)-)?(?P<table>{'|'.join(TABLES)})\.sql(?:\.gz)?")


class Dump:
    """The tables in a folder, named like `enwiki-20260901-page.sql.gz` or just `page.sql`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not folder.is_dir():
            raise DumpError(f"{folder} is not a folder. Name the one that holds the dump's .sql.gz files.")
        found = [name for path in sorted(folder.iterdir()) if (name := FILE_NAME.fullmatch(path.name))]
        runs = sorted({name["run"] for name in found if name["run"]})
        if len(runs) > 1:
            raise DumpError(f"{folder} mixes dumps ({', '.join(runs)}). Give each a folder of its own.")
        self._run = runs[0] if runs else ""
        self._paths = {name["table"]: folder / name[0] for name in found}
        self.require(*REQUIRED)
        self._tables = {table: SqlTable(path) for table, path in self._paths.items()}

    def __contains__(self, table: str) -> bool:
        return table in self._tables

    def __getitem__(self, table: str) -> SqlTable:
        return self._tables[table]

    @property
    def language(self) -> str:
        """`de` for dewiki, as in de.wikipedia.org. English is assumed if the names do not say."""
        wiki = re.match(r"([a-z_]+)wiki\b", self._run)
        return wiki[1].replace("_", "-") if wiki else "en"

    def require(self, *tables: str) -> None:
        prefix = f"{self._run}-" if self._run else ""
        if missing := [f"{prefix}{table}.sql.gz" for table in tables if table not in self._paths]:
            raise DumpError(f"{self.folder} lacks {', '.join(missing)}.", "bad-dump")
