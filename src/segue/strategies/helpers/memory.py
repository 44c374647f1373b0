"""Refusing a fit that the machine cannot hold, before anything is allocated."""

from contextlib import suppress
from pathlib import Path

from segue.errors import CannotServeError

_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def require_memory(needed: float, *, by: str, domains: str) -> None:
    """Stop unless `needed` bytes are free."""
    import psutil

    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # psutil sees the host's memory, not a container's share
        free = min(free, int(_CONTAINER_LIMIT.read_text()))
    if needed > free:
        raise CannotServeError(
            f"{by} needs {needed / 1e9:,.1f} GB for {domains}, and {free / 1e9:,.1f} GB is free. "
            "Use item-knn, svd or bridge, whose memory is not quadratic.",
            "too-large",
        )
