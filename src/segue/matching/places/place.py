"""A place on the Earth, distances between places, and a place's article."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from segue.storage import Floats
from segue.vocabulary import Vocabulary

EARTH_RADIUS_KM = 6371.0
_WELL_KNOWN = 400_000  # inhabitants


class Place(NamedTuple):
    """A town, a region or a country."""

    name: str
    country: str
    region: str  # only in the United States, Canada, Australia and the United Kingdom
    latitude: float
    longitude: float
    radius_km: float  # how far away still counts as being there
    population: int  # a town's is to two digits
    time_zone: str  # such as Europe/Lisbon; a region or a country has its largest town's
    level: Literal["town", "region", "country"] = "town"
    foremost: bool = True  # no larger town has its name

    def article(self, vocabulary: Vocabulary) -> int | None:
        """The place's article, if the vocabulary clearly has one: `Lisbon`, `Portland, Oregon`."""
        areas = [area for area in (self.region, self.country) if area and area != self.name]
        qualifiers = ("city",) if self.level == "town" else (self.level, "state", "U.S. state")
        titles = [f"{self.name}, {area}" for area in areas[: 2 if self.foremost else 1]]
        if self.foremost:
            titles += [f"{self.name} ({q})" for q in qualifiers[: 1 if self.level == "country" else None]]
        found = [article for article in map(vocabulary.exact, titles) if article is not None]
        bare = vocabulary.exact(self.name) if self.foremost else None
        if bare is not None and self._owns(bare, areas, vocabulary):
            found.append(bare)
        found = [article for article in found if not vocabulary.disambiguation[article]]
        return max(found, key=lambda article: len(vocabulary.links_to[article]), default=None)

    def _owns(self, article: int, areas: list[str], vocabulary: Vocabulary) -> bool:
        """Whether the bare name is the place's: `Reading` is not the town's, and does not link to England."""
        if self.level != "town" or self.population >= _WELL_KNOWN:
            return True
        if not len(vocabulary.links_from[article]):  # only in English-speaking lands is a name a plain word
            return self.population >= _WELL_KNOWN / 4 and (" " in self.name or not self.region)
        around = map(vocabulary.exact, areas)
        return any(area is not None and vocabulary.linked(article, area) for area in around)


def directions(latitudes: ArrayLike, longitudes: ArrayLike) -> Floats:
    """Unit vectors from the Earth's centre, which spare all special cases at the poles and the date line."""
    north, east = np.radians(np.asarray(latitudes, float)), np.radians(np.asarray(longitudes, float))
    return np.stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)], axis=-1)


def arc_km(cosines: Floats) -> Floats:
    """The distance over the ground between directions, given their dot product."""
    distances: Floats = EARTH_RADIUS_KM * np.arccos(np.clip(cosines, -1, 1))
    return distances


def distance_km(latitudes: ArrayLike, longitudes: ArrayLike, latitude: float, longitude: float) -> Floats:
    """The great-circle distance from each of many points to one."""
    return arc_km(directions(latitudes, longitudes) @ directions(latitude, longitude))
