"""What one whole `segue` process costs. Needs Linux or macOS."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # at the peak, with mapped files. It is never less than the calling process's own


def run(home: Path, *arguments: object) -> Cost:
    start = time.perf_counter()
    command = [sys.executable, "-m", "segue", "--home", str(home), *map(str, arguments)]
    with tempfile.TemporaryFile("w+") as errors:
        _, status, usage = os.wait4(
            subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=errors).pid, 0
        )
        if status:
            errors.seek(0)
            sys.exit(f"segue {arguments[0]} failed:\n{errors.read()}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak / 1e6)
