"""The default strategy: what each community likes together, joined across domains by what things are about.

`spaces` learns each domain's taste space and aligns them, `community` what goes with what inside one, and
`shared` from people who rated in two. `near` finds the items that are about the same things. `fitting` joins
those into each `target`'s tables. `tastes` weighs and groups a profile, `newcomers` and `additions` place
what has no row in those tables, `loans` lifts what has no ratings, `model` scores, and `reasons` explains.

Every number that shapes a score is a setting here.
"""

from dataclasses import dataclass
from typing import Annotated

from segue.domains import Catalogue
from segue.storage import Arrays
from segue.strategies.base import Model, Strategy
from segue.strategies.helpers.settings import Bounds, Count, NonNegative, Positive, Share


@dataclass(frozen=True, kw_only=True)
class Bridge(Strategy):
    name = "bridge"

    # Describing items
    dimensions: Annotated[int, Bounds(4)] = 128  # of a meaning
    words: NonNegative = 0.85  # what an item's words weigh, beside its links
    names: NonNegative = 0.5  # what its name weighs in its meaning, beside each of its texts
    direct: NonNegative = 0.3  # what it weighs as a concept of its own, so that a direct link counts most
    links: NonNegative = 3.2  # what shared concepts weigh in nearness, beside meaning

    # Learning from communities
    factors: Count = 32  # dimensions of a taste space
    smoothing: NonNegative = 1.0  # how far concepts move an item with few likes in that space
    few: Positive = 3.0  # likes: what is learnt from this many about an item is trusted halfway
    many: Positive = 3000.0  # the same about a whole community
    penalty: Positive = 100.0  # of the regression between items of one domain
    rarity: NonNegative = 0.12  # how much more a like of a rare item says there

    # Scoring
    taste: NonNegative = 1.1  # scales the term that crosses taste spaces
    nearness: NonNegative = 1.1  # scales the term for what items are about
    community: NonNegative = 20.0  # scales the regression's answer
    inside: Share = 0.03  # what is left of taste and nearness where the community knows both like and item
    focus: NonNegative = 44.0  # what the default adventure adds to nearness, for likes that agree
    flatten: NonNegative = 2.8  # how far such likes weaken popularity
    alike: Annotated[float, Bounds(0, 0.5)] = 0.29  # the cosine at which two likes start to agree
    same: Annotated[float, Bounds(0.51, 1)] = 0.78  # and at which they agree wholly
    minority: Annotated[float, Bounds(0.01, 1)] = 0.25  # the least share of a profile that is a taste

    # Trading accuracy for time and memory
    length: Count = 64  # items that one like lifts by nearness
    head: Count = 2500  # the most liked items of a domain, which get the full regression
    reach: Count = 30_000  # the best-known ones, which are compared with every like
    passes: Count = 6  # over the ratings, to find a taste space
    budget: Count = 30_000_000  # links, or pairs of ratings, that are read at a time

    def fit(self, catalogue: Catalogue) -> Arrays:
        from segue.strategies.bridge.fitting import fit

        return fit(catalogue, self)

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        from segue.strategies.bridge.model import BridgeModel

        return BridgeModel(catalogue, arrays, self)
