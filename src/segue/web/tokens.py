"""Tokens: each opens one person's log. Only their hashes are stored."""

import hashlib
import json
import secrets
import time
from pathlib import Path
from typing import NamedTuple

from segue.errors import SegueError
from segue.log import Log
from segue.storage import Home
from segue.storage.atomic import atomic_write


class Grant(NamedTuple):
    id: str
    person: str
    created: int  # Unix seconds


class Tokens:
    """One small file a token, named by its hash, so adding and revoking take effect in every worker."""

    FORMAT = 1

    def __init__(self, home: Home) -> None:
        self._home = home
        self._folder = home.path / "tokens"

    def add(self, person: str) -> str:
        """A new token for this person. It cannot be shown again."""
        grant = {"format": self.FORMAT, "person": Log(self._home, person=person).person}
        token = f"segue_{secrets.token_urlsafe(32)}"
        self._home.folder(self._folder.name)
        with atomic_write(self._path(token)) as draft:
            draft.write_text(json.dumps(grant | {"created": int(time.time())}), encoding="utf-8")
        return token

    def person(self, token: str) -> str | None:
        """Whose token this is, if anyone's."""
        grant = _read(self._path(token))
        return grant.person if grant else None

    def grants(self) -> list[Grant]:
        grants = filter(None, map(_read, self._folder.glob("*.json")))
        return sorted(grants, key=lambda grant: (grant.person, grant.created))

    def revoke(self, name: str) -> int:
        """End the token with this id, or all of this person's. Returns how many."""
        revoked = [grant for grant in self.grants() if name.lower() in (grant.id, grant.person)]
        if not revoked:
            raise SegueError(f"No token has the id or person {name!r}. See `segue serve token list`.")
        for grant in revoked:
            for path in self._folder.glob(f"{grant.id}*.json"):
                path.unlink()
        return len(revoked)

    def _path(self, token: str) -> Path:
        # A token is 256 random bits, so a fast hash is enough.
        return self._folder / f"{hashlib.sha256(token.encode()).hexdigest()}.json"


def _read(path: Path) -> Grant | None:
    try:
        stored = json.loads(path.read_bytes())
        return Grant(path.stem[:12], stored["person"], stored["created"])
    except (FileNotFoundError, ValueError, KeyError):
        return None
