"""Erasing events, and all that was kept only for their sake."""

import json
from math import inf
from sqlite3 import Connection

from segue.domains import Catalogue
from segue.errors import SegueError
from segue.log.contexts import Context, clock_seconds
from segue.log.selection import plain_filters, source_named
from segue.log.store.events import digest
from segue.log.store.view import View
from segue.storage import Mask
from segue.vocabulary import fold


def forget(view: View, catalogue: Catalogue, context: Context, article: str | None) -> int:
    """Erase the events that pass every filter given, or all if none is, and return how many."""
    connection = view.connection
    doomed = view.events["id"] > 0
    for mask in plain_filters(view, context):
        doomed &= mask
    if article:
        doomed &= _about(view, catalogue, article)
    if not (article or context.since or context.until):  # whole sources, which a sync would bring back
        _stop_syncing(connection, [source_named(view, word) for word in context.sources])
    _forget_shown(connection, catalogue, context, article)  # what was recommended betrays its source too
    ids = json.dumps(view.events["id"][doomed].tolist())
    _mark_forgotten(connection, ids)
    connection.execute("DELETE FROM events WHERE id IN (SELECT value FROM json_each(?))", (ids,))
    sweep(connection)
    return int(doomed.sum())


def sweep(connection: Connection) -> None:
    """Delete what no event refers to any longer."""
    for statement in (
        "subjects WHERE NOT EXISTS (SELECT 1 FROM events WHERE subject = subjects.id)",
        "mentions WHERE subject NOT IN (SELECT id FROM subjects)",
        "people WHERE subject NOT IN (SELECT id FROM subjects)",
        "names WHERE id NOT IN (SELECT name FROM mentions)",
        "sources WHERE id NOT IN (SELECT source FROM subjects)",
    ):
        connection.execute(f"DELETE FROM {statement}")


def _title(catalogue: Catalogue, article: str) -> str:
    node = catalogue.find(article)
    return article.strip() if node is None else catalogue.name(node)


def _about(view: View, catalogue: Catalogue, article: str) -> Mask:
    """The events matched to an article, or unmatched under its name. Failing those, any with that title."""
    title, execute = _title(catalogue, article), view.connection.execute
    names = execute("SELECT id, text, article FROM names").fetchall()
    wanted = {fold(article), fold(title)}
    mask = view.naming(number for number, text, matched in names if fold(matched or text) in wanted)
    if not mask.any():
        spelled = [(number, matched) for number, text, matched in names if fold(text) in wanted]
        if len(meanings := sorted({matched for _, matched in spelled})) > 1:
            raise SegueError(f"{article!r} could be any of: {', '.join(meanings)}. Say which to forget.")
        titled = [
            subject for subject, text in execute("SELECT id, title FROM subjects") if fold(text) in wanted
        ]
        mask = view.naming(number for number, _ in spelled) | view.about(titled)
    execute(
        """UPDATE names SET alternatives = (
               SELECT json_group_array(value) FROM json_each(alternatives) WHERE value != ?
           ) WHERE length(alternatives) > 2""",
        (title,),
    )
    return mask


def _stop_syncing(connection: Connection, sources: list[str]) -> None:
    """Drop the remembered paths that gave only these sources or, if none is named, all of them."""
    for path, state in connection.execute("SELECT path, state FROM remembered").fetchall():
        given = set(json.loads(state)["sources"])
        if not sources or (given and given <= set(sources)):
            connection.execute("DELETE FROM remembered WHERE path = ?", (path,))
    if not connection.execute("SELECT 1 FROM remembered").fetchone():
        connection.execute("DELETE FROM forgotten")


def _forget_shown(
    connection: Connection, catalogue: Catalogue, context: Context, article: str | None
) -> None:
    clock = "CAST(strftime('%s', last, 'unixepoch', 'localtime') AS INTEGER)"
    first = clock_seconds(context.since) if context.since else -inf
    last = clock_seconds(context.until) if context.until else inf
    connection.execute(
        f"DELETE FROM shown WHERE article = coalesce(?, article) AND {clock} BETWEEN ? AND ?",
        (_title(catalogue, article) if article else None, first, last),
    )


def _mark_forgotten(connection: Connection, ids: str) -> None:
    """Leave a one-way mark of each event that a sync would otherwise read again."""
    rows = connection.execute(
        """SELECT sources.name, key, stance, slot
           FROM events JOIN subjects ON subjects.id = subject JOIN sources ON sources.id = source
           WHERE events.id IN (SELECT value FROM json_each(?))
             AND sources.name IN (SELECT value FROM remembered, json_each(state, '$.sources'))""",
        (ids,),
    )
    connection.executemany("INSERT OR IGNORE INTO forgotten VALUES (?)", [(digest(*row),) for row in rows])
