"""A log's SQLite file, and all of the SQL that reads and writes it."""
