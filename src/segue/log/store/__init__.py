"""A log's SQLite file, and all of the SQL that reads and writes it.

A `Database` gives a `Transaction`, through which everything is read and changed. A `View` of one holds
its events as arrays.
"""

from segue.log.store.database import DEFAULT_PERSON, BusyError, Database, people
from segue.log.store.events import Written, digest
from segue.log.store.names import NameMatch
from segue.log.store.synced import SyncedPath
from segue.log.store.transaction import Restored, Transaction, visibility_named
from segue.log.store.view import View

__all__ = [
    "DEFAULT_PERSON",
    "BusyError",
    "Database",
    "NameMatch",
    "Restored",
    "SyncedPath",
    "Transaction",
    "View",
    "Written",
    "digest",
    "people",
    "visibility_named",
]
