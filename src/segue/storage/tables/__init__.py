"""The one way to open a user's file, and the one reader and writer of tables."""

from segue.storage.tables.archives import files_in, files_under, holds_files, unpacked
from segue.storage.tables.columns import ROW, Column, TableError
from segue.storage.tables.files import File, Source, decode
from segue.storage.tables.reader import Table, read_table
from segue.storage.tables.writer import csv_text, write_table

__all__ = [
    "ROW",
    "Column",
    "File",
    "Source",
    "Table",
    "TableError",
    "csv_text",
    "decode",
    "files_in",
    "files_under",
    "holds_files",
    "read_table",
    "unpacked",
    "write_table",
]
