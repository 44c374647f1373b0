"""The files in a folder or an archive, and the sheets in a workbook."""

import csv
import io
import shutil
import tarfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZIP_LZMA, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from segue.storage.tables import limits
from segue.storage.tables.columns import TableError
from segue.storage.tables.files import DAMAGED, SIDE_FILES, File

_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_LOCKED = 0x61  # the flags of a zip entry that is encrypted or patched
_METHODS = (ZIP_STORED, ZIP_DEFLATED, ZIP_BZIP2, ZIP_LZMA)


class _Entry(NamedTuple):
    name: str
    size: int
    open: Callable[[], Any]


def is_junk(path: PurePath) -> bool:
    """What macOS and Office add to folders, and the side files that are read with their database."""
    return path.name.startswith(("._", ".DS_Store", "~$")) or path.name.endswith((*SIDE_FILES, "-shm"))


def files_under(path: Path) -> list[Path]:
    """A file itself, or all those in a folder."""
    if path.is_dir():
        return sorted(found for found in path.rglob("*") if found.is_file() and not is_junk(found))
    if not path.is_file():
        raise TableError(f"{path} {'is not a file' if path.exists() else 'does not exist'}. Check the path.")
    return [path]


def is_archive(file: File) -> bool:
    """Whether it is a zip, a tar file or a workbook."""
    return _is_zip(file) or _is_tar(file) or file.start.startswith(_OLD_WORKBOOK)


def holds_files(path: Path) -> bool:
    """Whether it is a folder, a zip or a tar file."""
    return path.is_dir() or (path.is_file() and is_archive(file := File.of(path)) and not _is_workbook(file))


def files_in(path: Path, scratch: Path) -> list[File]:
    """The files of a data set, in a folder or an archive. Their paths start with `path`.

    Hidden ones are left out, such as the `_SUCCESS` and `.crc` files that Spark puts beside its tables.
    """
    if path.is_dir():
        files = [replace(File.of(found), path=found) for found in files_under(path)]
    else:
        with unpacked(replace(File.of(path), path=path), scratch) as members:
            files = members
    names = (file.path.relative_to(path).parts for file in files)
    hidden = (any(part.startswith((".", "_")) and part != ".." for part in name) for name in names)
    return [file for file, is_hidden in zip(files, hidden, strict=True) if not is_hidden]


@contextmanager
def unpacked(file: File, scratch: Path | None = None) -> Iterator[list[File]]:
    """An archive's files, or a workbook's sheets as tab-separated text. Any other file stands for itself.

    A zip is read in place, until the block ends. Given a `scratch` folder, its files are copied there
    and outlive the block. A tar file can only be read in order, so its files are always copied.
    """
    with ExitStack() as stack:
        if _is_workbook(file):
            yield _sheets(file)
        elif _is_zip(file):
            yield _members(file, _zip_entries(file, stack.enter_context(file.open())), scratch)
        elif _is_tar(file):
            scratch = scratch or Path(
                stack.enter_context(TemporaryDirectory(prefix="segue-", dir=file.scratch))
            )
            yield _members(file, _tar_entries(stack.enter_context(file.open())), scratch)
        else:
            yield [file]


def _is_zip(file: File) -> bool:
    return file.start.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def _is_tar(file: File) -> bool:
    return file.start.startswith((b"ustar\0", b"ustar  \0"), 257)


def _is_workbook(file: File) -> bool:
    if not _is_zip(file):
        return file.start.startswith(_OLD_WORKBOOK)
    with file.open() as stream:
        return any(entry.name in _WORKBOOK_PARTS for entry in _zip_entries(file, stream))


def _zip_entries(file: File, stream: IO[bytes]) -> list[_Entry]:
    """None can yield more bytes than it declares."""
    try:
        archive = ZipFile(stream)
    except (ValueError, NotImplementedError) as error:
        raise file.error(DAMAGED) from error
    if any(one.flag_bits & _LOCKED or one.compress_type not in _METHODS for one in archive.infolist()):
        raise file.error("has a password, or an unusual compression. Unpack it first.")
    files = (entry for entry in archive.infolist() if not entry.is_dir())
    entries = (
        _Entry(entry.filename, entry.file_size, partial(_open_entry, archive, entry)) for entry in files
    )
    return list(_within_limits(file, entries))


def _open_entry(archive: ZipFile, entry: ZipInfo) -> IO[bytes]:
    try:
        return archive.open(entry)
    except ValueError as error:  # its offset or its name is damaged
        raise BadZipFile from error


def _tar_entries(stream: IO[bytes]) -> Iterator[_Entry]:
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for entry in archive:
            if entry.isfile():
                yield _Entry(entry.name, entry.size, partial(archive.extractfile, entry))


def _within_limits(file: File, entries: Iterable[_Entry]) -> Iterator[_Entry]:
    room = file.room
    for number, entry in enumerate(entries):
        room -= entry.size
        if room < 0:
            raise file.error(limits.BOMB)
        if number == limits.MAX_MEMBERS:
            raise file.error(f"holds more than the limit of {number:,} files. Unpack it first.")
        yield entry


def _members(archive: File, entries: Iterable[_Entry], scratch: Path | None) -> list[File]:
    """Copies are named by number, so no name in an archive decides where anything is written."""
    members: list[File] = []
    for number, entry in enumerate(_within_limits(archive, entries)):
        inner = entry.name.replace("\\", "/").lstrip("/").replace(":/", "/")
        member = File(entry.open, f"{archive.name}/{inner}", archive.path / inner, entry.size)
        member.given_encoding, member.scratch = archive.given_encoding, archive.scratch
        if scratch:
            scratch.mkdir(exist_ok=True)
            member.content = scratch.absolute() / str(number)
            with entry.open() as stream, member.content.open("wb") as copy:
                shutil.copyfileobj(stream, copy)
        members.append(member)
    by_path = {str(member.path): member for member in members}
    for member in members:
        member.packed_beside = {
            end: side for end in SIDE_FILES if (side := by_path.get(f"{member.path}{end}"))
        }
    return sorted((member for member in members if not is_junk(member.path)), key=lambda one: one.path)


def _sheets(file: File) -> list[File]:
    """The visible sheets that hold anything. A lone one takes the workbook's name."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.read()))
        names = [
            sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible
        ]
        texts = {
            name: _text(file, workbook.get_sheet_by_name(name, load_merged_cells=False)) for name in names
        }
    except CalamineError as error:
        raise file.error(f"cannot be read as a workbook ({error}). Save the table as CSV.") from error
    filled = {name: text for name, text in texts.items() if text.strip()} or {"": b""}
    sheets = []
    for name, text in filled.items():
        sheet = replace(file, content=text, size=len(text), given_encoding="utf-8")
        if len(filled) > 1:
            sheet.name, sheet.path = f"{file.name}/{name}", file.path / name
        sheets.append(sheet)
    return sheets


def _text(file: File, sheet: Any) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text, "excel-tab")
    for row in sheet.iter_rows() if sheet.height else ():
        writer.writerow(repr(cell).removesuffix(".0") if isinstance(cell, float) else cell for cell in row)
        if text.tell() > file.room:  # a workbook stores a repeated text once
            raise file.error(limits.BOMB)
    return text.getvalue().encode()
