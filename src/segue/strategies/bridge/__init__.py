"""The default strategy: what each community likes together, joined across domains by what things are about.

`spaces` learns each domain's taste space and aligns them, `community` what goes with what inside one, and
`shared` from people who rated in two. `near` finds the items that are about the same things, and `loans`
lifts those with no ratings. `fitting` joins all that into each `target`'s `tables`. `reading` turns a query
into rows of them, which `weighing` weighs and `tastes` groups; `newcomers` and `additions` place what has no
row. `model` scores, and `reasons` explains.
"""

import math
from dataclasses import dataclass
from typing import Annotated

from segue.domains import Catalogue
from segue.storage import Arrays
from segue.strategies.base import Model, Strategy
from segue.strategies.helpers.settings import Bounds, Count, NonNegative, Positive


@dataclass(frozen=True, kw_only=True)
class Bridge(Strategy):
    name = "bridge"

    # Describing items
    dimensions: Annotated[int, Bounds(4)] = 128  # of a meaning
    latent: Count = 32  # dimensions that each domain's concepts give it, where there is no encoder
    guess: Annotated[float, Bounds(0.01, 1)] = 0.5  # what weak evidence weighs, as a name beside a text
    links: NonNegative = 17.0  # what shared concepts weigh in nearness, times the cosine of the meanings
    direct: NonNegative = 0.2  # what a direct link between two items adds to those

    # Learning from communities
    factors: Annotated[int, Bounds(4)] = 64  # dimensions of a taste space
    smoothing: NonNegative = 1.5  # how far concepts move an item with few likes in that space
    few: Positive = 4.0  # likes: what is learnt from this many about an item is trusted halfway
    many: Positive = 3000.0  # the same about a whole community, or a profile's fans
    penalty: Positive = 100.0  # of the regression between items of one domain
    rarity: NonNegative = 0.12  # how much more a like of a rare item says there

    # Scoring
    taste: NonNegative = 1.1  # scales the term that crosses taste spaces
    nearness: NonNegative = 1.1  # scales the term for what items are about
    community: NonNegative = 20.0  # scales the regression's answer
    focus: NonNegative = 20.0  # what the default adventure adds to nearness, for likes that agree
    flatten: NonNegative = 0.13  # how far an item's fame counts against that
    obscurity: NonNegative = 0.4  # and how far its having few likes does

    # Reading a profile
    doubt: Positive = 0.5  # likes of nothing that it is taken to have, so that one like says less than three
    alike: Annotated[float, Bounds(0.01, 0.9)] = 0.34  # the mean cosine from which a like agrees with it
    native: Positive = 0.85  # how far a meaning must face the target to count whole, beside a usual item's
    grip: NonNegative = 0.3  # the focus that a like keeps though it agrees with none, times its share
    tastes: Count = 4  # the most that it is split into

    # Trading accuracy for time and memory
    axes: Count = 22  # of a taste, and of a meaning, that a query reads: those that vary most
    length: Count = 96  # items that one like lifts by nearness, and by its community
    head: Count = 2500  # the most liked items of a domain, which get the full regression

    @property
    def close(self) -> float:
        """The cosine of two things that are each alike to a third. Below it, things are unrelated."""
        return self.alike**2

    @property
    def same(self) -> float:
        """The cosine at which things agree wholly: two that are each the same as a third are alike."""
        return math.sqrt(self.alike)

    def fit(self, catalogue: Catalogue) -> Arrays:
        from segue.strategies.bridge.fitting import fit

        return fit(catalogue, self)

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        from segue.strategies.bridge.model import BridgeModel

        return BridgeModel(catalogue, arrays, self)
