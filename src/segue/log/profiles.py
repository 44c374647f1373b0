"""Events to weighted articles. docs/log.md gives the reasons for the figures."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from segue.domains import Catalogue, Profile
from segue.domains.ratings import star_weights
from segue.log.events import DAY, FEEDBACK, Stance
from segue.log.names import Role
from segue.log.store import View
from segue.storage import Floats, Ints, Mask

STRENGTHS = {Role.SUBJECT: 1.0, Role.CREATOR: 0.3, Role.TAG: 0.6, Role.PLACE: 0.4, Role.MENTION: 0.4}
FULL_PLAYS = 3  # unrated plays that make a full like, in a source where nothing has more
UNRATED = 0.5  # at least, for a film or book: one long series must not make every film negligible
HEART = 0.2  # added to a rating's weight
REPEAT_BONUS = 0.1  # to a good rating, for each doubling of its viewings
ABANDONED = 0.6  # taken off a book not finished, a banned track
SOURCE_CAP = 50.0  # no source counts for more than this many likes
KEPT = 500  # likes a source keeps, and as many dislikes
SITTING_GAP = 20 * 60  # seconds: longer than nearly any track

_BEYOND_ANY_TIME = 1 << 38  # seconds: longer than any log
_LONG_WORKS = [b"film", b"series", b"book", b"game", b"board game"]


class SourceWeights(NamedTuple):
    """What one source says about some nodes."""

    nodes: Ints
    weights: Floats
    strength: float  # of the strongest role in it
    events: Ints
    ratings: Floats  # their mean, as a share of the scale, or 0
    times: Ints  # of each node's latest event

    def ranked(self) -> Ints:
        """Strongest like first. Of equal weights the better rated comes first, and then the more recent."""
        return np.lexsort((-self.times, -self.ratings, -self.weights))


class Weigher:
    """Weighs any selection of one view's events."""

    def __init__(self, view: View, catalogue: Catalogue) -> None:
        self._view = view
        self._is_item = catalogue.is_item
        self._same_items = view.store.names.same_items(catalogue)
        self._node_of = view.store.names.nodes(catalogue)
        nodes = self._node_of[view.mentions["name"]]
        matched = nodes >= 0
        strengths = np.array([STRENGTHS[role] for role in Role])[view.mentions["role"][matched]]
        subjects, nodes = view.mentions["subject"][matched].astype(np.int64), nodes[matched]
        # Two names in one event, such as a tag and a place, may be one article. It counts once.
        pairs = subjects * catalogue.size + nodes
        order = np.lexsort((-strengths, pairs))
        order = order[np.diff(pairs[order], prepend=-1) != 0]
        self._subjects, self._nodes, self._strengths = subjects[order], nodes[order], strengths[order]

    def nodes(self, mask: Mask) -> Ints:
        """The nodes that these events are matched to, and the items that they may be, with repeats."""
        mentions, named = self._view.mentions, np.zeros(len(self._node_of), bool)
        named[mentions["name"][self._view.tally(mask)[mentions["subject"]] > 0]] = True
        items = [item for name, items in self._same_items.items() if named[name] for item in items]
        return np.append(self._node_of[named & (self._node_of >= 0)], np.array(items, np.int64))

    def meant(self, mask: Mask) -> dict[int, int]:
        """By subject, what these events are about: a name's item, or the one it may be, or its article."""
        mentions, nodes = self._view.mentions, self._node_of.copy()
        for name, items in self._same_items.items():
            if len(items) == 1 and not (nodes[name] >= 0 and self._is_item[nodes[name]]):
                nodes[name] = items[0]
        is_chosen = self._view.tally(mask)[mentions["subject"]] > 0
        own = mentions[is_chosen & (mentions["role"] == Role.SUBJECT) & (nodes[mentions["name"]] >= 0)]
        return dict(zip(own["subject"].tolist(), nodes[own["name"]].tolist(), strict=True))

    def by_source(
        self, mask: Mask, half_life: float | None = None, pooled: Sequence[int] = ()
    ) -> dict[str, SourceWeights]:
        """The `pooled` sources, given by id, are weighed as one, under the name of the first."""
        view, rows = self._view, mask.nonzero()[0]
        fade = _fade(view.events["time"][rows], view.dated[rows], half_life)
        source_of = np.where(np.isin(view.source_of, pooled), min(pooled, default=0), view.source_of)
        sources, found = source_of[view.subjects[rows]], {}
        for name, source in view.source_ids.items():
            own = sources == source
            if weights := self._weigh(rows[own], fade[own], 1 if name == FEEDBACK else ABANDONED):
                found[name] = weights
        return found

    def profile(self, mask: Mask, half_life: float | None = None) -> Profile:
        """The sources balanced and summed. It holds only the nodes that have some weight."""
        mask, services = self._heard_once(mask)
        sources = self.by_source(mask, half_life, services)
        feedback = sources.pop(FEEDBACK, None)
        profile = _balance(list(sources.values()))
        if feedback is not None:  # what the person says outright overrules what their exports imply
            said = as_profile(feedback)
            implied = ~np.isin(profile.nodes, said.nodes)
            profile = add_up([said, profile._replace(weights=profile.weights * implied)])
        return profile

    def disliked(self) -> Ints:
        """The nodes that the person has marked as disliked."""
        view = self._view
        return self.nodes(view.from_source(FEEDBACK) & (view.events["stance"] == Stance.DISLIKE))

    def _heard_once(self, mask: Mask) -> tuple[Mask, list[int]]:
        """These events less the plays that another service also recorded, and the services with plays.

        Services spell a track differently, and time it by its start or by its end. So plays are compared
        by *sitting*, a run of plays of one artist, of which the service that recorded the most counts.
        """
        view = self._view
        tracks = view.kind_of[self._subjects] == b"track"
        if np.count_nonzero(np.bincount(view.source_of[self._subjects[tracks]])) < 2:
            return mask, []
        artist_of = np.full(len(view.source_of), -1)
        leading = tracks & (self._strengths == STRENGTHS[Role.SUBJECT])
        artist_of[self._subjects[leading]] = self._nodes[leading]
        artists = artist_of[view.subjects]
        plays = (mask & view.dated & (view.events["stance"] == Stance.DID) & (artists >= 0)).nonzero()[0]
        services = np.bincount(view.source_of[view.subjects[plays]]).nonzero()[0]
        if len(services) < 2:
            return mask, []
        apart = artists * _BEYOND_ANY_TIME
        plays = plays[(apart[plays] + view.starts[plays]).argsort()]
        starts, ends = apart[plays] + view.starts[plays], apart[plays] + view.ends[plays]
        sitting = np.append(0, (starts[1:] - np.maximum.accumulate(ends)[:-1] > SITTING_GAP).cumsum())
        service = services.searchsorted(view.source_of[view.subjects[plays]])
        cells, size = sitting * len(services) + service, (sitting[-1] + 1) * len(services)
        counts = np.bincount(cells, view.events["repeats"][plays], size).reshape(-1, len(services))
        once = mask.copy()
        once[plays] = counts.argmax(axis=1)[sitting] == service
        return once, services.tolist()

    def _weigh(self, rows: Ints, fade: Floats, penalty: float) -> SourceWeights | None:
        """Weigh some events of one source. `penalty` is what a dislike takes off."""
        view, subjects = self._view, self._view.subjects[rows]
        size = len(view.source_of)
        events = np.bincount(subjects, minlength=size)
        pairs = events[self._subjects].nonzero()[0]
        if not len(pairs):
            return None
        nodes, place = np.unique(self._nodes[pairs], return_inverse=True)
        stances, ratings, repeats, times = (
            view.events[column][rows] for column in ("stance", "rating", "repeats", "time")
        )

        def total(where: Mask, values: Floats | Ints | None = None) -> Floats:
            """By node, the sum over some of the events, or their number."""
            by_subject = np.bincount(subjects[where], None if values is None else values[where], size)
            return np.bincount(place, by_subject[self._subjects[pairs]], len(nodes)).astype(float)

        liked, disliked = stances == Stance.LIKE, stances == Stance.DISLIKE
        rated = liked | (~np.isnan(ratings) & ~disliked)
        played = ~rated & (stances == Stance.DID)

        plays = total(played, repeats * fade)
        implicit = np.log1p(plays) / np.log1p(max(plays.max(), FULL_PLAYS))
        long_works = played & np.isin(view.kind_of, _LONG_WORKS)[subjects]
        implicit = np.maximum(implicit, UNRATED * np.minimum(total(long_works, fade), 1))

        opinions = star_weights(ratings)  # a like lifts a rating, and with none is a full like
        opinions = np.where(liked, np.fmin(opinions + HEART, 1), opinions)
        count = total(rated)
        freshest = _highest(subjects[rated], fade[rated], size)[subjects]  # a rewatch renews a rating
        explicit = total(rated, opinions * freshest) / np.maximum(count, 1)
        explicit *= 1 + REPEAT_BONUS * (explicit > 0) * np.log2(np.maximum(total(rated, repeats), 1))

        weights = np.where(count > 0, explicit, implicit) - penalty * np.minimum(total(disliked, fade), 1)
        strengths = _highest(place, self._strengths[pairs], len(nodes))
        return SourceWeights(
            nodes,
            weights * strengths,
            strength=float(strengths.max()),
            events=np.bincount(place, events[self._subjects[pairs]]).astype(np.int64),
            ratings=total(~np.isnan(ratings), ratings) / np.maximum(count, 1),
            times=_highest(place, _highest(subjects, times, size)[self._subjects[pairs]], len(nodes)),
        )


