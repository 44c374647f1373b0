"""The routes by which a home's owner runs setup. Its state is a file, which any worker can read."""

import os
import time
from typing import Literal

from fastapi import APIRouter
from filelock import FileLock
from pydantic import BaseModel, ConfigDict, ValidationError

from segue.errors import SegueError
from segue.storage import Home
from segue.storage.atomic import atomic_write, read_bytes
from segue.web import processes
from segue.web.bodies import Body, Text
from segue.web.service import OwnerCaller

router = APIRouter(tags=["Setup"])

CRASHED = "Setup ended before it finished. Start it again: it carries on where it stopped."
_FOLDER = "downloads"
_STOPPING = 10  # seconds for which a request to stop waits to see it done


class Start(Body):
    contact: Text
    """Your email or web address. It goes with each request, as Wikimedia requires, and is not stored."""
    commercial: bool | None = None
    """Leave out the rating sets that forbid commercial use. By default, as last time."""


class SetupStep(BaseModel):
    label: str
    share: float | None


class Run(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)

    state: Literal["idle", "running", "done", "failed", "stopped"] = "idle"
    commercial: bool | None = None
    stages_built: int = 0
    """After each, the server answers better."""
    steps: list[SetupStep] = []
    seconds_left: float | None = None
    detail: str = ""
    """Why it failed."""
    failures: list[str] = []
    """The sources that it finished without, each with the reason."""


class Terms(BaseModel):
    """Of one download. `commercial` is whether they allow such use."""

    name: str
    credit: str
    terms: str
    megabytes: int
    commercial: bool


class SetupState(Run):
    stages: int
    downloads: list[Terms]


class Setups:
    """The latest run that the server started."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._path = home.path / _FOLDER / "run.json"
        self._stop = self._path.with_name("run.stop")

    def read(self) -> Run:
        try:
            is_silent = time.time() - self._path.stat().st_mtime > processes.HEARTBEAT_TIMEOUT
            run = Run.model_validate_json(read_bytes(self._path))
        except (FileNotFoundError, ValidationError):
            return Run()
        return _crashed(run) if is_silent else run

    def write(self, run: Run) -> None:
        with atomic_write(self._path, private=True, durable=False) as draft:
            draft.write_text(run.model_dump_json(), encoding="utf-8")

    def start(self, start: Start) -> None:
        with FileLock(self._home.folder(_FOLDER) / "run.lock"):
            if self.read().state == "running":
                raise SegueError("Setup is running in this home already.", "setup-running")
            self._stop.unlink(missing_ok=True)
            self.write(Run(state="running", commercial=start.commercial))
            environment = os.environ | {"SEGUE_CONTACT": start.contact}  # a command line is public
            try:
                processes.launch(
                    "segue.web.setup_process", [str(self._home.path)], self._note_crash, environment
                )
            except OSError:
                self._note_crash()
                raise

    def stop(self) -> None:
        """It is asked, not signalled, since any worker may be told and a process's id may be reused."""
        deadline = time.monotonic() + _STOPPING
        if self.read().state == "running":
            self._stop.touch()
        while self.read().state == "running" and time.monotonic() < deadline:
            time.sleep(0.05)

    def is_told_to_stop(self) -> bool:
        return self._stop.exists()

    def _note_crash(self) -> None:
        self.write(_crashed(self.read()))


def _crashed(run: Run) -> Run:
    if run.state != "running":
        return run
    return Run(state="failed", commercial=run.commercial, stages_built=run.stages_built, detail=CRASHED)


@router.get("/setup")
def setup_state(visit: OwnerCaller) -> SetupState:
    """What setup would download and on what terms, and how its latest run stands. It uses no network."""
    from segue.setup.steps import STAGES
    from segue.web.setup_process import planned

    run = Setups(visit.home).read()
    downloads = planned(visit.home, run.commercial).downloads
    return SetupState(**vars(run), stages=STAGES, downloads=[Terms(**vars(each)) for each in downloads])


@router.post("/setup", status_code=202)
def start_setup(start: Start, visit: OwnerCaller) -> SetupState:
    """Start setup, or carry on where it stopped. It goes on even if the server does not."""
    from segue.vocabulary.http import Client, identifies
    from segue.web.setup_process import planned

    if not (start.contact.isprintable() and identifies(start.contact)):
        raise SegueError("Wikimedia needs your own email or web address as a contact.", "no-contact")
    with Client(contact=start.contact):  # so that what it or the plan refuses is refused now
        planned(visit.home, start.commercial)
    Setups(visit.home).start(start)
    return setup_state(visit)


@router.delete("/setup")
def stop_setup(visit: OwnerCaller) -> SetupState:
    """Stop setup. The stages that are built stay in use, and the downloads are kept."""
    Setups(visit.home).stop()
    return setup_state(visit)
