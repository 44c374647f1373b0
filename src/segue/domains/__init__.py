"""Catalogues of items with their communities' ratings."""

from segue.domains.catalogue import Catalogue
from segue.domains.domain import About, Domain, Draft
from segue.domains.item import Item
from segue.domains.listings import Listings
from segue.domains.profile import Profile
from segue.domains.ratings import Ratings, Scale, Shard, Shards

__all__ = [
    "About",
    "Catalogue",
    "Domain",
    "Draft",
    "Item",
    "Listings",
    "Profile",
    "Ratings",
    "Scale",
    "Shard",
    "Shards",
]
