"""From a profile to its tastes, as the default model understands its likes."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from segue.domains import Profile
from segue.errors import SegueError, UnknownNameError
from segue.recommender.mapping.grouping import NONE, group, nearest
from segue.recommender.mapping.layout import ring, spread
from segue.recommender.mapping.naming import NAMING, Namer
from segue.recommender.mapping.records import MappedTaste, MappedWork, TasteYear
from segue.recommender.mapping.traits import Traits, TraitSpace
from segue.recommender.shelves import ItemRef, Shelves
from segue.storage import Floats, Ints
from segue.strategies.bridge.model import BridgeModel
from segue.vocabulary import without_qualifier
from segue.vocabulary.features import specificity

if TYPE_CHECKING:
    from segue.log.tastes import Year

GROUPED = 400  # the heaviest likes, which shape the tastes. Each of the others joins the nearest
ITEMS = 3000  # the heaviest of one profile that are placed at all
ARTICLES = 60  # the same for articles that are no item, each of which has to be described on the spot
_REMEMBERED = 16  # profiles: a page asks for each of its columns from one taste


class Grouping(NamedTuple):
    """A profile's likes, heaviest first, and their tastes."""

    nodes: Ints
    weights: Floats
    vectors: Floats
    tastes: Ints
    centres: Floats  # by taste, as the next two
    shares: Floats
    themes: list[list[str]]
    space: TraitSpace

    def taste_of(self, node: int | None) -> int:
        return int(self.tastes[self.nodes == node].max(initial=NONE))


