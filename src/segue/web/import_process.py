"""The process behind one import: `python -m segue.web.import_process HOME PERSON JOB_FOLDER`."""

import re
import shutil
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path

from segue.errors import SegueError
from segue.log import Log, LogReport, ProfileChoiceError
from segue.recommender.builds import load_quietly
from segue.storage import Home
from segue.web.processes import reporting
from segue.web.remedies import worded
from segue.web.uploads import Job


def run(home: Home, person: str, folder: Path) -> None:
    job = Job.read(folder)
    reading = reporting(partial(_read, home, person, folder / "files", job), partial(job.write, folder))
    shutil.rmtree(folder / "files")
    word = partial(_as_uploaded, folder / "files")
    try:
        job.state, job.report = "done", reading.result().to_json(word)
    except (SegueError, OSError) as error:
        job.state, job.detail, job.cause = "failed", word(error), getattr(error, "cause", "")
        job.choices = error.choices if isinstance(error, ProfileChoiceError) else []
    job.write(folder)


def _read(home: Home, person: str, files: Path, job: Job) -> LogReport:
    def progress(file: str, records: int) -> None:
        job.file, job.records = Path(file).name, records

    catalogue = load_quietly(home).catalogue
    paths = sorted(files.glob("*/*"))
    return Log(home, person=person).add(
        paths, catalogue, options=job.options, replaces=job.replaces, uploaded=True, progress=progress
    )


def _as_uploaded(files: Path, message: object) -> str:
    """A message or path in the page's words, with files named as uploaded, not by their place here."""
    place = rf"{re.escape(str(files))}[/\\]\d+([/\\])?"
    return re.sub(place, lambda found: "" if found[1] else "upload", worded(message))


if __name__ == "__main__":
    with suppress(FileNotFoundError):  # forgetting erases jobs, even one that is under way
        _, home, person, folder = sys.argv
        run(Home(home), person, Path(folder).resolve())
