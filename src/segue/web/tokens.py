"""Tokens, and the names of the people who hold them. Only a token's hash is stored.

A person's token opens their log. A service's token opens a shop's data: events, items and customers.
Neither does what the other does.
"""

import hashlib
import json
import re
import secrets
import time
from pathlib import Path
from typing import NamedTuple

from segue.errors import DamagedError, SegueError
from segue.log import DEFAULT_PERSON, Log, people
from segue.storage import Home
from segue.storage.atomic import atomic_write

LONGEST_NAME = 60
_FIRST_PERSON = "Owner"
_TRUSTED = 0.05  # seconds before a server looks at a token's file again
_SERVICE = re.compile(r"\w[\w-]{0,39}")


class Identity(NamedTuple):
    """Who is asking: a person, a service or, with no token, neither."""

    person: str | None = None
    service: str | None = None

    @property
    def name(self) -> str | None:
        return self.person or self.service


class Grant(NamedTuple):
    id: str
    holder: Identity
    created: int  # Unix seconds


class Revocation(NamedTuple):
    tokens: int
    unshared: list[str]  # the sources that became private


class HouseholdMember(NamedTuple):
    person: str
    name: str
    shares: dict[str, str]  # the visibility of each source that is not private


def new_token() -> str:
    return f"segue_{secrets.token_urlsafe(32)}"


def sign_in_link(url: str, token: str) -> str:
    """A browser never sends the fragment, so the token reaches no server's or proxy's log."""
    return f"{url.rstrip('/')}/#token={token}"


class Tokens:
    """One small file a token, named by its hash, so adding and revoking take effect in every worker."""

    FORMAT = 1

    def __init__(self, home: Home) -> None:
        self._home = home
        self._folder = home.path / "tokens"
        self._lately: dict[str, tuple[Identity, float]] = {}

    def add(self, name: str, *, service: bool = False) -> str:
        """A new token for a person or a service. It cannot be shown again."""
        if service and not _SERVICE.fullmatch(name):
            raise SegueError(f"{name!r} cannot name a service. Use up to 40 letters, digits, - and _.")
        holder = {"service": name.lower()} if service else {"person": self._person(name)}
        token = new_token()
        self._write(
            self._path(token), json.dumps({"format": self.FORMAT, **holder, "created": int(time.time())})
        )
        return token

    def holder(self, token: str) -> Identity | None:
        """Whose token this is, if anyone's. Reading it afresh would add a tenth to a recommendation."""
        now = time.monotonic()
        holder, until = self._lately.get(token, (None, now))
        if now >= until:
            grant = _read(self._path(token))
            if holder := grant.holder if grant else None:
                self._lately[token] = holder, now + _TRUSTED
        return holder

    def grants(self) -> list[Grant]:
        grants = filter(None, map(_read, self._folder.glob("*.json")))
        return sorted(grants, key=lambda grant: (grant.holder.name, grant.created))

    def revoke(self, name: str) -> Revocation:
        """End the token with this id, or all of a holder's.

        Someone who is left with none could not take back what they share, so that becomes private.
        """
        name = name.strip().lower()
        revoked = [grant for grant in self.grants() if name in (grant.id, grant.holder.name)]
        for grant in revoked:
            for path in self._folder.glob(f"{grant.id}*.json"):
                path.unlink()
        time.sleep(_TRUSTED)  # after which every worker refuses them
        unshared = []
        named = {grant.holder.person for grant in revoked} or {name}  # with none, finish an earlier attempt
        for person in {*people(self._home)}.intersection(named) - self._signed_up():
            log = Log(self._home, person=person)
            unshared += [source.name for source in log.sources() if source.visibility != "private"]
            log.make_private()
        if not revoked and not unshared:
            raise SegueError(f"No token has the id or name {name!r}.", "unknown-token")
        return Revocation(len(revoked), unshared)

    def household(self, *others: str) -> list[HouseholdMember]:
        """Everyone who holds a token or shares a source, and any others named."""
        shares = {person: self._shares(person) for person in people(self._home)}
        listed = {*self._signed_up(), *others, *filter(shares.get, shares)}
        return [
            HouseholdMember(person, self.name_of(person), shares.get(person, {})) for person in sorted(listed)
        ]

    def knows(self, person: str) -> bool:
        """Whether someone has a log or a token under this name, or will as the home's first person."""
        return self._person(person) in {DEFAULT_PERSON, *people(self._home), *self._signed_up()}

    def name_of(self, person: str) -> str:
        """What the others call them. To nobody else is the home's first person `me`."""
        return self.chosen_name(person) or (_FIRST_PERSON if person == DEFAULT_PERSON else person)

    def chosen_name(self, person: str) -> str | None:
        try:
            return (self._folder / f"{person}.name").read_text(encoding="utf-8", errors="replace")
        except FileNotFoundError:
            return None

    def rename(self, person: str, name: str) -> None:
        """Set the name that the others see."""
        name = " ".join(name.split())
        if not 0 < len(name) <= LONGEST_NAME or re.search(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", name):
            raise SegueError(f"A name is 1 to {LONGEST_NAME} characters of plain text.")
        self._write(self._folder / f"{self._person(person)}.name", name)

    def _person(self, name: str) -> str:
        return Log(self._home, person=name).person

    def _signed_up(self) -> set[str]:
        return {grant.holder.person for grant in self.grants() if grant.holder.person}

    def _shares(self, person: str) -> dict[str, str]:
        try:
            sources = Log(self._home, person=person, audience="friends").sources()
        except DamagedError:  # its owner is told, and the others are not held up
            return {}
        return {source.name: source.visibility for source in sources}

    def _path(self, token: str) -> Path:
        # A token is 256 random bits, so a fast hash is enough.
        return self._folder / f"{hashlib.sha256(token.encode()).hexdigest()}.json"

    def _write(self, path: Path, text: str) -> None:
        self._home.folder(self._folder.name)
        with atomic_write(path) as draft:
            draft.write_text(text, encoding="utf-8")


def _read(path: Path) -> Grant | None:
    try:
        stored = json.loads(path.read_bytes())
        holder = Identity(service=stored["service"]) if "service" in stored else Identity(stored["person"])
        return Grant(path.stem[:12], holder, stored["created"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None