class Mapmaker:
    def __init__(self, shelves: Shelves, model: BridgeModel) -> None:
        self._shelves, self._catalogue, self._model = shelves, shelves.catalogue, model
        self._grouped = lru_cache(_REMEMBERED)(self._group)

    def tastes(self, profile: Profile, top: int | None = None) -> list[MappedTaste]:
        """Each with its `top` works, and the heaviest of any domain that those leave out."""
        found = self._grouping(profile)
        places, reach = ring(found.centres)
        tastes = []
        for taste, (place, themes) in enumerate(zip(places, found.themes, strict=True)):
            own = (found.tastes == taste).nonzero()[0]
            shown = own[self._shown(found.nodes[own], top)]
            points = place + reach * spread(found.vectors[shown])
            works = list(map(self._work, found.nodes[shown].tolist(), found.weights[shown].tolist(), points))
            typical = own[(found.vectors[own] @ found.centres[taste] * found.weights[own]).argmax()]
            parts = themes or self._assorted(found.nodes, own) or [work.name for work in works]
            name = " · ".join(parts[:NAMING])
            key, share = self._catalogue.name(found.nodes.item(typical)), round(found.shares.item(taste), 4)
            x, y = _rounded(place)
            tastes.append(MappedTaste(name, key, themes, share, len(own), x, y, works))
        return tastes

    def others(self, profile: Profile, top: int | None = None) -> list[str]:
        """The titles of the heaviest likes that fit no taste."""
        found = self._grouping(profile)
        return list(map(self._catalogue.name, found.nodes[found.tastes == NONE][:top].tolist()))

    def years(self, profile: Profile, years: Iterable["Year"]) -> list[TasteYear]:
        """How each year's own likes divide among the tastes of a profile."""
        found = self._grouping(profile)
        known = dict(zip(found.nodes.tolist(), found.tastes.tolist(), strict=True))
        liked = [(year, *self._likes(year.profile)) for year in years]
        others = {node for _, nodes, _ in liked for node in nodes.tolist()}.difference(known)
        if items := [node for node in others if self._catalogue.is_item[node]]:
            vectors = found.space.vectors(Traits.of(np.array(items), self._catalogue, self._model))
            known.update(zip(items, nearest(vectors, found.centres).tolist(), strict=True))
        divided = []
        for year, nodes, weights in liked:
            if len(nodes):
                tastes = np.array([known.get(node, NONE) for node in nodes.tolist()])
                shares = _members(tastes, weights, len(found.centres)).sum(axis=1) / weights.sum()
                divided.append(TasteYear(year.year, year.events, _rounded(shares)))
        return divided

    def only(self, profile: Profile, wanted: str) -> Profile:
        """The profile of one taste, given its number, its name or a work. Other likes are merely seen."""
        found = self._grouping(profile)
        taste = self._find(found, wanted.strip(), profile)
        is_own = np.isin(profile.nodes, found.nodes[found.tastes == taste])
        dislikes = profile.weights.clip(max=0) * found.shares[taste]
        return profile._replace(weights=np.where(is_own, profile.weights, dislikes).astype(np.float32))

    def _find(self, found: Grouping, wanted: str, profile: Profile) -> int:
        if (taste := found.taste_of(self._catalogue.exact(wanted))) != NONE:
            return taste
        tastes = self.tastes(profile, top=NAMING)
        for taste, each in enumerate(tastes):
            if wanted.casefold() in map(str.casefold, (str(taste + 1), each.name, *each.themes[:NAMING])):
                return taste
        if (taste := found.taste_of(self._shelves.matcher.match(wanted).node)) != NONE:
            return taste
        listed = "; ".join(f"{number}, {each.name}" for number, each in enumerate(tastes, 1))
        raise UnknownNameError(
            f"No taste is called {wanted!r} or holds it. They are: {listed}.", "unknown-taste"
        )

    def _grouping(self, profile: Profile) -> Grouping:
        nodes, weights = self._likes(profile)
        return self._grouped(tuple(nodes.tolist()), tuple(weights.tolist()))

    def _likes(self, profile: Profile) -> tuple[Ints, Floats]:
        """Those that are placed, heaviest first. A hub, such as France, says little about anyone's taste."""
        nodes, weights = profile.nodes, profile.weights.astype(np.float32)
        is_item = self._catalogue.is_item[nodes]
        weights[~is_item] *= specificity(self._catalogue.vocabulary, nodes[~is_item])
        # Among equals, a scrambled order: by number alone, the first domain would crowd out the others.
        order = np.lexsort((nodes.astype(np.uint32) * np.uint32(0x9E3779B1), -weights))
        order = order[weights[order] > 0]
        is_item = is_item[order]
        order = order[np.where(is_item, is_item.cumsum() <= ITEMS, (~is_item).cumsum() <= ARTICLES)]
        return nodes[order], weights[order]

    def _group(self, liked: Sequence[int], weighed: Sequence[float]) -> Grouping:
        if not liked:
            raise SegueError("There is no like to map. Name something that you like.", "nothing-to-map")
        nodes, weights = np.array(liked, np.intp), np.array(weighed, np.float32)
        traits = Traits.of(nodes, self._catalogue, self._model)
        if not (is_known := traits.known()).any():
            raise SegueError("The catalogue does not say what any of these likes is about.", "nothing-to-map")
        is_shaping = is_known & (is_known.cumsum() <= GROUPED)
        shaping = traits.take(is_shaping)
        space = TraitSpace(shaping)
        vectors = space.vectors(traits)

        tastes = np.full(len(nodes), NONE)
        tastes[is_shaping] = group(vectors[is_shaping], weights[is_shaping] / weights[0])
        members = _members(tastes, weights, int(tastes.max()) + 1)
        centres = members @ vectors / members.sum(axis=1, keepdims=True)
        tastes[is_known & ~is_shaping] = nearest(vectors[is_known & ~is_shaping], centres)
        tastes[traits.strays(tastes)] = NONE

        members = _members(tastes, weights, len(centres))
        order = np.argsort(-members.sum(axis=1), stable=True)
        members = members[order]
        tastes = np.where(tastes == NONE, NONE, members.argmax(axis=0))
        namer, themes = Namer(self._model.topics, shaping, self._is_item), list[list[str]]()
        for own in members[:, is_shaping]:  # no taste has the first theme of a larger one
            themes.append(namer.themes(own, taken=[first for first, *_ in filter(None, themes)]))
        shares = members.sum(axis=1) / weights.sum()
        return Grouping(nodes, weights, vectors, tastes, centres[order], shares, themes, space)

    def _is_item(self, title: str) -> bool:
        node = self._catalogue.exact(title)
        return node is not None and bool(self._catalogue.is_item[node])

    def _assorted(self, nodes: Ints, own: Ints) -> list[str]:
        """A name for a taste that only its domain sets apart: it is mostly of that, and has most of it."""
        for name, domain in self._catalogue.domains.items():
            is_listed = domain.items_at(nodes) >= 0
            if is_listed[own].sum() > max(NAMING, len(own) / 2, is_listed.sum() / 2):
                return [f"Assorted {name}"]
        return []

    def _shown(self, nodes: Ints, top: int | None) -> list[int]:
        listed = (domain.items_at(nodes) >= 0 for domain in self._catalogue.domains.values())
        return sorted({*range(len(nodes))[:top], *(int(each.argmax()) for each in listed)})

    def _work(self, node: int, weight: float, place: Floats) -> MappedWork:
        title = self._catalogue.name(node)
        for domain, item in self._catalogue.listings(node):
            key, year = ItemRef(self._shelves[domain.name], item).id, domain.years.item(item) or None
            name = without_qualifier(domain.title(item))
            return MappedWork(title, name, domain.name, key, year, round(weight, 4), *_rounded(place))
        return MappedWork(title, without_qualifier(title), "", "", None, round(weight, 4), *_rounded(place))


def _members(tastes: Ints, weights: Floats, count: int) -> Floats:
    """Tastes × likes, with a like's weight where it belongs."""
    members: Floats = (np.arange(count)[:, None] == tastes) * weights
    return members


def _rounded(numbers: Floats) -> list[float]:
    return [round(number, 4) for number in numbers.tolist()]
