"""Synonyms from WordNet 3's database files, read in place (their format is in the wndb(5) manual page)."""

from __future__ import annotations

import logging
import os
from pathlib import Path

from segue.errors import SegueError

_DEBIAN_FOLDER = "/usr/share/wordnet"


class WordNet:
    """The nouns of WordNet."""

    def __init__(self, folder: Path) -> None:
        self._data = folder / "data.noun"
        lines = (folder / "index.noun").read_text("latin-1").splitlines()
        self._index = dict(line.partition(" ")[::2] for line in lines)

    @staticmethod
    def locate(folder: Path | None = None) -> Path | None:
        """The named folder, else that in `WNSEARCHDIR`, else Debian's if it is installed."""
        named = folder or os.environ.get("WNSEARCHDIR")
        root = Path(named or _DEBIAN_FOLDER).expanduser()
        for place in (root, root / "dict"):
            if (place / "index.noun").is_file() and (place / "data.noun").is_file():
                return place
        if named:
            raise SegueError(f"{root} does not hold WordNet. Name the folder with index.noun and data.noun.")
        logging.getLogger(__name__).warning(
            "WordNet is absent, so tags are matched without synonyms. "
            "Install wordnet-base, or set WNSEARCHDIR to its folder."
        )
        return None

    def __contains__(self, noun: str) -> bool:
        return noun.replace(" ", "_") in self._index

    def synonyms(self, noun: str) -> list[str]:
        """The other words for a noun's commonest sense. Rarer senses would lead a tag astray."""
        entry = self._index.get(noun.replace(" ", "_"), "").split()
        if not entry:
            return []
        senses = int(entry[1])
        with self._data.open("rb") as data:
            data.seek(int(entry[-senses]))
            fields = data.readline().decode("latin-1").split()
        words = (word.replace("_", " ") for word in fields[4 : 4 + 2 * int(fields[3], 16) : 2])
        return [word for word in words if word.lower() != noun]
