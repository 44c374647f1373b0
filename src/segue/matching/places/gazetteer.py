"""Coordinates to places and place names to coordinates, offline."""

from __future__ import annotations

import math
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from segue.errors import DamagedError
from segue.matching.places.place import Place, arc_km, directions, distance_km
from segue.storage import Floats, Home, HomeLike, Ints, Part, PartWriter, Strings
from segue.storage.atomic import atomic_write
from segue.vocabulary import NameIndex, fold

_FOLDER = "gazetteer"
_FILE = "places-2.part"  # the number is the format's version
_DENSITY = 4_000  # people a square kilometre, which turns a population into an extent
_OUTSKIRTS_KM = 8
_REACH_KM = 25  # a fix further than this from the edge of every town is nowhere
_METROPOLIS = 500_000
_STEP = 0.004  # degrees; fixes within about 400 m are looked up once
_CELL = 50  # steps; the fixes of one cell share their candidate towns


class Gazetteer:
    """GeoNames' towns, known by number, and the regions and countries that they make up."""

    def __init__(self, part: Part) -> None:
        arrays = part.arrays
        self._latitudes: Floats = arrays["latitude"]  # sorted
        self._longitudes: Floats = arrays["longitude"]
        self._populations: Ints = arrays["population"]
        self._area_of: Ints = arrays["area"]
        self._zone_of: Ints = arrays["time_zone"]
        self._zones: list[str] = part.meta["time_zones"]
        self._areas: list[dict[str, list[str]]] = part.meta["areas"]
        self._names = Strings.load("names", arrays)
        self._index = NameIndex.load("index", arrays)
        self._extents = np.sqrt(np.maximum(self._populations, 1_000) / (math.pi * _DENSITY))

    @classmethod
    def open(cls, home: HomeLike = None) -> Gazetteer:
        """Map the home's copy of the places, which the first call takes a second to make."""
        home = Home(home)
        with suppress(FileNotFoundError, DamagedError):
            return cls(Part(home.path / _FOLDER / _FILE))
        if not home.read_only:
            return cls(_made_in(home.folder(_FOLDER)))
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # a mapped file outlives its deletion
            return cls(_made_in(Path(folder)))

    def place(self, number: int) -> Place:
        name, area = self._names[number], self._areas[self._area_of[number]]
        return Place(
            name,
            area["country"][0],
            area["region"][0],
            float(self._latitudes[number]),
            float(self._longitudes[number]),
            float(self._extents[number]) + _OUTSKIRTS_KM,
            int(self._populations[number]),
            self._zones[self._zone_of[number]],
            foremost=self._towns(name)[:1] == [number],
        )

    def at(self, latitude: float, longitude: float) -> Place | None:
        number = int(self.nearest([latitude], [longitude])[0])
        return None if number < 0 else self.place(number)

    def nearest(self, latitudes: ArrayLike, longitudes: ArrayLike) -> Ints:
        """The town of each fix, or -1 in the wilds, at sea and for impossible coordinates."""
        fixes = np.array([latitudes, longitudes], float)
        towns = np.full(fixes.shape[1], -1, np.int32)
        sound = (np.abs(fixes.T) <= (90, 180)).all(axis=1)
        cells, within = np.divmod(np.rint(fixes[:, sound] / _STEP).astype(np.int64), _CELL)
        (row, column), (north, east) = cells, within
        keys = (row * 2_000 + column) * _CELL**2 + north * _CELL + east
        keys, places = np.unique(keys, return_inverse=True)
        spots = np.empty((2, len(keys)))
        spots[:, places] = (cells * _CELL + within) * _STEP
        _, starts = np.unique(keys // _CELL**2, return_index=True)
        found = [self._nearest_in_cell(*spots[:, a:b]) for a, b in pairwise([*starts.tolist(), len(keys)])]
        if found:
            towns[sound] = np.concatenate(found)[places]
        return towns

    def _nearest_in_cell(self, latitudes: Floats, longitudes: Floats) -> Ints:
        margin = 0.85  # degrees of latitude: the cell, the largest extent and the reach
        first, last = self._latitudes.searchsorted([latitudes[0] - margin, latitudes[0] + margin])
        apart = np.abs(self._longitudes[first:last] - longitudes[0])
        width = margin / math.cos(math.radians(min(abs(latitudes[0]) + margin, 90)))
        towns = first + ((apart < width) | (apart > 360 - width)).nonzero()[0]
        fixes, centres = directions(latitudes, longitudes), self._directions(towns)
        middle = directions(latitudes.mean(), longitudes.mean())
        spread = arc_km(fixes @ middle).max()
        in_reach = arc_km(centres @ middle) - self._extents[towns] <= spread + _REACH_KM
        towns, centres = towns[in_reach], centres[in_reach]
        if not len(towns):
            return np.full(len(latitudes), -1)
        distances, extents = arc_km(fixes @ centres.T), self._extents[towns]
        outside = distances - extents
        # GeoNames lists a city's districts as towns too. Within a city, size outweighs a kilometre or two.
        costs = np.where(outside < 0.3 * extents, (distances + 2) / extents, 100 + outside)
        return np.where(outside.min(axis=1) <= _REACH_KM, towns[costs.argmin(axis=1)], -1)

    def _directions(self, towns: Ints) -> Floats:
        return directions(self._latitudes[towns], self._longitudes[towns])

    def find(self, text: str) -> Place | None:
        """The place that a name most likely means: `Lisbon`, `Lisboa`, `Paris, Texas`, `Portugal`."""
        name, *around = (part.strip() for part in text.split(","))
        within = set(range(len(self._areas)))
        for area in filter(None, around):
            within &= {n for level in ("country", "region", "codes") for n in self._areas_named(area, level)}
        towns = [town for town in self._towns(name) if self._area_of[town] in within]
        if not around and (country := self._area(name, "country", within)):
            return country
        # `New York` is the city, but `Florida` is not the town in Uruguay.
        is_city = towns and (around or self._populations[towns[0]] >= _METROPOLIS)
        if not is_city and (region := self._area(name, "region", within)):
            return region
        return self.place(towns[0]) if towns else None

    def _towns(self, name: str) -> list[int]:
        """The towns with a name, likeliest first. A town's own name counts for more than its others."""
        key = fold(name)

        def claim(town: int) -> int:
            return int(self._populations[town]) * (20 if fold(self._names[town]) == key else 1)

        return sorted(set(self._index.named(name)), key=claim, reverse=True)

    def _areas_named(self, name: str, level: str) -> list[int]:
        return self._area_index.get((level, fold(name)), []) if name else []

    @cached_property
    def _area_index(self) -> dict[tuple[str, str], list[int]]:
        index = defaultdict(list)
        for number, area in enumerate(self._areas):
            for level, names in area.items():
                for name in set(map(fold, names)):
                    index[level, name].append(number)
        return index

    def _area(self, name: str, level: Literal["region", "country"], within: set[int]) -> Place | None:
        """A country or region, centred on its largest town and reaching to its furthest."""
        areas = [area for area in self._areas_named(name, level) if area in within]
        if not areas:
            return None
        towns = np.isin(self._area_of, areas).nonzero()[0]
        centre = self.place(int(towns[self._populations[towns].argmax()]))
        spread = distance_km(
            self._latitudes[towns], self._longitudes[towns], centre.latitude, centre.longitude
        )
        return centre._replace(
            name=self._areas[areas[0]][level][0],
            region=centre.region if level == "region" else "",
            radius_km=float(spread.max()) + _REACH_KM,
            population=int(self._populations[towns].sum()),
            level=level,
            foremost=True,
        )

    def contains(self, place: Place, latitudes: ArrayLike, longitudes: ArrayLike) -> NDArray[np.bool_]:
        """Which fixes lie in a place. There are no borders here: a fix is in the area of its town."""
        if place.level == "town":
            return distance_km(latitudes, longitudes, place.latitude, place.longitude) <= place.radius_km
        towns = self.nearest(latitudes, longitudes)
        return (towns >= 0) & np.isin(self._area_of[towns], self._areas_named(place.name, place.level))


def _made_in(folder: Path) -> Part:
    from segue.matching.places.geonames import write_places

    with atomic_write(folder / _FILE) as draft, PartWriter(draft) as part:
        write_places(part)
    return Part(folder / _FILE)
