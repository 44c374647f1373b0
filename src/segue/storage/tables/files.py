"""From a path, bytes or a file object to decompressed bytes and to text."""

import bz2
import gzip
import io
import lzma
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, Protocol, TypeAlias

import chardet

from segue.storage.tables.columns import TableError

BLOCK = 1 << 24
"""How much text is parsed at a time, and how much decides the encoding."""

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh9": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
# With Central European and Cyrillic code pages allowed, Western titles are often mistaken for them.
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "iso8859-1", "cp932", "cp949", "gb18030"),
]


class DataFrame(Protocol):
    """A Polars or pandas data frame."""

    @property
    def dtypes(self) -> Any: ...


Source: TypeAlias = str | os.PathLike[str] | bytes | IO[bytes] | DataFrame


def _encoding(data: bytes) -> str:
    guess = chardet.detect(data, max_bytes=BLOCK, include_encodings=_ENCODINGS)
    return (guess["encoding"] or "ascii").replace("ascii", "utf-8")  # the rest of the file may not be ASCII


def decode(data: bytes) -> str:
    """The text of a user's file, whatever its encoding."""
    return data.decode(_encoding(data), errors="replace")


def read_stream(stream: Any) -> bytes:
    """All of an open file, whether it gives bytes or text."""
    content: bytes | str = stream.read()
    return content.encode() if isinstance(content, str) else content


class File:
    """Bytes that can be read more than once."""

    def __init__(self, content: Path | bytes, name: str) -> None:
        if isinstance(content, Path) and not content.is_file():
            if content.is_dir():
                raise TableError(f"{name} is a folder. Name a table inside it.")
            if not content.exists():
                raise TableError(f"{name} does not exist. Check the path.")
            content = content.read_bytes()  # a pipe gives its bytes only once
        self.content = content
        self.name = name
        with self.binary() as file:
            start = file.read(BLOCK)
            self.compressed = not isinstance(file, io.BufferedReader | io.BytesIO)
        self.magic = start[:4]
        self._encoding = "" if self.magic == b"PAR1" else _encoding(start)

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        with self.content.open("rb") if isinstance(self.content, Path) else io.BytesIO(self.content) as file:
            start = file.read(8)
            file.seek(0)
            decompress = next((d for magic, d in _DECOMPRESSORS.items() if start.startswith(magic)), None)
            try:
                yield decompress(file) if decompress else file
            except (EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile) as error:
                raise TableError(f"{self.name} is cut off or damaged. Download or save it again.") from error

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """The text, with every kind of line end as a newline."""
        with self.binary() as file:
            try:
                yield io.TextIOWrapper(file, self._encoding)
            except UnicodeError as error:
                problem = f"is not {self._encoding} text throughout"
                raise TableError(f"{self.name} {problem}. Save it again as UTF-8.") from error


def next_block(text: IO[str]) -> str:
    """About `BLOCK` characters, in whole lines."""
    return text.read(BLOCK) + text.readline()
