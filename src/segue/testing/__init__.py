"""Contract suites for pytest, which Segue runs on its own parts and a plug-in can run on itself."""

import pytest

pytest.register_assert_rewrite("segue.testing.strategies", "segue.testing.formats")

from segue.testing.formats import FormatContract  # noqa: E402
from segue.testing.strategies import StrategyContract  # noqa: E402

__all__ = ["FormatContract", "StrategyContract"]
