"""A library that is only there because a test tool needs it would be missing for users."""

import ast
import re
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
PROVIDERS = {
    "dateutil": "python-dateutil",
    "distributed": "dask",
    "pydantic_core": "pydantic",
    "stdnum": "python-stdnum",
}


def test_every_library_that_the_source_imports_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [
        lines
        for name, lines in project["optional-dependencies"].items()
        if name not in ("test", "ci", "bench")
    ]
    declared = {
        re.match(r"[\w-]+", line)[0] for lines in (project["dependencies"], *extras) for line in lines
    }
    nodes = [n for path in (ROOT / "src").rglob("*.py") for n in ast.walk(ast.parse(path.read_bytes()))]
    names = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    names |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    libraries = {name.partition(".")[0] for name in names} - sys.stdlib_module_names - {"segue"}
    libraries -= {"pytest", "pandas"}  # whoever runs `segue.testing` or calls `to_pandas` has that one
    assert {PROVIDERS.get(name, name.replace("_", "-")) for name in libraries} - declared == set()
