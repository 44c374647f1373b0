"""A user's file, wherever it lies: its decompressed bytes and its text. It is only ever read."""

import bz2
import codecs
import io
import lzma
import os
import re
import shutil
import tarfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path, PurePath
from typing import IO, Any, Protocol, TypeAlias
from zipfile import BadZipFile

import chardet
from zlib_ng import gzip_ng, zlib_ng

from segue.errors import Note
from segue.storage.tables import limits
from segue.storage.tables.columns import TableError
from segue.text import heading_key, shown

BLOCK = 1 << 24
"""How much text is parsed at a time, and how much decides the encoding."""

DAMAGED = "is cut off or damaged. Download or save it again."
SIDE_FILES = ("-wal", "-journal")

_START = 1 << 14  # bytes by which a format is known
_HEADER_LINES = 12
_LONGEST_HEADER = 8000
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip_ng.open,
    rb"BZh\d1AY&SY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_ASCII_LINES = re.compile(rb"\n[\t\n\r -~]*\n")
_ENGLISH = b" These are the titles of the films and the books that I have seen."
_DAMAGE: tuple[Any, ...] = (EOFError, zlib.error, zlib_ng.error, lzma.LZMAError, BadZipFile, tarfile.TarError)


class DataFrame(Protocol):
    """A Polars or pandas data frame."""

    @property
    def dtypes(self) -> Any: ...


