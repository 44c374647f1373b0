"""Long work runs in a process of its own, so that it cannot stall a worker."""

import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence

SILENCE = 120  # seconds without a sign of life, after which a process is taken to have died
_OWN_GROUP = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)  # Windows ignores `process_group`


def launch(
    module: str,
    arguments: Sequence[str],
    on_crash: Callable[[], object],
    environment: Mapping[str, str] | None = None,
) -> None:
    """Run a module in its own process group, so that it finishes even if the server is interrupted."""
    command = [sys.executable, "-Pm", module, *arguments]
    process = subprocess.Popen(
        command, stdin=subprocess.DEVNULL, env=environment, process_group=0, creationflags=_OWN_GROUP
    )

    def watch() -> None:
        if process.wait():
            on_crash()

    threading.Thread(target=watch, daemon=True).start()
