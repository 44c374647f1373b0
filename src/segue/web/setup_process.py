"""The process behind a setup that the server started: `python -m segue.web.setup_process HOME`."""

import os
import sys
from functools import partial

from segue.encoding.store import DEFAULT_MODEL
from segue.errors import SegueError
from segue.setup import SetupPlan, SetupProgress, SetupReport, plan_setup, run_setup
from segue.storage import Home
from segue.vocabulary.http import Client
from segue.web.processes import reporting
from segue.web.remedies import worded
from segue.web.setups import Run, Setups, SetupStep


def planned(home: Home, commercial: bool | None) -> SetupPlan:
    """As `segue setup` with no options, in the server's environment."""
    encoder = os.environ.get("SEGUE_ENCODER") or DEFAULT_MODEL
    return plan_setup(home, commercial=commercial, encoder=None if encoder == "none" else encoder)


def follow(home: Home) -> None:
    """Run setup until it ends or is told to stop, and write how it went."""
    setups = Setups(home)
    run = setups.read()
    working = reporting(partial(_set_up, home, run), partial(setups.write, run), setups.is_told_to_stop)
    ended = Run(state="stopped", commercial=run.commercial, stages_built=run.stages_built)
    try:
        if working.done():
            failures = working.result().failures
            ended.state, ended.failures = "done", [f"{name}: {worded(e)}" for name, e in failures.items()]
    except (SegueError, OSError) as error:
        ended.state, ended.detail = "failed", worded(error)
    setups.write(ended)


def _set_up(home: Home, run: Run) -> SetupReport:
    def note(progress: SetupProgress) -> None:
        run.stages_built, run.seconds_left = progress.stages_built, progress.seconds_left
        run.steps = [SetupStep(label=label, share=share) for label, share in progress.steps.items()]

    with Client() as client:
        return run_setup(planned(home, run.commercial), client, note)


if __name__ == "__main__":
    follow(Home(sys.argv[1]))
    os._exit(0)  # a build may take minutes to heed a stop, and setup is made to be cut off anywhere