def _highest(groups: Ints, values: NDArray[Any], size: int) -> NDArray[Any]:
    highest = np.zeros(size, values.dtype)
    np.maximum.at(highest, groups, values)
    return highest


def _fade(times: Ints, dated: Mask, half_life: float | None) -> Floats:
    """Age counts from the newest event, so that an old log still speaks. Undated ones are middling."""
    fade = np.ones(len(times))
    if half_life and dated.any():
        fade[dated] = 0.5 ** ((times[dated].max() - times[dated]) / (half_life * DAY))
        fade[~dated] = np.median(fade[dated])
    return fade


def as_profile(source: SourceWeights) -> Profile:
    """A source's strongest likes and dislikes."""
    likes = source.ranked()[:KEPT]
    dislikes = np.lexsort((-source.times, source.ratings, source.weights))[:KEPT]
    kept = np.concatenate([likes[source.weights[likes] > 0], dislikes[source.weights[dislikes] < 0]])
    return Profile(source.nodes[kept], source.weights[kept].astype(np.float32), times=source.times[kept])


def _balance(sources: Sequence[SourceWeights]) -> Profile:
    """Shrink each source to its cap, then scale all alike, so that the least shrunk is as it was."""
    profiles = [as_profile(source) for source in sources]
    scales = [
        min(1.0, SOURCE_CAP * source.strength / _mass(profile)) if len(profile.nodes) else 0.0
        for source, profile in zip(sources, profiles, strict=True)
    ]
    largest = max(scales, default=0) or 1
    return add_up([_scaled(p, scale / largest) for p, scale in zip(profiles, scales, strict=True)])


def together(profiles: Sequence[Profile]) -> Profile:
    """One profile in which each person has the same say."""
    profiles = [profile for profile in profiles if len(profile.nodes)]
    least = min(map(_mass, profiles), default=0)
    return add_up([_scaled(profile, least / _mass(profile)) for profile in profiles])


def add_up(profiles: Sequence[Profile]) -> Profile:
    nodes, place = np.unique(
        np.concatenate([np.empty(0, np.intp), *(profile.nodes for profile in profiles)]), return_inverse=True
    )
    weights, times = np.zeros(len(nodes), np.float32), np.zeros(len(nodes), np.int64)
    for profile in profiles:
        own, place = place[: len(profile.nodes)], place[len(profile.nodes) :]
        weights[own] += profile.weights
        if profile.times is not None:
            times[own] = np.maximum(times[own], profile.times)
    return Profile(nodes, weights, times=times)


def _mass(profile: Profile) -> float:
    return max(float(np.abs(profile.weights).sum()), 1e-30)


def _scaled(profile: Profile, scale: float) -> Profile:
    return profile._replace(weights=profile.weights * np.float32(scale))
