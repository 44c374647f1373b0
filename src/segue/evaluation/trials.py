"""What every comparison and study does: name the strategies, fit each, and keep why any cannot serve."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias, TypeVar

from segue.domains import Catalogue
from segue.domains.ratings import Mapper
from segue.errors import CannotServeError, SegueError
from segue.evaluation.protocols import Split
from segue.evaluation.report import Plot, Report, Table
from segue.evaluation.scoring import Fitted
from segue.evaluation.settings import Settings
from segue.storage import Home, HomeLike, Snapshot
from segue.strategies import DEFAULT, STRATEGIES, Strategy, parse, strategy_named, to_spec
from segue.vocabulary import Pages, Vocabulary, write_vocabulary

BASELINE = "popular"

Strategies: TypeAlias = str | Iterable[str] | Mapping[str, Strategy]
"""Names, `name:setting=value`, TOML files or `all`; or labels with objects. None at all means the default."""

T = TypeVar("T")
_log = logging.getLogger(__name__)


def load_catalogue(home: HomeLike = None, *, mapper: Mapper = map) -> Catalogue:
    """A home's domains with their ratings. They need not be built, and a build is left as it is.

    `mapper` runs the work on shards of ratings, in splitting and in fitting.
    """
    from segue.domains.layout import vocabulary_in
    from segue.domains.store import load_drafts

    def read(snapshot: Snapshot) -> Catalogue:
        if not snapshot.under("domain"):
            raise SegueError(
                "There is nothing to evaluate: the starter catalogue has no ratings. "
                "Run `segue setup`, or `segue domain add`."
            )
        vocabulary = vocabulary_in(snapshot) or _empty_vocabulary(Home(home))
        return Catalogue.of(vocabulary, [d.run_by(mapper) for d in load_drafts(snapshot, vocabulary)])

    return Home(home).read(read)


def _empty_vocabulary(home: Home) -> Vocabulary:
    """It is kept in a file, since workers open a vocabulary by its path."""
    _log.warning("There is no vocabulary, so only ratings count. See `segue vocab --help`.")
    inner = Home(home.folder("no-vocabulary"))
    with inner.edit() as edit:
        if "vocabulary" not in edit:
            with edit.write("vocabulary") as part:
                write_vocabulary(part, Pages([]), [])
    return Vocabulary.open(inner)


def labelled(strategies: Strategies) -> dict[str, Strategy]:
    """The strategies by label, and `popular`. Settings stay in a label, so that two of a kind can meet."""
    if isinstance(strategies, Mapping):
        chosen = dict(strategies)
    else:
        chosen = {}
        for text in [strategies] if isinstance(strategies, str) else strategies:
            for each in STRATEGIES if text.strip().lower() == "all" else [text]:
                label, strategy = parse(each)
                chosen[each if ":" in each and not each.lower().endswith(".toml") else label] = strategy
    chosen = chosen or {DEFAULT: strategy_named(DEFAULT)}
    return chosen | {BASELINE: chosen.get(BASELINE, strategy_named(BASELINE))}


class Trial:
    """Some strategies on one split."""

    def __init__(self, split: Split, strategies: Strategies, settings: Settings) -> None:
        self.split = split
        self.settings = settings
        self.strategies = labelled(strategies)
        self.unserved: dict[str, str] = {}

    def each(self, measure: Callable[[Fitted], T]) -> dict[str, T]:
        """Fit and measure the strategies one by one, so that only one model is in memory."""
        train, measured = self.split.train, {}
        for label, strategy in self.strategies.items():
            _log.info("Evaluating %s on %s", label, self.split.domain)
            try:
                measured[label] = measure(Fitted.of(strategy, train))
            except CannotServeError as error:
                self.unserved[label] = str(error)
        return measured

    def report(self, protocol: str, tables: Mapping[str, Table], plots: Sequence[Plot] = ()) -> Report:
        split, target = self.split, self.split.target
        sizes = {
            "domain": target.name,
            "test_users": len({case.user for case in split.cases}),
            "items": len(target) if split.candidates is None else int(split.candidates.sum()),
            "training_members": target.about.members,
        }
        settings = {
            name: getattr(self.settings, name) for name in ("top", "adventure", "fold", "seed", "liked_from")
        }
        specs = {label: to_spec(strategy) for label, strategy in self.strategies.items()}
        return Report(protocol, split.title, sizes | settings, tables, plots, self.unserved, specs)
