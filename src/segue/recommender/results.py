"""What a recommender hands back."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple
from urllib.parse import quote

from segue.errors import Note


class Build(NamedTuple):
    """What is true of every answer from one set of models."""

    starter: bool = False  # the home has no domain of its own yet
    stale: bool = False  # its data has changed since

    @property
    def notes(self) -> list[Note]:
        if self.starter:
            return [Note("From the small, model-written starter catalogue.", "starter")]
        if self.stale:
            return [Note("The data has changed since these models were built.", "stale-build")]
        return []


class Meaning(NamedTuple):
    """What a typed title was taken to mean."""

    text: str
    article: str | None  # None where nothing fits, or several fit equally
    node: int | None = None
    choices: Sequence[str] = ()  # what else it could mean or, if nothing fits, near titles
    tied: bool = False

    def __str__(self) -> str:
        choices = "; ".join(self.choices)
        if self.article is not None:
            return f'"{self.text}" is {self.article}' + (f" (or did you mean {choices}?)" if choices else "")
        if self.tied:
            return f'"{self.text}" could be any of these, so name one: {choices}'
        return f'"{self.text}" is not known' + (f". Near titles: {choices}" if choices else "")

    def to_json(self) -> dict[str, Any]:
        return {"text": self.text, "article": self.article, "choices": list(self.choices), "tied": self.tied}


class Reason(NamedTuple):
    """One like's part in a result's score."""

    liked: str
    share: float  # what this like added to the score
    path: Sequence[str] = ()  # linked articles from the like to the result; empty for taste alone
    category: str | None = None  # one that both are in, where that counted and no path did

    def __str__(self) -> str:
        if self.path:
            return " → ".join(self.path)
        if self.category:
            return f"{self.liked}, also in {self.category}"
        return f"close in taste to {self.liked}"

    def to_json(self) -> dict[str, Any]:
        return {"liked": self.liked, "path": list(self.path), "category": self.category, "share": self.share}


class Result(NamedTuple):
    article: str  # for an item with no article of its own, its name or URL
    title: str
    score: float
    reasons: Sequence[Reason] = ()
    language: str = ""  # of the Wikipedia that has the article, if the vocabulary does

    @property
    def url(self) -> str | None:
        if self.language:
            return f"https://{self.language}.wikipedia.org/wiki/{quote(self.article.replace(' ', '_'))}"
        return self.article if self.article.startswith(("https://", "http://")) else None

    def to_json(self) -> dict[str, Any]:
        reasons = [reason.to_json() for reason in self.reasons]
        return {
            "article": self.article,
            "title": self.title,
            "score": self.score,
            "url": self.url,
            "reasons": reasons,
        }


class Recommendations(list[Result]):
    """A domain's results, best first, with how the request was read and anything the reader should know."""

    def __init__(
        self, results: Iterable[Result], domain: str, meanings: Sequence[Meaning], notes: Sequence[str]
    ) -> None:
        super().__init__(results)
        self.domain = domain
        self.meanings = meanings
        self.notes = notes

    @property
    def unmatched(self) -> list[str]:
        return [meaning.text for meaning in self.meanings if meaning.article is None]

    def to_json(self, worded: Callable[[object], str] = str) -> dict[str, Any]:
        return {
            "domain": self.domain,
            "results": [result.to_json() for result in self],
            "meanings": [meaning.to_json() for meaning in self.meanings],
            "unmatched": self.unmatched,
            "notes": list(map(worded, self.notes)),
        }
