"""The tables of a log."""

import sqlite3
from contextlib import closing
from functools import cache

# A log at version N has had the first N of these applied. Never edit one: add another.
MIGRATIONS = (
    """
    CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE sources (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, visibility INTEGER NOT NULL DEFAULT 0
    );
    CREATE TABLE subjects (
        id INTEGER PRIMARY KEY, source INTEGER NOT NULL, key TEXT NOT NULL, kind TEXT NOT NULL,
        title TEXT NOT NULL, about TEXT NOT NULL
    );
    CREATE INDEX calendar_entries ON subjects (title) WHERE kind = 'event';
    CREATE TABLE events (
        id INTEGER PRIMARY KEY, subject INTEGER NOT NULL, stance INTEGER NOT NULL, slot INTEGER NOT NULL,
        time INTEGER, end INTEGER, precision INTEGER NOT NULL, rating REAL, repeats INTEGER NOT NULL,
        latitude REAL, longitude REAL, private INTEGER NOT NULL
    );
    -- Doing, liking and having seen are one event. A wish or a dislike is another.
    CREATE UNIQUE INDEX event_identity ON events (subject, max(stance, 2), slot);
    CREATE TABLE names (
        id INTEGER PRIMARY KEY, kind TEXT NOT NULL, text TEXT NOT NULL, creator TEXT NOT NULL,
        year INTEGER NOT NULL, identifier TEXT NOT NULL, alias TEXT NOT NULL,
        status TEXT NOT NULL DEFAULT 'pending', article TEXT, reason TEXT NOT NULL DEFAULT '',
        alternatives TEXT NOT NULL DEFAULT '[]'
    );
    CREATE TABLE mentions (
        id INTEGER PRIMARY KEY, subject INTEGER NOT NULL, name INTEGER NOT NULL, role INTEGER NOT NULL,
        UNIQUE (subject, name)
    );
    CREATE TABLE people (
        name TEXT NOT NULL, address TEXT NOT NULL, subject INTEGER NOT NULL,
        PRIMARY KEY (name, address, subject)
    ) WITHOUT ROWID;
    CREATE TABLE shown (article TEXT PRIMARY KEY, times INTEGER NOT NULL, last INTEGER NOT NULL);
    CREATE TABLE remembered (path TEXT PRIMARY KEY, options TEXT NOT NULL, state TEXT NOT NULL);
    CREATE TABLE forgotten (digest INTEGER PRIMARY KEY);
    CREATE TABLE blocks (origin TEXT NOT NULL, number INTEGER NOT NULL, data BLOB NOT NULL,
        PRIMARY KEY (origin, number));
    """,
    """
    -- `same` lists the items that a name may be, and is null until the name is matched.
    ALTER TABLE names ADD COLUMN same TEXT;
    ALTER TABLE names ADD COLUMN latest INTEGER NOT NULL DEFAULT 0;
    UPDATE settings SET value = '' WHERE name = 'matched against';
    -- With `article`, `item` makes a `Reference`.
    ALTER TABLE names ADD COLUMN item TEXT NOT NULL DEFAULT '';
    ALTER TABLE shown RENAME TO shown_articles;
    CREATE TABLE shown (
        article TEXT NOT NULL, item TEXT NOT NULL, times INTEGER NOT NULL, last INTEGER NOT NULL,
        PRIMARY KEY (article, item)
    );
    INSERT INTO shown SELECT article, '', times, last FROM shown_articles;
    DROP TABLE shown_articles;

    CREATE TABLE imports (id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, about TEXT NOT NULL);
    INSERT INTO imports SELECT id, 0, json_object('name', name) FROM sources WHERE name != 'feedback';
    ALTER TABLE shown ADD COLUMN import INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE events ADD COLUMN earlier TEXT;
    ALTER TABLE events ADD COLUMN rated INTEGER;
    ALTER TABLE events ADD COLUMN import INTEGER NOT NULL DEFAULT 0;
    UPDATE events SET import = coalesce(
        (SELECT source FROM subjects JOIN imports ON imports.id = source WHERE subjects.id = subject), 0
    );
    CREATE INDEX repeated ON events (id) WHERE earlier IS NOT NULL;
    CREATE INDEX items ON subjects (source) WHERE kind = 'item';
    CREATE TABLE retold (
        event INTEGER NOT NULL, import INTEGER NOT NULL, PRIMARY KEY (event, import)
    ) WITHOUT ROWID;
    CREATE TABLE tellings (
        id INTEGER PRIMARY KEY, event INTEGER NOT NULL, import INTEGER NOT NULL, stance INTEGER NOT NULL,
        time INTEGER, end INTEGER, precision INTEGER NOT NULL, rating REAL, repeats INTEGER NOT NULL,
        latitude REAL, longitude REAL, private INTEGER NOT NULL, earlier TEXT, rated INTEGER
    );
    -- As `tellings` is to events: what each import said of a subject, once two have differed.
    CREATE TABLE descriptions (
        subject INTEGER NOT NULL, import INTEGER NOT NULL, kind TEXT NOT NULL, title TEXT NOT NULL,
        about TEXT NOT NULL, PRIMARY KEY (subject, import)
    );
    CREATE TABLE corrections (
        name INTEGER NOT NULL, import INTEGER NOT NULL, time INTEGER NOT NULL, article TEXT,
        item TEXT NOT NULL, withdrawn INTEGER NOT NULL, PRIMARY KEY (name, import)
    );
    INSERT INTO corrections SELECT id, 0, 0, article, '', 0 FROM names WHERE status = 'corrected';
    DELETE FROM blocks;
    ALTER TABLE blocks ADD COLUMN checksum INTEGER;

    -- SQLite has no checksums, but its integrity check holds each row against its indexes. So these repeat
    -- every column but those of `blocks`, and a single changed bit is found.
    CREATE INDEX events_twin ON events (
        id, import, stance, time, end, precision, rating, repeats, latitude, longitude, private, earlier,
        rated
    );
    CREATE INDEX subjects_twin ON subjects (id, source, key, kind, title, about);
    CREATE INDEX names_twin ON names (
        id, kind, text, creator, year, identifier, alias, status, article, item, reason, alternatives, same,
        latest
    );
    CREATE INDEX mentions_twin ON mentions (id, role);
    CREATE INDEX people_twin ON people (subject, name, address);
    CREATE INDEX sources_twin ON sources (name, visibility);
    CREATE INDEX shown_twin ON shown (article, item, times, last, import);
    CREATE INDEX settings_twin ON settings (name, value);
    CREATE INDEX remembered_twin ON remembered (path, options, state);
    CREATE INDEX imports_twin ON imports (time, about);
    CREATE INDEX retold_twin ON retold (import, event);
    CREATE INDEX tellings_twin ON tellings (
        event, import, stance, time, end, precision, rating, repeats, latitude, longitude, private, earlier,
        rated
    );
    CREATE INDEX descriptions_twin ON descriptions (subject, import, kind, title, about);
    CREATE INDEX corrections_twin ON corrections (name, import, time, article, item, withdrawn);
    """,
)


def version(connection: sqlite3.Connection) -> int:
    (number,) = connection.execute("PRAGMA user_version").fetchone()
    return int(number)


def migrate(connection: sqlite3.Connection, to: int) -> None:
    for script in MIGRATIONS[version(connection) : to]:
        for statement in script.split(";"):  # `executescript` would end the transaction
            connection.execute(statement)
    connection.execute(f"PRAGMA user_version = {to}")


def fits(connection: sqlite3.Connection) -> bool:
    """Whether a log has the columns of its version. That of a newer Segue cannot be told."""
    if not 0 <= (found := version(connection)) <= len(MIGRATIONS):
        return found > 0
    return _columns(connection) == _columns_at(found)


@cache
def _columns_at(version: int) -> set[object]:
    with closing(sqlite3.connect(":memory:")) as model:
        migrate(model, version)
        return _columns(model)


def _columns(connection: sqlite3.Connection) -> set[object]:
    return set(
        connection.execute(
            """SELECT tbl_name, info.name, info.type, pk
               FROM sqlite_master, pragma_table_info(tbl_name) AS info
               WHERE sqlite_master.type = 'table' AND tbl_name NOT LIKE 'sqlite%'"""
        )
    )
