"""Building models into a home, and loading them from it.

A build keeps the vocabulary that it was made from, so it goes on answering while data is added.
It then says that it is out of date.
"""

import logging
import time
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from segue.domains import Catalogue
from segue.domains.ratings import Mapper
from segue.errors import DamagedError, SegueError
from segue.recommender.core import Recommender
from segue.storage import Edit, Home, HomeLike, Snapshot
from segue.strategies import DEFAULT, STRATEGIES, Model, Strategy, from_spec, strategy_named, to_spec
from segue.vocabulary import Pages, Vocabulary, write_vocabulary

LAYOUT = 1  # of a build's arrays. A build of another layout is made again from the stored data.
STARTER_NOTE = "From the small, model-written starter catalogue. Run `segue setup` for a full one."
STALE_NOTE = "The data has changed since these models were built. Run `segue build` to use it."
_OTHER_VERSION = "These models were built by another version of Segue. Run `segue build`."

_log = logging.getLogger(__name__)


class StaleBuildWarning(UserWarning):
    """The models are older than the vocabulary or the domains."""


class Built(NamedTuple):
    items: dict[str, int]  # by domain
    seconds: dict[str, float]  # by strategy

    def __str__(self) -> str:
        domains = ", ".join(f"{name} ({count:,} items)" for name, count in self.items.items())
        return f"Built {', '.join(self.seconds)} for {domains} in {sum(self.seconds.values()):.1f} s."


def build(
    home: HomeLike = None,
    strategies: Iterable[str] | Mapping[str, Strategy] = (),
    *,
    drop: Sequence[str] = (),
    mapper: Mapper | None = None,
) -> Built:
    """Fit the default strategy, those built before (less `drop`) and `strategies`, and swap them in.

    A strategy is a name, `name:setting=value` or a TOML file; or give a mapping of labels to objects.
    `mapper` runs the work on each shard of ratings: by default on threads.
    """
    from segue.domains.store import load_drafts
    from segue.storage.threads import on_threads
    from segue.strategies.registry import parse

    asked = dict(strategies) if isinstance(strategies, Mapping) else dict(map(parse, strategies))
    home = Home(home)
    if not home.snapshot().under("domain"):
        if not asked:
            raise SegueError("There is nothing to build yet. Run `segue setup`, or `segue domain add`.")
        home = _starter(home)
    with home.edit() as edit:
        kept = {label: strategy for label, strategy in _built_before(edit) if label not in drop}
        chosen = {name: strategy_named(name) for name in (DEFAULT, "popular")} | kept | asked
        edit.drop("build")
        vocabulary = _keep_vocabulary(edit)
        catalogue = Catalogue.of(
            vocabulary, [d.run_by(mapper or on_threads) for d in load_drafts(edit, vocabulary)]
        )
        with edit.write("build/catalogue") as part:
            part.meta |= {"layout": LAYOUT, "sources": _sources(edit)}
            catalogue.save(part)
        seconds = {label: _fit(edit, catalogue, label, strategy) for label, strategy in chosen.items()}
    return Built({name: len(domain) for name, domain in catalogue.domains.items()}, seconds)


def load(home: HomeLike = None) -> Recommender:
    """The recommender last built in a home or, until that has a domain, the starter catalogue's."""
    home = Home(home)
    if not home.snapshot().under("domain"):
        return _starter(home).read(lambda snapshot: _open(snapshot, starter=True))
    recommender = home.read(_open)
    if STALE_NOTE in recommender.notes:
        warnings.warn(STALE_NOTE, StaleBuildWarning, stacklevel=2)
    return recommender


def _starter(home: Home) -> Home:
    from segue.starter import starter_home

    return starter_home(home, LAYOUT, build)


def _sources(snapshot: Snapshot) -> dict[str, str]:
    return {key: file for key, file in snapshot.files.items() if not key.startswith("build/")}


def _built_before(snapshot: Snapshot) -> Iterator[tuple[str, Strategy]]:
    for label in snapshot.under("build/model"):
        try:
            yield label, from_spec(snapshot.open(f"build/model/{label}").meta["spec"])
        except DamagedError:
            _log.warning("The settings of %s were lost with its damaged file.", label)
            if label in STRATEGIES:
                yield label, strategy_named(label)


def _keep_vocabulary(edit: Edit) -> Vocabulary:
    if "vocabulary" in edit:
        edit.files["build/vocabulary"] = edit.files["vocabulary"]
    else:
        _log.warning("There is no vocabulary, so nothing links the domains. See `segue vocab --help`.")
        with edit.write("build/vocabulary") as part:
            write_vocabulary(part, Pages([]), [])
    return Vocabulary(edit.open("build/vocabulary"))


def _fit(edit: Edit, catalogue: Catalogue, label: str, strategy: Strategy) -> float:
    start = time.perf_counter()
    arrays = strategy.fit(catalogue)
    with edit.write(f"build/model/{label}") as part:
        part.meta["spec"] = to_spec(strategy)
        part.add(arrays)
    return time.perf_counter() - start


def _open(snapshot: Snapshot, *, starter: bool = False) -> Recommender:
    if "build/catalogue" not in snapshot:
        raise SegueError("The domains have not been built yet. Run `segue build`.")
    part = snapshot.open("build/catalogue")
    if part.meta["layout"] != LAYOUT:
        raise SegueError(_OTHER_VERSION)
    catalogue = Catalogue.load(Vocabulary(snapshot.open("build/vocabulary")), part)
    models = _StoredModels(snapshot, catalogue, fit_others=starter)
    remaining = [domain for name, domain in catalogue.domains.items() if name in snapshot.under("domain")]
    notes = [STARTER_NOTE] if starter else [STALE_NOTE] if part.meta["sources"] != _sources(snapshot) else []
    return Recommender(catalogue.with_domains(remaining), models, notes=notes)


class _StoredModels(Mapping[str, Model]):
    """Maps every model's file at once, so that it outlives a rebuild, but opens a model on first use."""

    def __init__(self, snapshot: Snapshot, catalogue: Catalogue, *, fit_others: bool) -> None:
        self._catalogue = catalogue
        self._parts = {
            label: snapshot.open(f"build/model/{label}") for label in snapshot.under("build/model")
        }
        self._fit_others = fit_others  # the starter is small enough to fit any strategy on the spot
        self._models: dict[str, Model] = {}

    def __getitem__(self, label: str) -> Model:
        if label not in self._models:
            if label not in self._parts and self._fit_others and label in STRATEGIES:
                strategy = strategy_named(label)
                arrays = strategy.fit(self._catalogue)
            else:
                strategy, arrays = from_spec(self._parts[label].meta["spec"]), self._parts[label].arrays
            try:
                self._models[label] = strategy.open(self._catalogue, arrays)
            except KeyError as error:  # an array that it lacks, which must not pass for an unknown label
                raise SegueError(_OTHER_VERSION) from error
        return self._models[label]

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_models": {}}  # a worker maps the same files

    def __contains__(self, label: object) -> bool:
        return label in self._parts

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)
