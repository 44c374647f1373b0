"""Reports as one HTML page that needs no other file, no script and no network."""

import os
from collections.abc import Iterable
from pathlib import Path

from segue.errors import SegueError, require
from segue.evaluation.report import Evaluation
from segue.storage.atomic import atomic_write


def check_page(path: str | os.PathLike[str]) -> None:
    """Refuse now, rather than after the work is done, a page that could not be written."""
    for module in ("matplotlib", "jinja2"):
        require(module, extra="plots")
    if Path(path).is_dir() or not Path(path).parent.is_dir():
        raise SegueError(f"Cannot write {path}. Name a file in a folder that exists.", "unwritable")


def write_page(path: str | os.PathLike[str], reports: Iterable[Evaluation]) -> None:
    check_page(path)
    from jinja2 import Template

    from segue.evaluation.report.drawing import images

    template = Template(Path(__file__).with_suffix(".html").read_text("utf-8"), autoescape=True)
    with atomic_write(Path(path)) as draft:
        draft.write_text(template.render(reports=list(reports), images=images), "utf-8")
