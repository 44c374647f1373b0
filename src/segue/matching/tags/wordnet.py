"""Synonyms from WordNet 3's database files, read in place (their format is in the wndb(5) manual page)."""

from __future__ import annotations

import logging
import os
from pathlib import Path

from segue.errors import SegueError

_DEBIAN_FOLDER = "/usr/share/wordnet"


class WordNet:
    """The nouns of WordNet, and which words are adjectives."""

    def __init__(self, folder: Path) -> None:
        self._data = folder / "data.noun"
        self._nouns = _read_index(folder / "index.noun")
        self._adjectives = _read_index(folder / "index.adj")

    @staticmethod
    def locate(folder: Path | None = None) -> Path | None:
        """The named folder, else that in `WNSEARCHDIR`, else Debian's if it is installed."""
        named = folder or os.environ.get("WNSEARCHDIR")
        root = Path(named or _DEBIAN_FOLDER).expanduser()
        for place in (root, root / "dict"):
            if all((place / name).is_file() for name in ("index.noun", "index.adj", "data.noun")):
                return place
        if named:
            raise SegueError(
                f"{root} does not hold WordNet. Name the folder that has its index and data files."
            )
        logging.getLogger(__name__).warning(
            "WordNet is absent, so tags are matched without synonyms. "
            "Install wordnet-base, or set WNSEARCHDIR to its folder."
        )
        return None

    def __contains__(self, word: str) -> bool:
        key = word.replace(" ", "_")
        return key in self._nouns or key in self._adjectives

    def synonyms(self, noun: str) -> list[str]:
        """The words that share a noun's commonest sense, and have no other.

        A word with many senses, or one that is also an adjective, would lead a tag astray, and has none.
        """
        key = noun.replace(" ", "_")
        senses = self._senses(key)
        if not 0 < len(senses) <= 2 or key in self._adjectives or len(key) < 4:
            return []
        with self._data.open("rb") as data:
            data.seek(int(senses[0]))
            _offset, _file, _type, count, *rest = data.readline().decode("latin-1").lower().split()
        words = rest[: 2 * int(count, 16) : 2]  # each is followed by a number
        return [w.replace("_", " ") for w in words if w != key and self._senses(w) == senses[:1]]

    def _senses(self, key: str) -> list[str]:
        """Where in the data file each sense of a noun lies, the commonest first."""
        if not (entry := self._nouns.get(key)):
            return []
        _part_of_speech, count, *rest = entry.split()
        return rest[-int(count) :]


def _read_index(path: Path) -> dict[str, str]:
    entries = (line.partition(" ") for line in path.read_text("latin-1").splitlines())
    return {word: rest for word, _, rest in entries}
