"""Running the examples on a page of Markdown, as a reader would."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

_EXAMPLE = re.compile(r"(<!-- not run: .+ -->\n)?^```(sh|python)\n((?s:.*?))^```", re.MULTILINE)


def examples(page, *, run=True):
    """The language and code of each example that is meant to run or, without `run`, that is not."""
    found = _EXAMPLE.findall(page.read_text("utf-8"))
    return [(language, code) for skipped, language, code in found if run != bool(skipped)]


def run_examples(page, folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        patch.chdir(folder)
        names = {"__name__": "__main__"}
        for language, code in examples(page):
            if language == "python":
                exec(code, names)
            else:
                run = subprocess.run(
                    ["bash", "-ec", code], capture_output=True, text=True, stdin=subprocess.DEVNULL
                )
                assert run.returncode == 0, f"{code}\n{run.stderr}"
