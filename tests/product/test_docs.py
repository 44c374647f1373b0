"""The docs' examples run, their links lead somewhere, and they name every command."""

import re
import shutil
from pathlib import Path

import pytest
import typer
from examples import examples, run_examples

import segue
from segue.cli.app import app

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
@pytest.mark.usefixtures("starter_home")
def test_the_examples_run_in_order(page, tmp_path):
    run_examples(page, tmp_path)


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.+)", path.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


def test_the_pages_that_the_code_names_exist():
    modules = [*(ROOT / "src").rglob("*.py"), *(ROOT / "benchmarks").glob("*.py")]
    named = {name for module in modules for name in re.findall(r"docs/\w+\.md", module.read_text("utf-8"))}
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_readme_lists_every_page_and_the_docs_every_command():
    readme, text = PAGES[0].read_text("utf-8"), "".join(page.read_text("utf-8") for page in PAGES)
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
    root = typer.main.get_command(app)
    for name in root.list_commands(None):
        assert f"segue {name}" in text
        assert root.get_command(None, name).help
        for inner in getattr(root.get_command(None, name), "commands", ()):
            assert f"{name} {inner}" in text or f"`{inner}" in text


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^python3 .*pytest.*", PAGES[0].read_text("utf-8"), re.MULTILINE)
    assert command in (ROOT / ".ci" / "run").read_text()


def test_the_architecture_page_names_every_package():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    names = {path.stem for path in Path(segue.__file__).parent.iterdir() if path.name[0] != "_"} - {"py"}
    assert [name for name in names if f"`{name}`" not in page] == []
