"""The bodies and answers of the log's routes."""

from typing import Literal

from fastapi import UploadFile
from pydantic import BaseModel, Field

from segue.log import Interest, NameMatch, SourceSummary, Wish
from segue.log.core import Opinion
from segue.web import limits
from segue.web.bodies import Body, Text


class Upload(Body):
    """Each field but `files` is an option of `segue log add`."""

    files: list[UploadFile]
    """Exports, under the names that they came with."""
    profiles: tuple[Text, ...] = ()
    """Whose rows, in a shared account's export."""
    addresses: tuple[Text, ...] = ()
    """The caller's own, for mail."""
    kind: Literal["", "film", "tv", "book", "music"] = ""
    """What a plain list holds."""
    day_first: bool | None = None
    """How to read 01/02/24, if in doubt."""
    encoding: Text | None = None
    """Of the text, if the guess is wrong."""
    since: Text | None = None
    until: Text | None = None


class Named(Body):
    article: Text = Field(examples=["Radiohead"])
    """A title as people type them, or the `name` of a result."""


class Feedback(Named):
    opinion: Opinion


class Shown(Body):
    articles: list[Text] = Field(max_length=limits.TOP, examples=[["Radiohead"]])
    """The `name` of each result."""


class Correction(Body):
    article: Text | None
    """The right article, or null if the name has none."""


class Sharing(Body):
    visibility: Literal["private", "friends", "public"]


class Overview(BaseModel):
    """`activity` counts events by source, then by the first day of the month."""

    person: str
    sources: list[SourceSummary]
    activity: dict[str, dict[str, int]]
    others: list[str]


class Interests(BaseModel):
    interests: dict[str, list[Interest]]


class Matches(BaseModel):
    matches: list[NameMatch]


class Wishes(BaseModel):
    wishes: list[Wish]


class Forgotten(BaseModel):
    events: int
