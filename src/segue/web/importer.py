"""The process behind one import: `python -m segue.web.importer HOME PERSON JOB_FOLDER`."""

import json
import os
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

from segue.errors import SegueError
from segue.log import Log, ProfileChoiceError
from segue.log.remedies import for_page
from segue.recommender.builds import load_quietly
from segue.storage import Home
from segue.web.imports import Job
from segue.web.remedies import worded

_REPORT_EVERY = 0.25  # seconds


def run(home: Home, person: str, folder: Path) -> None:
    job = Job.read(folder)
    with ThreadPoolExecutor(1) as pool:
        reading = pool.submit(_read, home, person, folder / "files", job)
        while wait([reading], _REPORT_EVERY).not_done:
            with suppress(PermissionError):  # on Windows, readers can keep this report out. The next will do.
                job.write(folder)
    shutil.rmtree(folder / "files")
    try:
        job.state, job.report = "done", _as_uploaded(reading.result(), folder)
    except (SegueError, OSError) as error:
        job.state, job.detail = "failed", _as_uploaded(worded(error), folder)
        job.cause = error.cause if isinstance(error, SegueError) else ""
        job.choices = error.choices if isinstance(error, ProfileChoiceError) else []
    job.write(folder)


def _read(home: Home, person: str, files: Path, job: Job) -> object:
    def progress(file: str, records: int) -> None:
        job.file, job.records = Path(file).name, records

    catalogue = load_quietly(home).catalogue
    paths = sorted(files.glob("*/*"))
    return Log(home, person=person).add(paths, catalogue, options=job.options, progress=progress).to_json()


def _as_uploaded(value: object, folder: Path) -> Any:
    """The value, in the page's words, with files named as uploaded and not by their place on the server."""
    files = re.escape(json.dumps(str(folder / "files"))[1:-1])
    text = for_page(json.dumps(value))
    return json.loads(re.sub(rf"{files}[/\\]+\d+(/|\\\\)?", lambda at: "" if at[1] else "upload", text))


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(5)  # recommendations come first
    run(Home(sys.argv[1]), sys.argv[2], Path(sys.argv[3]).resolve())
