import subprocess
import sys

import segue


def test_every_name_that_segue_exports_is_there():
    exported = {name: getattr(segue, name) for name in segue.__all__}
    wanted = {"load", "build", "evaluate", "Request", "Log", "Strategy", "Model", "Format", "Event", "errors"}
    assert wanted | {"__version__"} <= exported.keys()


def test_importing_segue_loads_none_of_them():
    code = "import sys, segue; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "numpy" not in loaded.split()
