"""Imports of uploaded exports. Each runs in a process of its own, so that it cannot stall a worker.

A job is a folder, `HOME/uploads/PERSON/ID`, and its state is a file there, which any worker can read.
"""

import re
import secrets
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import IO, Any, Literal

from fastapi import HTTPException
from pydantic import BaseModel, ConfigDict

from segue.log import Options
from segue.storage import Home
from segue.storage.atomic import atomic_write, read_bytes

KEPT = 3600  # seconds for which a finished job's report can be read
SILENCE = 120  # seconds without a sign of life, after which a job is taken to have died
STOPPED = "The import stopped before it finished. Try again. The server's terminal may say why."
_OWN_GROUP = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)  # Windows ignores `process_group`


class Job(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    id: str
    state: Literal["running", "done", "failed"] = "running"
    files: list[str]
    options: Options = Options()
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
        with atomic_write(folder / "job.json", private=True, durable=False) as draft:
            draft.write_bytes(self.model_dump_json().encode())


class Imports:
    """One person's imports."""

    def __init__(self, home: Home, person: str) -> None:
        self._home = home
        self._person = person
        self._folder = home.path / "uploads" / person

    def start(self, uploads: Sequence[tuple[str, IO[bytes]]], options: Options) -> Job:
        if any(job.state == "running" for job in self.recent()):
            raise HTTPException(409, "Another import of yours is running. Send these files when it is done.")
        names = [_base_name(name) for name, _ in uploads]
        job = Job(id=f"{time.time_ns():x}{secrets.token_hex(4)}", files=names, options=options)
        folder = self._home.folder("uploads") / self._person / job.id
        try:
            for name, (_, content) in zip(names, uploads, strict=True):
                _save(folder / "files", name, content)
            job.write(folder)
            arguments = (str(self._home.path), self._person, str(folder))
            command = [sys.executable, "-Pm", "segue.web.importer", *arguments]
            # In its own group, it finishes and deletes the upload even if the server is interrupted.
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, process_group=0, creationflags=_OWN_GROUP
            )
        except OSError:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        threading.Thread(target=_watch, args=(process, folder), daemon=True).start()
        return job

    def recent(self) -> list[Job]:
        jobs = []
        for folder in sorted(self._folder.glob("*/"), reverse=True):
            try:
                age = time.time() - folder.stat().st_mtime  # every write of the state renews it
                if age > KEPT:
                    shutil.rmtree(folder, ignore_errors=True)
                else:
                    jobs.append(_finish(folder) if age > SILENCE else Job.read(folder))
            except FileNotFoundError:  # another request is making it, or has just cleared it
                continue
        return jobs

    def clear(self) -> None:
        """Delete the reports, which quote the log."""
        for job in self.recent():
            if job.state != "running":
                shutil.rmtree(self._folder / job.id, ignore_errors=True)


def _base_name(name: str) -> str:
    """A name that cannot leave its folder. Some readers go by it, so it changes as little as it can."""
    name = re.sub(r'[\x00-\x1f<>:"|?*]', "_", re.split(r"[/\\]", name)[-1])
    return name.encode(errors="replace")[-200:].decode(errors="ignore").strip(". ") or "export"


def _save(root: Path, name: str, content: IO[bytes]) -> None:
    """Files lie together, as a database and its journal must, unless two have one name."""
    path = next(path for n in count() if not (path := root / str(n) / name).exists())
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        shutil.copyfileobj(content, file, 1 << 20)


def _watch(process: subprocess.Popen[bytes], folder: Path) -> None:
    if process.wait():
        _finish(folder)


def _finish(folder: Path) -> Job:
    """The state of a job whose process is gone."""
    job = Job.read(folder)
    if job.state == "running":
        shutil.rmtree(folder / "files", ignore_errors=True)
        job.state, job.detail = "failed", STOPPED
        job.write(folder)
    return job
