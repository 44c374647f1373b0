"""Strategies that fit each domain, or each group of domains, on its own."""

import logging
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from segue.domains import Catalogue, Domain
from segue.errors import CannotServeError
from segue.storage import Arrays, Floats, Ints, Strings, prefixed, scoped
from segue.strategies.base import Evidence, Model, Query
from segue.strategies.memory import TooLargeError
from segue.strategies.settings import Checked

M = TypeVar("M", bound=Model)
Group = Sequence[Domain]


class Grouped(Checked):
    """A group that cannot be fitted does not stop the others: its reason is stored, and told on request."""

    def groups(self, catalogue: Catalogue) -> list[Group]:
        return [[domain] for domain in catalogue.domains.values()]

    @abstractmethod
    def fit_group(self, catalogue: Catalogue, group: Group) -> Arrays:
        """Raises `CannotServeError` if the group lacks what it takes."""

    def fit(self, catalogue: Catalogue) -> Arrays:
        arrays: Arrays = {}
        fitted, refusals = False, []
        for group in self.groups(catalogue):
            try:
                arrays |= prefixed(group[0].name, self.fit_group(catalogue, group))
                fitted = True
            except CannotServeError as lack:
                arrays |= Strings.of([str(lack)]).save(f"{group[0].name}/lack")
                if isinstance(lack, TooLargeError):
                    refusals.append(lack)
        for refusal in refusals:
            if not fitted:
                raise refusal
            logging.getLogger(__name__).warning("%s", refusal)
        return arrays


class GroupedModel(Model, Generic[M]):
    """Hands each query to the model of its domain's group."""

    def __init__(self, groups: list[Group], arrays: Arrays, open_group: Callable[[Group, Arrays], M]) -> None:
        self._models: dict[str, M | str] = {}
        for group in groups:
            own = scoped(group[0].name, arrays)
            model = Strings.load("lack", own)[0] if "lack/text" in own else open_group(group, own)
            self._models |= dict.fromkeys((domain.name for domain in group), model)

    def of(self, domain: Domain) -> M:
        model = self._models[domain.name]
        if isinstance(model, str):
            raise CannotServeError(model)
        return model

    def score(self, query: Query) -> Floats:
        return self.of(query.domain).score(query)

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        return self.of(query.domain).explain(query, items)
