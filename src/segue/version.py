"""The version, which the package metadata reads from here."""

__version__ = "0.2.0"
