"""A program that follows a release's docs keeps working. `write.sh` collects their examples."""

import re
import shutil
from pathlib import Path

import pytest
from examples import examples, run_examples

PAGES = sorted(Path(__file__).parent.glob("*/examples/*.md"))


def named(page):
    return f"{page.parents[1].name}/{page.name}"


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=named)
@pytest.mark.usefixtures("starter_home")
def test_its_examples_run(page, tmp_path):
    run_examples(page, tmp_path)


def test_the_examples_that_need_a_network_find_their_imports():
    code = "".join(code for page in PAGES for _, code in examples(page, run=False))
    names = {}
    exec("\n".join(re.findall(r"^from segue.*", code, re.MULTILINE)), names)
    assert {"Client", "Wikipedia", "set_up"} <= names.keys()
