"""The default strategy: learn each community's taste space, and let Wikipedia align the spaces.

`links` and `concepts` describe items by what is around them, `spaces` learns a domain's taste space,
`community` what goes with what inside it, and `shared` from people who rated in two. `fitting` joins them
into a `target`'s tables, `model` scores from those, and `paths` finds the links behind a score.
"""

from dataclasses import dataclass

from segue.domains import Catalogue
from segue.storage import Arrays
from segue.strategies.base import Model, Strategy
from segue.strategies.bridge.model import BridgeModel
from segue.strategies.helpers.settings import Count, NonNegative, Positive


@dataclass(frozen=True, kw_only=True)
class Bridge(Strategy):
    name = "bridge"

    factors: Count = 56  # dimensions of a taste space
    smoothing: NonNegative = 1.5  # how far links move an item with few ratings in that space
    penalty: Positive = 100.0  # of the regression between items of one domain
    taste: NonNegative = 1.0  # scales the term that crosses taste spaces
    nearness: NonNegative = 1.0  # scales the term for direct links

    def fit(self, catalogue: Catalogue) -> Arrays:
        from segue.strategies.bridge.fitting import fit

        return fit(catalogue, factors=self.factors, smoothing=self.smoothing, penalty=self.penalty)

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        return BridgeModel(catalogue, arrays, taste=self.taste, nearness=self.nearness)
