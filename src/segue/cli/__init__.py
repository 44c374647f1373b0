"""The command line: a thin shell over the Python API, with one module a command."""

from segue.cli.app import main

__all__ = ["main"]
