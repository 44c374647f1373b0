"""From what a person typed, and what their log holds, to a profile."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

from segue.domains import Profile
from segue.errors import SegueError
from segue.recommender.results import Meaning
from segue.recommender.typed import TitleReader

LARGEST = 100_000  # titles in one request

Titles: TypeAlias = str | Iterable[str] | Mapping[str, float]
"""One title, several, or titles with how much each counts (a plain like is 1)."""


class History(NamedTuple):
    """What a log says: a profile, and how often each node was shown and ignored."""

    profile: Profile
    ignored: Mapping[int, int] = MappingProxyType({})


class Reading(NamedTuple):
    profile: Profile
    meanings: Sequence[Meaning]


class NothingKnownError(SegueError):
    """No title of a profile could be read. `meanings` has the near titles and the ties."""

    def __init__(self, meanings: Sequence[Meaning]) -> None:
        super().__init__("\n  ".join(["Nothing to recommend from:", *map(str, meanings[:10])]))
        self.meanings = meanings


def read_taste(reader: TitleReader, like: Titles, dislike: Titles, history: History | None) -> Reading:
    """What is typed now overrides the history, and a dislike overrides a like."""
    weights: dict[int, float] = {}
    meanings: list[Meaning] = []
    for titles, sign in ((like, 1), (dislike, -1)):
        for text, weight in _weighted(titles).items():
            meaning = reader.read(text, guess=len(meanings) < 200)  # guessing takes milliseconds a title
            meanings.append(meaning)
            if meaning.node is not None:
                weights[meaning.node] = sign * weight
    if history is not None:
        if not meanings:
            return Reading(history.profile, meanings)
        weights = (
            dict(zip(history.profile.nodes.tolist(), history.profile.weights.tolist(), strict=True)) | weights
        )
    elif not any(weight > 0 for weight in weights.values()) and (
        unread := [m for m in meanings if m.node is None]
    ):
        raise NothingKnownError(unread)
    return Reading(Profile.of(weights), meanings)


def _weighted(titles: Titles) -> Mapping[str, float]:
    if not isinstance(titles, list | tuple):
        if isinstance(titles, str):
            return {titles: 1}
        if isinstance(titles, Mapping) and not all(abs(weight) <= 1000 for weight in titles.values()):
            raise SegueError("A title's weight must be a number from -1000 to 1000. A plain like is 1.")
    weighted = titles if isinstance(titles, Mapping) else dict.fromkeys(titles, 1)
    if len(weighted) > LARGEST:
        raise SegueError(f"A profile may hold {LARGEST:,} titles, and this one has {len(weighted):,}.")
    return weighted
