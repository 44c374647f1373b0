"""A picture of a person's taste: `grouping` splits their likes, `naming` and `layout` present the groups."""

from segue.recommender.mapping.mapmaker import Mapmaker
from segue.recommender.mapping.records import MappedTaste, MappedWork, TasteMap, TasteYear

__all__ = ["Mapmaker", "MappedTaste", "MappedWork", "TasteMap", "TasteYear"]
