"""Choosing what to erase: events, and whatever else would betray them."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from segue import matching
from segue.domains import Catalogue
from segue.errors import SegueError
from segue.log.contexts import Context
from segue.log.events import Precision
from segue.log.selection import check_names, plain_filters, source_named
from segue.log.store import Transaction, View
from segue.log.store.view import clock_reading, wall_clock
from segue.storage import Mask
from segue.vocabulary import fold


@dataclass
class Erasure:
    """What goes when something is forgotten, or an import is undone."""

    events: int = 0
    sources: dict[str, int] = field(default_factory=dict)  # those events, by source
    changed: int = 0  # events that stay, without what is erased of them: some viewings, or one import's word
    corrections: int = 0  # of names that no event has any more
    unsynced: list[str] = field(default_factory=list)  # paths that would bring the events back
    set_aside: int = 0  # damaged or lost logs that a repair kept, which can only be erased whole


Texts = str | Sequence[str] | None
Confirm = Callable[[Erasure], bool]
"""Is told what is about to be erased, and says whether to go on."""


def scope(
    source: Texts, since: str | None, until: str | None, article: Texts, *, everything: bool
) -> tuple[Context, Sequence[str]]:
    """The context and the articles to forget. Nothing that is left blank may widen them."""
    given = [text for texts in (source, since, until, article) for text in _listed(texts)]
    if not all(text.replace(",", "").strip() for text in given):
        raise SegueError("One of the values is empty, and would erase more than was meant. Fill it in.")
    if bool(given) == everything:
        raise SegueError("Say what to forget: a source, an interval or an article, or else everything.")
    return Context(source=_listed(source), since=since, until=until), _listed(article)


def _listed(given: Texts) -> Sequence[str]:
    return [given] if isinstance(given, str) else given or []


def forget(store: Transaction, catalogue: Catalogue, context: Context, articles: Sequence[str]) -> Erasure:
    """Erase the events that pass every filter given, or all if none is."""
    view = View(store, overruled=True)
    check_names(context, view.source_ids)
    titles = [_title(view, catalogue, text) for text in articles]
    masks = [np.ones(len(view.events), bool), *plain_filters(view, Context(source=context.source))]
    if articles:
        masks.append(_about(view, catalogue, {*map(fold, articles), *map(fold, titles)}))
    meant = np.logical_and.reduce(masks)
    chosen = np.logical_and.reduce([meant, *plain_filters(view, context)])
    ids = view.events["id"]
    stays = np.isin(ids, ids[~chosen])  # a film that was also seen outside the interval
    with _accounted(store) as erasure:
        if context.since or context.until:
            trimmed = store.tellings.trim(ids[meant & stays & ~view.again].tolist(), _outside(context))
            erasure.changed = len(trimmed)
            store.synced.mark_forgotten(trimmed)
        elif not articles:  # whole sources, which a sync would bring back
            _stop_syncing(store, {source_named(word, view.source_ids) for word in context.source})
        _forget_showings(store, catalogue, context, titles)  # what was recommended betrays its source too
        for title in {*titles, *articles}:
            store.drop_traces(title)
        events = ids[~stays & ~view.again].tolist()
        store.synced.mark_forgotten(events)
        erasure.sources = store.erase(events)
    return erasure


def undo(store: Transaction, number: int) -> Erasure:
    """Leave the log as it would be if this import had never been made."""
    record = store.imports.numbered(number)
    with _accounted(store) as erasure:
        for root in record.roots if record.synced else ():
            store.synced.remove(root)
        erasure.sources, erasure.changed = store.withdraw(number)
    return erasure


@contextmanager
def _accounted(store: Transaction) -> Iterator[Erasure]:
    erasure, corrected, synced = Erasure(), store.names.corrections().keys(), store.synced.paths()
    yield erasure
    erasure.events = sum(erasure.sources.values())
    erasure.corrections = len(corrected - store.names.corrections().keys())
    erasure.unsynced = sorted(set(synced).difference(store.synced.paths()))


def _outside(context: Context) -> Callable[[int, Precision], bool]:
    first, last = context.interval

    def is_outside(time: int, precision: Precision) -> bool:
        return not first <= clock_reading(time, precision) <= last

    return is_outside


def _title(view: View, catalogue: Catalogue, text: str) -> str:
    """What a text means. The log's own names come first, however a catalogue would read them."""
    key, names = fold(text), view.store.names.meanings().values()
    meanings = {article for _, article in names if article and fold(article) == key}
    meanings = meanings or {article or text for name, article in names if fold(name) == key}
    if len(set(map(fold, meanings))) > 1:
        raise SegueError(f"{text!r} could be any of: {', '.join(sorted(meanings))}. Say which to forget.")
    if meanings:
        return min(meanings)
    if any(fold(title) == key for _, title in view.store.subjects.titles()):
        return text
    return matching.Matcher.of(catalogue).require(text).article  # a slip is offered, never acted on


def _about(view: View, catalogue: Catalogue, keys: set[str]) -> Mask:
    """The events whose names mean these articles, or are theirs. Failing those, any with such a title."""
    names = view.store.names.meanings()
    meant = {number for number, name in names.items() if fold(name.article or name.text) in keys}
    for name, items in view.store.names.same_items(catalogue).items():
        if all(fold(catalogue.name(item)) in keys for item in items):
            meant.add(name)
    if meant:
        return view.naming(meant)
    return view.about([subject for subject, title in view.store.subjects.titles() if fold(title) in keys])


def _stop_syncing(store: Transaction, sources: set[str]) -> None:
    """Drop the remembered paths that gave only these sources or, if none is named, all of them."""
    for synced in store.synced.all():
        if not sources or (synced.sources and sources.issuperset(synced.sources)):
            store.synced.remove(synced.path)


def _forget_showings(store: Transaction, catalogue: Catalogue, context: Context, titles: list[str]) -> None:
    first, last = context.interval
    showings = store.showings.all()
    clocks = wall_clock(np.array([showing.last for showing in showings], np.int64))
    store.showings.remove(
        showing.result
        for showing, clock in zip(showings, clocks, strict=True)
        if first <= clock <= last and (not titles or showing.result.current_name(catalogue) in titles)
    )
