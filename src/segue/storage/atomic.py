"""Writing a file so that readers see the old one or the new one, never a part."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_write(path: Path, *, suffix: str = ".draft") -> Iterator[Path]:
    """A path to write to, which then becomes `path`. Each writer has its own, so several may race."""
    draft = path.with_name(f".segue-{secrets.token_hex(6)}{suffix}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
