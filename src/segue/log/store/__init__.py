"""A log's SQLite file, and all of the SQL that reads and writes it.

A `Database` gives a `Transaction`, through which everything is read and changed. A `View` of one holds
its events as arrays.
"""

from segue.log.store.database import DEFAULT_PERSON, LOCK_TIMEOUT, BusyError, Change, Database, Repair, people
from segue.log.store.events import digest
from segue.log.store.imports import StoredImport
from segue.log.store.names import NameMatch
from segue.log.store.synced import SyncedPath
from segue.log.store.transaction import Restored, Transaction, visibility_named
from segue.log.store.view import View
from segue.log.store.writer import Written

__all__ = [
    "DEFAULT_PERSON",
    "LOCK_TIMEOUT",
    "BusyError",
    "Change",
    "Database",
    "NameMatch",
    "Repair",
    "Restored",
    "StoredImport",
    "SyncedPath",
    "Transaction",
    "View",
    "Written",
    "digest",
    "people",
    "visibility_named",
]
