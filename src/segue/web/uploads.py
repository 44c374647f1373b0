"""Imports of uploaded exports. Each runs in a process of its own, so that it cannot stall a worker.

A job is a folder, `HOME/uploads/PERSON/ID`, and its state is a file there, which any worker can read.
"""

import re
import secrets
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import IO, Any, Literal

from fastapi import HTTPException
from pydantic import BaseModel, ConfigDict, ValidationError

from segue.log import Options
from segue.log.store import Database
from segue.log.store.database import UPLOADS
from segue.storage import Home
from segue.storage.atomic import atomic_write, read_bytes
from segue.web.processes import HEARTBEAT_TIMEOUT, launch

KEPT = 20  # finished jobs whose reports can be read
STOPPED = "The import stopped before it finished. Try again. The server's terminal may say why."
_ABANDONED = 3600  # seconds after which files that were never followed by a job are deleted
_DEPTH = 8  # of the folders kept in a file's path


class Job(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    id: str
    state: Literal["running", "done", "failed"] = "running"
    files: list[str]
    options: Options = Options()
    replaces: int | None = None
    file: str = ""
    """The one being read."""
    records: int = 0
    """Read so far."""
    report: dict[str, Any] | None = None
    """As `segue log add --json` gives it."""
    detail: str = ""
    """Why it failed."""
    cause: str = ""
    """The same, for programs."""
    choices: list[str] = []
    """If it failed because several people share the export: send it again with one as `profiles`."""

    @classmethod
    def read(cls, folder: Path) -> "Job":
        return cls.model_validate_json(read_bytes(folder / "job.json"))

    def write(self, folder: Path) -> None:
        with atomic_write(folder / "job.json", private=True, durable=self.state != "running") as draft:
            draft.write_bytes(self.model_dump_json().encode())


class Uploads:
    """One person's uploads, each with its import."""

    def __init__(self, home: Home, person: str) -> None:
        self._home = home
        self._person = person
        self._folder = home.path / UPLOADS / person

    def start(
        self, uploads: Sequence[tuple[str, IO[bytes]]], options: Options, replaces: int | None = None
    ) -> Job:
        if any(job.state == "running" for job in self.recent()):
            raise HTTPException(409, "Another import of yours is running. Send these files when it is done.")
        names = [safe_path(name) for name, _ in uploads]
        job = Job(
            id=f"{time.time_ns():x}{secrets.token_hex(4)}", files=names, options=options, replaces=replaces
        )
        folder = self._home.folder(UPLOADS) / self._person / job.id
        try:
            for name, (_, content) in zip(names, uploads, strict=True):
                _save(folder / "files", name, content)
            job.write(folder)
            arguments = (str(self._home.path), self._person, str(folder))
            launch("segue.web.import_process", arguments, partial(_note_crash, folder))
        except OSError:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        return job

    def recent(self) -> list[Job]:
        jobs: list[Job] = []
        for folder in sorted(self._folder.glob("*/"), reverse=True):
            with suppress(FileNotFoundError, ValidationError):  # another request is making or erasing it
                age = time.time() - folder.stat().st_mtime  # every write of the state renews it
                if len(jobs) == KEPT or (age > _ABANDONED and not (folder / "job.json").exists()):
                    self._delete(folder)
                else:
                    jobs.append(_finish(folder) if age > HEARTBEAT_TIMEOUT else Job.read(folder))
        return jobs

    def _delete(self, folder: Path) -> None:
        if folder in Database(self._home, self._person).job_folders():
            shutil.rmtree(folder, ignore_errors=True)


def safe_path(name: str) -> str:
    """A path that cannot leave its folder. Some readers go by it, so it changes as little as it can.

    Only a relative path says what lay in a dropped folder. Of any other, the file's name is kept.
    """
    parts = re.split(r"[/\\]", name)
    is_relative = all(part.strip(". ") and ":" not in part for part in parts[:-1])
    return "/".join(map(_safe_name, parts[-_DEPTH:] if is_relative else parts[-1:]))


def _safe_name(name: str) -> str:
    name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", name)
    return name.encode(errors="replace")[-200:].decode(errors="ignore").rstrip(". ").lstrip() or "export"


def _save(root: Path, name: str, content: IO[bytes]) -> None:
    """Files lie together, as a database and its journal must, unless two have one name."""
    for path in (root / str(number) / name for number in count()):
        with suppress(FileExistsError, NotADirectoryError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                shutil.copyfileobj(content, file, 1 << 20)
            return


def _note_crash(folder: Path) -> None:
    with suppress(FileNotFoundError):  # forgetting erases jobs
        _finish(folder)


def _finish(folder: Path) -> Job:
    """The state of a job whose process is gone."""
    job = Job.read(folder)
    if job.state == "running":
        shutil.rmtree(folder / "files", ignore_errors=True)
        job.state, job.detail = "failed", STOPPED
        job.write(folder)
    return job
