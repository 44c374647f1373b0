"""The routes that bring exports into the caller's log, list and undo imports, and forget."""

import pathlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from io import BytesIO
from typing import TYPE_CHECKING, Annotated, Any
from zipfile import ZipFile

from fastapi import APIRouter, File, HTTPException, Path, UploadFile
from pydantic import BaseModel, Field, Json

from segue.log import Erasure, ImportSummary, Options
from segue.log.forgetting import Confirm
from segue.web.bodies import Body, Few, Text
from segue.web.remedies import worded
from segue.web.service import Caller
from segue.web.uploads import Job, Uploads, safe_path

if TYPE_CHECKING:
    from segue.storage import tables

router = APIRouter(prefix="/log", tags=["The log"])

_LARGEST_ID = 2**53
_PREVIEWED = 32 << 20  # bytes


class Exports(Body):
    """Each field but `files` is an option of `segue log add`."""

    files: list[UploadFile]
    """Exports, under the names that they came with. The name of a file in a folder is its relative path."""
    profiles: tuple[Text, ...] = ()
    """Whose rows, in a shared account's export."""
    addresses: tuple[Text, ...] = ()
    """The caller's own, for mail."""
    kind: Text = ""
    """What a list or an own sheet holds."""
    columns: Json[dict[Text, Text]] | None = None
    """A JSON object: an own sheet's heading for `title`, `rating` and so on."""
    scale: float | None = None
    """The top rating in an own sheet."""
    force: bool = False
    """Add a list or an own sheet even if little of it is known."""
    day_first: bool | None = None
    """How to read 01/02/24, if in doubt."""
    encoding: Text | None = None
    """Of the text, if the guess is wrong."""
    since: Text | None = None
    until: Text | None = None

    def options(self) -> Options:
        return Options(**self.model_dump(exclude={"files", "replaces"}, exclude_none=True))


class NewImport(Exports):
    replaces: int | None = Field(None, ge=1, le=_LARGEST_ID)
    """The `id` of an import whose place these files take. The same file takes its own without being told."""


class Forgetting(Body):
    """Only the events that fit all the fields given are erased."""

    source: Few = Field([])
    article: Few = Field([])
    since: Text | None = None
    until: Text | None = None
    everything: bool = False
    dry_run: bool = False
    """Say what would be erased, and erase nothing."""


class Previews(BaseModel):
    previews: list[dict[str, Any]]


class ImportHistory(BaseModel):
    imports: list[ImportSummary]


@router.post("/imports", status_code=202)
def start_import(upload: Annotated[NewImport, File()], visit: Caller) -> Job:
    """Start reading exports into the log, in another process. Follow it at `/log/imports/{job}`."""
    files = [(file.filename or "", file.file) for file in upload.files]
    return Uploads(visit.home, visit.person).start(files, upload.options(), upload.replaces)


@router.post("/imports/preview")
def preview_import(upload: Annotated[Exports, File()], visit: Caller) -> Previews:
    """How some files would be read, and which options they need. Nothing is stored."""
    from segue.log.previewing import preview  # which loads Polars

    visit.log()  # only a person may
    if sum(file.size or 0 for file in upload.files) > _PREVIEWED:
        raise HTTPException(
            413, f"Only {_PREVIEWED >> 20} MiB can be previewed. Import larger files as they are."
        )
    with visit.home.scratch() as scratch:
        catalogue, options = visit.recommender.catalogue, upload.options()
        files = _with_folders_zipped(upload.files, scratch)
        found = (one for file in files for one in preview(file, catalogue, options))
        return Previews(previews=[one.to_json(worded) for one in found])


def _with_folders_zipped(uploads: list[UploadFile], scratch: pathlib.Path) -> Iterator["tables.File"]:
    """A folder's files only make sense together, as those of its zip do. An archive in it stands alone."""
    from segue.storage import tables
    from segue.storage.tables.archives import is_archive

    folders: defaultdict[str, BytesIO] = defaultdict(BytesIO)
    for upload in uploads:
        name, content = safe_path(upload.filename or ""), upload.file.read()
        folder, _, within = name.partition("/")
        file = tables.File.of(content, name=name, scratch=scratch)
        if within and not is_archive(file):
            with ZipFile(folders[folder], "a") as archive:
                archive.writestr(within, content)
        else:
            yield file
    for folder, zipped in folders.items():
        yield tables.File.of(zipped.getvalue(), name=folder, scratch=scratch)


@router.get("/imports")
def recent_imports(visit: Caller) -> list[Job]:
    """The caller's latest uploads, newest first."""
    return Uploads(visit.home, visit.person).recent()


@router.get("/imports/{job}")
def import_progress(job: str, visit: Caller) -> Job:
    """An upload's progress and, once it is done, its report."""
    for found in recent_imports(visit):
        if found.id == job:
            return found
    raise HTTPException(404, "You have no such upload. Forgetting or undoing anything erases the reports.")


@router.get("/history")
def list_imports(visit: Caller) -> ImportHistory:
    """Every import that the log holds something of, newest first."""
    return ImportHistory(imports=visit.log().imports())


@router.delete("/history/{id}")
def undo_import(
    id: Annotated[int, Path(ge=1, le=_LARGEST_ID)], visit: Caller, dry_run: bool = False
) -> Erasure:
    """Take back one import, whatever came after it."""
    catalogue = visit.recommender.catalogue
    return _erased(lambda confirm: visit.log().undo_import(id, catalogue, confirm=confirm), dry_run)


@router.post("/forget")
def forget(what: Forgetting, visit: Caller) -> Erasure:
    """Erase events for good, from the log, its copies and the reports of uploads."""
    catalogue, filters = visit.recommender.catalogue, what.model_dump(exclude={"dry_run"})
    return _erased(lambda confirm: visit.log().forget(catalogue, **filters, confirm=confirm), what.dry_run)


def _erased(erase: Callable[[Confirm], int], dry_run: bool) -> Erasure:
    told: list[Erasure] = []

    def confirm(erasure: Erasure) -> bool:
        told.append(erasure)
        return not dry_run

    erase(confirm)
    return told.pop()
