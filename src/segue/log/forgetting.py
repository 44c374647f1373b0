"""Choosing what to erase: events, and whatever else would betray them."""

from collections.abc import Sequence

import numpy as np

from segue import matching
from segue.domains import Catalogue
from segue.errors import SegueError
from segue.log.contexts import Context
from segue.log.selection import check_names, plain_filters, source_named
from segue.log.store import Transaction, View
from segue.log.store.view import wall_clock
from segue.storage import Mask
from segue.vocabulary import fold


def forget(store: Transaction, catalogue: Catalogue, context: Context, articles: Sequence[str]) -> int:
    """Erase the events that pass every filter given, or all if none is, and return how many."""
    view = View(store)
    check_names(context, view.source_ids)
    masks = [np.ones(len(view.events), bool), *plain_filters(view, context)]
    titles = [_title(view, catalogue, text) for text in articles]
    if articles:
        masks.append(_about(view, catalogue, {*map(fold, articles), *map(fold, titles)}))
    events = view.events["id"][np.logical_and.reduce(masks)].tolist()
    if not (articles or context.since or context.until):  # whole sources, which a sync would bring back
        _stop_syncing(store, {source_named(word, view.source_ids) for word in context.source})
    _forget_showings(store, catalogue, context, titles)  # what was recommended betrays its source too
    for title in titles:
        store.names.drop_candidate(title)
    store.synced.mark_forgotten(events)
    store.erase(events)
    return len(events)


def _title(view: View, catalogue: Catalogue, text: str) -> str:
    """What a text means. The log's own names come first, however a catalogue would read them."""
    key, names = fold(text), view.store.names.meanings()
    meanings = {article for _, _, article in names if article and fold(article) == key}
    meanings = meanings or {article or text for _, name, article in names if fold(name) == key}
    if len(set(map(fold, meanings))) > 1:
        raise SegueError(f"{text!r} could be any of: {', '.join(sorted(meanings))}. Say which to forget.")
    if meanings:
        return min(meanings)
    if any(fold(title) == key for _, title in view.store.subjects.titles()):
        return text
    return matching.Matcher.of(catalogue).require(text).article  # a slip is offered, never acted on


def _about(view: View, catalogue: Catalogue, keys: set[str]) -> Mask:
    """The events whose names mean these articles, or are theirs. Failing those, any with such a title."""
    meant = {number for number, name, article in view.store.names.meanings() if fold(article or name) in keys}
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
