"""What every comparison and study does: name the strategies, fit each, and keep why any cannot serve."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TypeAlias

from segue.domains import Catalogue
from segue.encoding.store import encoder_in
from segue.errors import CannotServeError, Note, SegueError
from segue.evaluation.protocols import Split
from segue.evaluation.report import Evaluation, Figures
from segue.evaluation.report.plots import Plot
from segue.evaluation.scoring import Fitted, Performance, run
from segue.evaluation.settings import Settings
from segue.storage import Home, HomeLike, Snapshot
from segue.storage.threads import Mapper
from segue.strategies import DEFAULT, Strategy, parse, strategy_named, strategy_names, to_spec
from segue.vocabulary import Pages, Vocabulary, write_vocabulary

BASELINE = "popular"

Strategies: TypeAlias = str | Iterable[str] | Mapping[str, Strategy]
"""Names, `name:setting=value`, TOML files or `all`; or labels with objects. None at all means the default."""

_log = logging.getLogger(__name__)


def load_catalogue(home: HomeLike = None, *, mapper: Mapper = map) -> Catalogue:
    """A home's domains with their ratings. They need not be built, and a build is left as it is.

    `mapper` runs the work on shards of ratings, in splitting and in fitting.
    """
    from segue.domains.store import load_drafts
    from segue.vocabulary.graph import stored_vocabulary

    def read(snapshot: Snapshot) -> Catalogue:
        if not snapshot.under("domain"):
            message = "There is nothing to evaluate: the starter catalogue has no ratings."
            raise SegueError(message, "nothing-to-build")
        vocabulary = stored_vocabulary(snapshot) or _empty_vocabulary(Home(home))
        drafts = load_drafts(snapshot, vocabulary, mapper=mapper)
        return Catalogue.of(vocabulary, drafts, encoder_in(snapshot, mapper))

    return Home(home).read(read)


def _empty_vocabulary(home: Home) -> Vocabulary:
    """It is kept in a file, since workers open a vocabulary by its path."""
    _log.warning(Note("There is no vocabulary, so only ratings count.", "no-vocabulary"))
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
            if text.strip().lower() == "all":
                chosen |= _installed()
            else:
                label, strategy = parse(text)
                chosen[text if ":" in text and not text.lower().endswith(".toml") else label] = strategy
    chosen = chosen or {DEFAULT: strategy_named(DEFAULT)}
    return chosen | {BASELINE: chosen.get(BASELINE, strategy_named(BASELINE))}


def _installed() -> Iterator[tuple[str, Strategy]]:
    for name in strategy_names():
        try:
            yield name, strategy_named(name)
        except SegueError as error:  # a plug-in that is broken, or that has a setting with no default
            _log.warning("%s", error)


class Trial:
    """Some strategies on one split."""

    def __init__(self, split: Split, strategies: Strategies, settings: Settings) -> None:
        self.split = split
        self.settings = settings
        self.strategies = labelled(strategies)
        self.unserved: dict[str, str] = {}

    @contextmanager
    def serving(self, label: str) -> Iterator[None]:
        """A strategy that cannot serve is listed with its reason, and the trial goes on."""
        try:
            yield
        except CannotServeError as error:
            self.unserved[label] = str(error)

    def fitted(self) -> Iterator[tuple[str, Fitted]]:
        """The strategies one by one, so that their models are not all in memory."""
        train = self.split.train
        for label, strategy in self.strategies.items():
            _log.info("Evaluating %s on %s", label, self.split.domain)
            with self.serving(label):
                yield label, Fitted.of(strategy, train)

    def rankings(self) -> dict[str, Performance]:
        results = {}
        for label, fitted in self.fitted():
            with self.serving(label):
                results[label] = run(fitted, self.split, self.settings)
        return results

    def report(self, protocol: str, tables: Mapping[str, Figures], plots: Sequence[Plot] = ()) -> Evaluation:
        split, target = self.split, self.split.target
        facts = {
            "domain": target.name,
            "test_users": len({case.user for case in split.cases}),
            "items": split.size,
            "training_members": target.about.members,
        }
        for name in ("top", "adventure", "fold", "seed", "liked_from"):
            facts[name] = getattr(self.settings, name)
        specs = {label: to_spec(strategy) for label, strategy in self.strategies.items()}
        filled = {name: table for name, table in tables.items() if table.rows}
        return Evaluation(protocol, split.title, facts, filled, plots, self.unserved, specs)
