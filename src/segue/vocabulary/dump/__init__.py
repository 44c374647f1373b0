"""Wikipedia's SQL dumps: downloading them, and reading them into a vocabulary. This loads Polars."""

from segue.vocabulary.dump.download import download_dump
from segue.vocabulary.dump.importer import import_dump
from segue.vocabulary.dump.sql import DumpError, SqlTable

__all__ = ["DumpError", "SqlTable", "download_dump", "import_dump"]
