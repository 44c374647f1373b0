"""Catalogues of items with their communities' ratings."""

from segue.domains.catalogue import Catalogue
from segue.domains.domain import About, Domain, Draft, Item
from segue.domains.profile import Profile
from segue.domains.ratings import Ratings, Scale, Shard, Shards

__all__ = ["About", "Catalogue", "Domain", "Draft", "Item", "Profile", "Ratings", "Scale", "Shard", "Shards"]
