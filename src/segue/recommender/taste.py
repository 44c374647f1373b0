"""From what a person typed, and what their log holds, to a profile."""

from collections.abc import Sequence
from dataclasses import dataclass

from segue.domains import Catalogue, Profile
from segue.errors import SegueError
from segue.matching import Match, Matcher, Strictness
from segue.recommender.request import Request, Titles
from segue.storage import Home

LARGEST = 100_000  # titles in one request
GUESSED = 200  # of which this many may hold slips: each takes milliseconds to correct
HEAVIEST = 1000  # a title's weight, either way
_DISLIKES_ONLY = (
    "With no like, this list only steers away from your dislikes. Add a like to make it personal."
)


@dataclass(slots=True)
class Interpretation:
    """A request's taste, and how it was read."""

    profile: Profile
    meanings: Sequence[Match]
    unmatched: Sequence[str]
    notes: Sequence[str]
    from_log: bool


class NothingKnownError(SegueError):
    """No title of a profile could be read. `meanings` has the near titles and the ties."""

    meanings: Sequence[Match] = ()


def read_taste(request: Request, matcher: Matcher, catalogue: Catalogue, home: Home | None) -> Interpretation:
    """What is typed now overrides the log, and a dislike overrides a like."""
    logged = _read_log(request, catalogue, home) if request.may_use_log else None
    known, notes = logged or (request.profile, [])
    if known is not None and not (request.like or request.dislike):
        return Interpretation(known, [], [], notes, bool(logged))

    weights = {} if known is None else dict(zip(known.nodes.tolist(), known.weights.tolist(), strict=True))
    meanings = _read_titles(request.like, 1.0, matcher, weights)
    if request.dislike:
        meanings += _read_titles(request.dislike, -1.0, matcher, weights)
    unmatched = [meaning.text for meaning in meanings if meaning.node is None]
    profile = Profile.of(weights)
    if known is not None:
        profile = profile._replace(ignored=known.ignored)
    elif meanings and (not weights or max(weights.values()) <= 0):
        if unmatched:
            raise _nothing_known([meaning for meaning in meanings if meaning.node is None])
        notes = [_DISLIKES_ONLY]
    return Interpretation(profile, meanings, unmatched, notes, bool(logged))


def _read_log(request: Request, catalogue: Catalogue, home: Home | None) -> tuple[Profile, list[str]] | None:
    """The log's profile and notes, or nothing where there is no log and dislikes will do."""
    from segue.log import DEFAULT_PERSON, Context, Log, taste

    person = request.caller if request.log is None or request.log is True else request.log
    log = Log(home, person=person or DEFAULT_PERSON) if home else None
    if request.dislike and not request.needs_log and not (log and log.exists()):
        return None
    if log is None:
        raise SegueError("A recommender held in memory has no log to go by. Name a like.")
    if request.profile:
        raise SegueError("A request takes a profile or a log, not both.")
    logs = log.with_company(request.company)
    found = taste(logs, catalogue, context=request.context or Context(), half_life=request.half_life)
    return found.profile, list(found.notes)


def _read_titles(titles: Titles, sign: float, matcher: Matcher, weights: dict[int, float]) -> list[Match]:
    """What each title means. This adds that to `weights`, and whatever else it may be with no weight."""
    weighted = titles if isinstance(titles, dict) else dict.fromkeys(titles, 1.0)
    if len(weighted) > LARGEST:
        raise SegueError(f"A profile may hold {LARGEST:,} titles, and this one has {len(weighted):,}.")
    if weighted is titles and not all(abs(weight) <= HEAVIEST for weight in weighted.values()):
        raise SegueError(f"A title's weight must be from -{HEAVIEST} to {HEAVIEST}. A plain like is 1.")
    meanings: list[Match] = []
    remembered = matcher.exact_items
    for text, weight in weighted.items():
        if (meaning := remembered.get(text)) is None:
            meaning = read_title(text, matcher, len(meanings))
        meanings.append(meaning)
        if (meant := meaning.node) is not None:
            weights[meant] = sign * weight
        for node in meaning.same:
            if node != meant:
                weights.setdefault(node, 0.0)
    return meanings


def read_title(text: str, matcher: Matcher, place: int = 0) -> Match:
    """A typed title, at some place in a list."""
    return matcher.match(text, "", Strictness.FORGIVING if place < GUESSED else Strictness.SAFE)


def _nothing_known(unread: Sequence[Match]) -> NothingKnownError:
    problem = "\n  ".join(["Nothing to recommend from:", *map(str, unread[:10])])
    error = NothingKnownError(f"{problem}\nGive a like by its Wikipedia title or URL.", "nothing-known")
    error.meanings = unread
    return error
