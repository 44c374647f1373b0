"""From what a person typed, and what their log holds, to a profile."""

from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

from segue.domains import Profile
from segue.errors import SegueError
from segue.recommender.results import Meaning
from segue.recommender.typed import TitleReader

LARGEST = 100_000  # titles in one request
GUESSED = 200  # of which this many may hold slips: each takes milliseconds to correct
HEAVIEST = 1000  # a title's weight, either way
DISLIKES_NOTE = "With no like, this list only steers away from your dislikes. Add a like to make it personal."

Titles: TypeAlias = str | Iterable[str] | Mapping[str, float]
"""One title, several, or titles with how much each counts (a plain like is 1)."""


class History(NamedTuple):
    """What a log says: a profile, and how often each node was shown and ignored."""

    profile: Profile
    ignored: Mapping[int, int] = MappingProxyType({})


class Reading(NamedTuple):
    profile: Profile
    meanings: Sequence[Meaning]
    ignored: Mapping[int, int]
    notes: Sequence[str] = ()


class NothingKnownError(SegueError):
    """No title of a profile could be read. `meanings` has the near titles and the ties."""

    def __init__(self, meanings: Sequence[Meaning], notes: Sequence[str] = ()) -> None:
        problem = "\n  ".join(["Nothing to recommend from:", *map(str, meanings[:10])])
        super().__init__("\n".join([problem, "Give a like by its Wikipedia title or URL."]), "nothing-known")
        for note in notes:
            self.add_note(note)
        self.meanings = meanings


def read_taste(
    reader: TitleReader, like: Titles, dislike: Titles, history: History | None, notes: Sequence[str]
) -> Reading:
    """What is typed now overrides the history, and a dislike overrides a like.

    The catalogue's `notes` go into a failure's message, since they may say why a title is not known.
    """
    weights: dict[int, float] = {}
    meanings: list[Meaning] = []
    remembered = reader.exact_items.get
    for titles, sign in ((like, 1), (dislike, -1)):
        for text, weight in _weighted(titles).items():
            meaning = remembered(text) or reader.read(text, guess=len(meanings) < GUESSED)
            meanings.append(meaning)
            if meaning.node is not None:
                weights[meaning.node] = sign * weight
    if history is None:
        if max(weights.values(), default=0) > 0:
            return Reading(Profile.of(weights), meanings, {})
        if unread := [meaning for meaning in meanings if meaning.node is None]:
            raise NothingKnownError(unread, notes)
        return Reading(Profile.of(weights), meanings, {}, [DISLIKES_NOTE] if weights else [])
    if not meanings:
        return Reading(history.profile, meanings, history.ignored)
    logged = dict(zip(history.profile.nodes.tolist(), history.profile.weights.tolist(), strict=True))
    return Reading(Profile.of(logged | weights), meanings, history.ignored)


def _weighted(titles: Titles) -> Mapping[str, float]:
    if isinstance(titles, str):
        return {titles: 1}
    weighted = titles if isinstance(titles, Mapping) else dict.fromkeys(titles, 1)
    if len(weighted) > LARGEST:
        raise SegueError(f"A profile may hold {LARGEST:,} titles, and this one has {len(weighted):,}.")
    if weighted is titles and not all(abs(weight) <= HEAVIEST for weight in weighted.values()):
        raise SegueError(
            f"A title's weight must be a number from -{HEAVIEST} to {HEAVIEST}. A plain like is 1."
        )
    return weighted
