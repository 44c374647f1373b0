import pytest
from support_servers import serving


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """Always on, so that no test here can reach a real service."""
    with serving(monkeypatch) as server:
        yield server
