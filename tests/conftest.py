import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("segue", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("segue")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """The folder of real data that lies beside the checkout."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the real data in ../shared")
    return SHARED


@pytest.fixture(autouse=True)
def _no_real_home(tmp_path, monkeypatch):
    monkeypatch.setenv("SEGUE_HOME", str(tmp_path / "default-home"))
    monkeypatch.delenv("SEGUE_STORE", raising=False)


@pytest.fixture
def home(tmp_path):
    from segue import Home

    return Home(tmp_path / "home")


@pytest.fixture(scope="session")
def _built_starter(tmp_path_factory):
    import segue

    segue.load(home := tmp_path_factory.mktemp("starter"))
    return home


@pytest.fixture
def starter_home(_built_starter, _no_real_home):
    """The default home, with the starter catalogue already prepared."""
    return Path(shutil.copytree(_built_starter, os.environ["SEGUE_HOME"]))


@pytest.fixture(scope="session")
def sentence_model():
    """The folder of the real default encoder. It is downloaded once, into the hub's own cache."""
    import huggingface_hub

    from segue.encoding.store import DEFAULT_MODEL

    try:
        wanted = ["onnx/model_quantized.onnx", "tokenizer.json"]
        return Path(huggingface_hub.snapshot_download(DEFAULT_MODEL, allow_patterns=wanted))
    except Exception as error:
        pytest.skip(f"needs {DEFAULT_MODEL} from the Hugging Face hub ({type(error).__name__})")


@pytest.fixture
def cli(home, capsys):
    """Run the command line in this process, on `home`."""
    from support import Outcome

    from segue.cli import main

    def run(*arguments):
        capsys.readouterr()
        try:
            main(["--home", str(home.path), *map(str, arguments)])
            code = 0
        except SystemExit as stop:
            code = stop.code or 0
        out, err = capsys.readouterr()
        return Outcome(1, out, f"{err}{code}\n") if isinstance(code, str) else Outcome(code, out, err)

    return run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    return _fail_skip_in_ci(report)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    report = yield
    return _fail_skip_in_ci(report)


def _fail_skip_in_ci(report):
    if report.skipped and os.environ.get("SEGUE_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"CI may not skip: {report.longrepr}"
    return report