def _guess_encoding(data: bytes) -> str:
    """ASCII lines would drown the others, so one English sentence stands for them.

    That also tips a lone `Malèna` to the West. It goes where it splits no character or byte-order mark.
    """
    sample = re.sub(rb"(?=[\s,]|\Z)", _ENGLISH, _ASCII_LINES.sub(b"\n", data), count=1)
    guess = chardet.detect(sample, max_bytes=BLOCK, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"]
    return "utf-8" if guess in (None, "ascii") else str(guess)  # the rest of the file may not be ASCII


def decode(data: bytes) -> str:
    """The text of some bytes, whatever their encoding."""
    return data.decode(_guess_encoding(data), errors="replace")


@dataclass
class File:
    """Bytes that can be read more than once. Compression is undone, and the content decides the format."""

    content: Path | bytes | Callable[[], IO[bytes]]
    name: str  # what messages call it
    path: PurePath  # for an archive's member, the archive's path and then its own
    size: int  # before decompression
    _: KW_ONLY
    given_encoding: str | None = None
    chosen: bool = False  # named by the user, rather than found in a folder or an archive
    scratch: Path | None = None  # where copies of it may be made, if not among the system's temporary files
    packed_beside: dict[str, "File"] = field(default_factory=dict)  # its side files, in an archive

    @classmethod
    def of(
        cls,
        source: "Source",
        *,
        name: str | None = None,
        encoding: str | None = None,
        scratch: Path | None = None,
    ) -> "File":
        """From a path, bytes or an open file. With no `encoding`, that is guessed."""
        check_encoding(encoding)
        if isinstance(source, File):
            return replace(source, name=name or source.name, given_encoding=encoding or source.given_encoding)
        content: Any = source
        made = partial(cls, given_encoding=encoding, chosen=True, scratch=scratch)
        if isinstance(source, str | os.PathLike):
            name, path = name or os.fspath(source), Path(source).expanduser().absolute()
            if path.is_file():
                return made(path, name, path, path.stat().st_size)
            if path.is_dir():
                raise TableError(f"{name} is a folder. Name a table inside it.")
            if not path.exists():
                raise TableError(f"{name} does not exist. Check the path.")
            content = path.read_bytes()  # a pipe gives its bytes only once
        elif hasattr(source, "read"):
            name, content = name or getattr(source, "name", None), source.read()
            if isinstance(content, str):
                content, encoding = content.encode(), "utf-8"
        if not isinstance(content, bytes):
            raise TableError(f"A {type(source).__name__} is not a table. Give a path or a data frame.")
        name = str(name or "the table")
        return made(content, name, PurePath(name), len(content), given_encoding=encoding)

    def error(self, problem: str, cause: str = "") -> TableError:
        """The error for a problem that is worded to follow the file's name."""
        return TableError(f"{self.name} {problem}", cause, problem=f"it {problem}")

    @property
    def room(self) -> int:
        """The bytes to which it may expand."""
        return max(limits.HARMLESS, limits.MAX_EXPANSION * self.size)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self._open_raw() as stream:
                magic = stream.read(10)
                stream.seek(0)
                decompress = next(
                    (one for sign, one in _DECOMPRESSORS.items() if re.match(sign, magic)), None
                )
                yield _Expanding(self, decompress(stream)) if decompress else stream
        except _DAMAGE as error:
            raise self.error(DAMAGED) from error

    def _open_raw(self) -> IO[bytes]:
        if isinstance(self.content, Path):
            return self.content.open("rb")
        return io.BytesIO(self.content) if isinstance(self.content, bytes) else self.content()

    def read(self) -> bytes:
        data = io.BytesIO()
        with self.open() as stream:
            while block := stream.read(BLOCK):
                data.write(block)
                if max(self.size, data.tell()) > limits.MAX_WHOLE:
                    limit = f"{limits.MAX_WHOLE >> 30} GB"
                    raise self.error(f"is larger than {limit}, the limit for its format. Split it.")
        return data.getvalue()

    def copy_to(self, path: Path) -> Path:
        with self.open() as stream, path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        return path

    @cached_property
    def encoding(self) -> str:
        if self.given_encoding:
            return self.given_encoding
        with self.open() as stream:
            return _guess_encoding(stream.read(BLOCK))

    @contextmanager
    def text(self, errors: str = "strict") -> Iterator["Lines"]:
        """The text, with every kind of line end as a newline."""
        with self.open() as stream:
            try:
                yield Lines(self, stream, errors)
            except UnicodeError as error:
                problem = f"is not {self.encoding} text throughout. Save it again as UTF-8."
                raise self.error(problem, "encoding") from error

    def read_text(self) -> str:
        with replace(self, content=self.read(), given_encoding=self.encoding).text() as text:
            return "".join(iter(lambda: text.read(BLOCK), ""))

    def encoding_notes(self) -> list[Note]:
        """Unless it is UTF-8, a note that names the encoding, with a line that would show a wrong guess."""
        if re.match(r"(?i)utf.?8", self.encoding):
            return []
        with self.text("replace") as text:
            line = next((line for line in text.read(BLOCK).split("\n") if not line.isascii()), "")
        place = next((place for place, letter in enumerate(line) if not letter.isascii()), 0)
        example = f", as in {shown(line[max(0, place - 30) :].strip())}" if line else ""
        cause = "" if self.given_encoding else "encoding"
        return [
            Note(f"{self.path.name} was read as {self.encoding}{example}.", cause, encoding=self.encoding)
        ]

    def side_files(self) -> dict[str, "File"]:
        """Those in which a database keeps its newest rows, by the suffix that they add to its name."""
        if self.content != self.path:
            return self.packed_beside
        return {end: File.of(side) for end in SIDE_FILES if (side := Path(f"{self.path}{end}")).is_file()}

    @cached_property
    def start(self) -> bytes:
        with self.open() as stream:
            return stream.read(_START)

    @cached_property
    def head(self) -> str:
        """The start as text, without leading blanks."""
        text = (
            self.start.decode(self.given_encoding, "replace") if self.given_encoding else decode(self.start)
        )
        return re.sub(r"\r\n?", "\n", text).removeprefix("\ufeff").lstrip()

    @property
    def is_empty(self) -> bool:
        return not self.head and len(self.start) < _START

    def has_columns(self, *headings: str, among: Sequence[str] | None = None) -> bool:
        """Whether one of the first lines is a header with all of these, and no others but those `among`."""
        wanted = set(map(heading_key, headings))
        allowed = wanted.union(map(heading_key, among or ()), [""])
        return any(keys >= wanted and (among is None or keys <= allowed) for keys in self._first_keys)

    def has_keys(self, *keys: str) -> bool:
        """Whether it is JSON, with all of these keys near the start."""
        return self.head.startswith(("[", "{")) and all(re.search(rf'"{key}"\s*:', self.head) for key in keys)

    def release(self) -> None:
        """Drop what was read to recognise it, since a mail folder can hold 100,000 files."""
        for name in ("start", "head", "first_rows", "_first_keys"):
            vars(self).pop(name, None)

    @cached_property
    def first_rows(self) -> list[list[str]]:
        """The lines that may hold a header, roughly split."""
        lines = self.head.splitlines()[:_HEADER_LINES]
        return [[cell.strip('" ') for cell in re.split(r"[,;\t|]", line[:_LONGEST_HEADER])] for line in lines]

    @cached_property
    def _first_keys(self) -> list[set[str]]:
        return [set(map(heading_key, row)) for row in self.first_rows]


Source: TypeAlias = str | os.PathLike[str] | bytes | IO[bytes] | File | DataFrame


class _Expanding(io.BufferedReader):
    """Decompressed bytes, up to the limit."""

    def __init__(self, file: File, stream: Any) -> None:
        super().__init__(stream)
        self._file = file

    def read(self, size: int | None = -1) -> bytes:
        if self.tell() > self._file.room:
            raise self._file.error(limits.BOMB)
        try:
            return super().read(size)
        except OSError as error:  # as gzip and bzip2 report damage
            raise self._file.error(DAMAGED) from error

    read1 = read


class Lines(io.TextIOWrapper):
    """A file's text, which refuses a line that is past the limit."""

    def __init__(self, file: File, stream: Any, errors: str) -> None:
        # A byte-order mark is no part of the text, even where the user has named plain UTF-8.
        marked = file.start.startswith(codecs.BOM_UTF8)
        super().__init__(stream, "utf-8-sig" if marked else file.encoding, errors)
        self._file = file

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        line = super().readline(limits.MAX_RECORD + 1)
        if len(line) > limits.MAX_RECORD:
            raise self._file.error(limits.LONG_RECORD)
        return line

    def blocks(self, size: int | None = None) -> Iterator[str]:
        """Whole lines, about `size` or `BLOCK` characters at a time."""
        return iter(lambda: self.read(size or BLOCK) + self.readline(), "")


def check_encoding(name: str | None) -> None:
    try:
        " ".encode(name or "utf-8")
    except (LookupError, ValueError):
        raise TableError(f"There is no encoding named {name!r}. Name one such as utf-8 or cp1252.") from None
