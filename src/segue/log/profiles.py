"""Events to weighted articles. docs/log.md gives the reasons for the figures."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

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
ABANDONED = -0.6  # a book not finished, a banned track
SOURCE_CAP = 50.0  # no source counts for more than this many likes
KEPT = 500  # likes a source keeps, and as many dislikes

_LONG_WORKS = [b"film", b"series", b"book"]


class SourceWeights(NamedTuple):
    """What one source says about some nodes."""

    nodes: Ints
    weights: Floats
    strengths: Floats  # of each node's strongest role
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
        self._same_items = view.store.names.same_items(catalogue)
        nodes = view.store.names.nodes(catalogue)[view.mentions["name"]]
        matched = nodes >= 0
        strengths = np.array([STRENGTHS[role] for role in Role])[view.mentions["role"][matched]]
        subjects, nodes = view.mentions["subject"][matched].astype(np.int64), nodes[matched]
        # Two names in one event, such as a tag and a place, may be one article. It counts once.
        pairs = subjects * catalogue.size + nodes
        order = np.lexsort((-strengths, pairs))
        order = order[np.diff(pairs[order], prepend=-1) != 0]
        self._subjects, self._nodes, self._strengths = subjects[order], nodes[order], strengths[order]

    def nodes(self, mask: Mask) -> Ints:
        """The nodes that these events are matched to, and every item that they may well be about."""
        touched, mentions = self._view.tally(mask) > 0, self._view.mentions
        names = np.intersect1d(list(self._same_items), mentions["name"][touched[mentions["subject"]]])
        items = [item for name in names.tolist() for item in self._same_items[name]]
        return np.union1d(self._nodes[touched[self._subjects]], np.array(items, np.int64))

    def by_source(self, mask: Mask, half_life: float | None = None) -> dict[str, SourceWeights]:
        totals = _Totals.of(self._view, mask, half_life)
        sources = np.where(totals.events[self._subjects] > 0, self._view.source_of[self._subjects], -1)
        chosen = {name: (sources == source).nonzero()[0] for name, source in self._view.source_ids.items()}
        return {name: self._weigh(totals, rows, name) for name, rows in chosen.items() if len(rows)}

    def profile(self, mask: Mask, half_life: float | None = None) -> Profile:
        """The sources balanced and summed. It holds only the nodes that have some weight."""
        sources = self.by_source(mask, half_life)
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

    def _weigh(self, totals: "_Totals", rows: Ints, source: str) -> SourceWeights:
        nodes, place = np.unique(self._nodes[rows], return_inverse=True)
        subjects = self._subjects[rows]

        def total(values: Floats | Ints) -> Floats:
            return np.bincount(place, values[subjects], len(nodes)).astype(np.float64)

        strengths, times = np.zeros(len(nodes)), np.zeros(len(nodes), np.int64)
        np.maximum.at(strengths, place, self._strengths[rows])
        np.maximum.at(times, place, totals.latest[subjects])

        plays, rated = total(totals.plays), total(totals.rated)
        implicit = np.log1p(plays) / np.log1p(max(plays.max(), FULL_PLAYS))
        implicit = np.maximum(implicit, UNRATED * np.minimum(total(totals.long_plays), 1))
        opinion = total(totals.opinions) / np.maximum(rated, 1)
        opinion *= 1 + REPEAT_BONUS * (opinion > 0) * np.log2(np.maximum(total(totals.repeats), 1))
        ratings = total(totals.ratings) / np.maximum(rated, 1)
        dislike = np.minimum(total(totals.dislikes), 1) * (1 if source == FEEDBACK else -ABANDONED)
        weights = (np.where(rated > 0, opinion, implicit) - dislike) * strengths
        return SourceWeights(nodes, weights, strengths, total(totals.events).astype(np.int64), ratings, times)


class _Totals(NamedTuple):
    """Sums over the chosen events, by subject. Plays, opinions and dislikes fade with age."""

    events: Floats
    repeats: Floats
    plays: Floats  # with no rating
    long_plays: Floats  # the same, of films, series and books only
    rated: Floats  # how many have a rating or a like
    ratings: Floats
    opinions: Floats
    dislikes: Floats
    latest: Ints

    @classmethod
    def of(cls, view: View, mask: Mask, half_life: float | None) -> "_Totals":
        rows = mask.nonzero()[0]
        subjects, size = view.subjects[rows], len(view.source_of)
        stances, ratings, repeats, times = (
            view.events[column][rows] for column in ("stance", "rating", "repeats", "time")
        )
        fade = _fade(times, view.dated[rows], half_life)
        explicit = (~np.isnan(ratings) & (stances != Stance.DISLIKE)) | (stances == Stance.LIKE)
        unrated = ~explicit & (stances == Stance.DID)

        def total(where: Mask, values: Floats | Ints | None = None) -> Floats:
            return np.bincount(subjects[where], None if values is None else values[where], size).astype(float)

        opinions = star_weights(ratings)  # a like lifts a rating, and with none is a full like
        opinions = np.where(stances == Stance.LIKE, np.fmin(opinions + HEART, 1), opinions)
        latest = np.zeros(size, np.int64)
        np.maximum.at(latest, subjects, times)
        return cls(
            events=np.bincount(subjects, minlength=size).astype(np.float64),
            repeats=total(explicit, repeats),
            plays=total(unrated, repeats * fade),
            long_plays=total(unrated, fade) * np.isin(view.kind_of, _LONG_WORKS),
            rated=total(explicit),
            ratings=total(explicit, np.nan_to_num(ratings)),
            opinions=total(explicit, opinions * fade),
            dislikes=total(stances == Stance.DISLIKE, fade),
            latest=latest,
        )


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
        min(1.0, SOURCE_CAP * source.strengths.max() / _mass(profile)) if len(profile.nodes) else 0.0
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
