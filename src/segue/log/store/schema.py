"""The tables of a log."""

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
    DELETE FROM blocks;
    """,
)
