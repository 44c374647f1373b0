"""The bridge as a `Model`."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from segue.describing.describer import Describer
from segue.describing.parameters import Parameters
from segue.describing.subjects import Subject
from segue.describing.ties import Thing, Ties
from segue.domains import Catalogue, Domain
from segue.storage import Arrays, Floats, Ints, scoped
from segue.strategies.base import DEFAULT_ADVENTURE, PAGE, Evidence, Model, Query
from segue.strategies.bridge import Bridge
from segue.strategies.bridge.additions import Additions
from segue.strategies.bridge.newcomers import Newcomer, Reception
from segue.strategies.bridge.reading import QueryReader, Summands
from segue.strategies.bridge.reasons import Explainer
from segue.strategies.bridge.target import Target, Weights


class BridgeModel(Model):
    reads = frozenset({"adventure", "about"})

    def __init__(self, catalogue: Catalogue, arrays: Arrays, settings: Bridge) -> None:
        self._settings, meanings = settings, arrays["meanings"]
        target = partial(Target, latent=arrays["latent"].item())
        self._targets = {
            name: target(domain, scoped(f"to/{name}", arrays), meanings, settings)
            for name, domain in catalogue.domains.items()
        }
        ties = Ties(catalogue.vocabulary, scoped("topics", arrays), meanings, Parameters.of(settings))
        self.topics = ties.topics
        describer = Describer(catalogue, scoped("describer", arrays))
        self._reception = Reception(catalogue.vocabulary, describer, ties, self._targets, meanings)
        self._reader = QueryReader(catalogue, self._targets, self._reception, settings)
        self._explainer = Explainer(ties, self._reception, self._targets.values(), settings)
        self._additions: dict[str, tuple[Sequence[Subject], Additions, dict[Subject, Newcomer]]] = {}

    def score(self, query: Query) -> Floats:
        reading = self._reader.read(query)
        if reading.tastes is None:
            return reading.target.scores(reading.likes, reading.weights)
        best: Floats = reading.tastes.max(axis=0)
        return best

    def score_many(self, queries: Sequence[Query]) -> Floats:
        """Plain profiles of one length are summed together. The rest are left to `score`."""
        target, adventure = self._targets[queries[0].domain.name], queries[0].adventure
        scores = np.empty((len(queries), len(target.prior)), np.float32)
        lengths = np.array([len(query.profile.nodes) for query in queries])
        for length in np.unique(lengths):
            group = (lengths == length).nonzero()[0]
            asked = [queries[place] for place in group.tolist()]
            plain = np.array([length and not (query.about or query.new) for query in asked], bool)
            if plain.any():
                nodes = np.array([query.profile.nodes for query in asked])
                weights = np.array([query.profile.weights for query in asked], np.float32)
                scores[group], holds = self._reader.score_rows(target, nodes, weights, adventure)
                plain &= holds
            for place in group[~plain].tolist():
                scores[place] = self.score(queries[place])
        return scores

    def contributions(self, query: Query, items: Ints) -> tuple[Ints, Floats]:
        """The nodes that count and, as nodes × items, what each adds to each."""
        reading = self._reader.read(query)
        added, _ = reading.contributions(items)
        return reading.nodes, added

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        return self._explainer.of_items(self._reader.read(query), items)

    def score_new(self, query: Query, subjects: Sequence[Subject]) -> Floats:
        reading = self._reader.read(query)
        scores = self._added_to_new(reading, subjects, np.arange(len(subjects))).sum(axis=1)
        scores -= reading.weights.focus * reading.target.new_discount
        best: Floats = (scores if reading.levels is None else scores - reading.levels).max(axis=0)
        return best

    def explain_new(self, query: Query, subjects: Sequence[Subject], items: Ints) -> list[list[Evidence]]:
        reading = self._reader.read(query)
        added = self._added_to_new(reading, subjects, items).max(axis=0)
        new = self._new_items(reading.target, subjects).newcomers
        return self._explainer.of_things(reading, added, [new[item].thing for item in items.tolist()])

    def appeal(self, domain: Domain, item: int, source: Domain) -> Floats:
        """Each like counts as one of ten such. No profile is read whole, so their agreement is a guess."""
        target, settings = self._targets[domain.name], self._settings
        likes, ones = target.likes(self._reader.slots(target, source.nodes)), np.ones(len(source), np.float32)
        kept = self._reader.scales(target.has_tastes, DEFAULT_ADVENTURE).kept(likes, likes.fans * PAGE)
        weights = Weights(kept, kept * (settings.nearness + settings.focus * settings.guess), ones, ones[:1])
        added, _ = target.contributions(likes, weights, np.array([item]), summed=False)
        return added[:, 0]

    def things(self, nodes: Ints) -> list[Thing]:
        """What each of some items or articles is about."""
        slots = self._reader.slot_by_node.take(nodes)
        articles = iter(self._reception.articles(nodes[slots == 0].tolist()))
        return [self._explainer.thing(slot) if slot else next(articles).thing for slot in slots.tolist()]

    def _added_to_new(self, reading: Summands, subjects: Sequence[Subject], items: Ints) -> Floats:
        """Tastes × likes × some of the new items."""
        additions = self._new_items(reading.target, subjects)
        meanings = np.stack([self._explainer.thing(key).meaning for key in reading.like_keys()])
        tastes = reading.each_taste()
        return np.stack([additions.contributions(reading.likes, taste, meanings, items) for taste in tastes])

    def _new_items(self, target: Target, subjects: Sequence[Subject]) -> Additions:
        """The same sequence gives the same answer at once, and a changed one describes only what is new."""
        last, additions, known = self._additions.get(target.domain.name, ((), None, {}))
        if additions is None or subjects is not last:
            keys = [subject._replace(tags=tuple(subject.tags)) for subject in subjects]
            if new := [key for key in keys if key not in known]:
                known = known | dict(zip(new, self._reception.introduce(new, encode=True), strict=True))
            newcomers = [known[key] for key in keys]
            additions = Additions(newcomers, target, len(self._reception.meanings), self._settings)
            self._additions[target.domain.name] = subjects, additions, dict(zip(keys, newcomers, strict=True))
        return additions
