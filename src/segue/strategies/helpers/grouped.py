"""Strategies that fit each domain, or each group of domains, on its own."""

import json
import logging
from abc import abstractmethod
from collections.abc import Callable, Mapping
from itertools import accumulate, pairwise
from typing import Generic, TypeVar

from segue.domains import Catalogue, Domain
from segue.errors import CannotServeError
from segue.storage import Arrays, Floats, Ints, Strings, prefixed, scoped
from segue.strategies.base import Evidence, Model, Query, Strategy

M = TypeVar("M", bound=Model)


class Group:
    """Domains that are fitted together, with their items laid side by side as columns.

    The sizes are stored with the model, so the columns stay right if a domain is later removed.
    """

    def __init__(self, catalogue: Catalogue, sizes: Mapping[str, int]) -> None:
        edges = pairwise(accumulate(sizes.values(), initial=0))
        self.catalogue, self.sizes = catalogue, sizes
        self.spans = {name: slice(*span) for name, span in zip(sizes, edges, strict=True)}
        self.width = sum(sizes.values())
        self.domains = [catalogue.domains[name] for name in sizes if name in catalogue.domains]

    def __str__(self) -> str:
        return " or ".join(domain.name for domain in self.domains)


class Grouped(Strategy):
    """A group that cannot be fitted does not stop the others: its reason is stored, and told on request."""

    def groups(self, catalogue: Catalogue) -> list[Group]:
        return [Group(catalogue, {name: len(domain)}) for name, domain in catalogue.domains.items()]

    @abstractmethod
    def fit_group(self, group: Group) -> Arrays:
        """Raises `CannotServeError` if the group lacks what it takes."""

    @abstractmethod
    def open_group(self, group: Group, arrays: Arrays) -> Model: ...

    def open(self, catalogue: Catalogue, arrays: Arrays) -> Model:
        return GroupedModel(catalogue, arrays, self.open_group)

    def fit(self, catalogue: Catalogue) -> Arrays:
        arrays: Arrays = {}
        index, refusals = [], []
        for number, group in enumerate(self.groups(catalogue)):
            lack = None
            try:
                arrays |= prefixed(str(number), self.fit_group(group))
            except CannotServeError as error:
                lack = [str(error), error.cause]
                if error.cause == "too-large":
                    refusals.append(error)
            index.append(json.dumps([group.sizes, lack]))
        for refusal in refusals:
            if not arrays:
                raise refusal
            logging.getLogger(__name__).warning("%s", refusal)
        return arrays | Strings.of(index).save("groups")


class GroupedModel(Model, Generic[M]):
    """Hands each query to the model of its domain's group."""

    def __init__(
        self, catalogue: Catalogue, arrays: Arrays, open_group: Callable[[Group, Arrays], M]
    ) -> None:
        self._models: dict[str, M | list[str]] = {}
        for number, (sizes, lack) in enumerate(map(json.loads, Strings.load("groups", arrays))):
            model = lack or open_group(Group(catalogue, sizes), scoped(str(number), arrays))
            self._models |= dict.fromkeys(sizes, model)

    def of(self, domain: Domain) -> M:
        model = self._models[domain.name]
        if isinstance(model, list):
            raise CannotServeError(*model)
        return model

    def score(self, query: Query) -> Floats:
        return self.of(query.domain).score(query)

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        return self.of(query.domain).explain(query, items)
