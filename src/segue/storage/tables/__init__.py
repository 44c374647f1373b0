"""The one reader and writer of users' tables. It loads Polars, so a query never imports it."""

from segue.storage.tables.columns import ROW, AmbiguousDatesError, Column, TableError
from segue.storage.tables.files import Source, decode
from segue.storage.tables.reader import Table, read_table
from segue.storage.tables.writer import csv_text, write_table

__all__ = [
    "ROW",
    "AmbiguousDatesError",
    "Column",
    "Source",
    "Table",
    "TableError",
    "csv_text",
    "decode",
    "read_table",
    "write_table",
]
