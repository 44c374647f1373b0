"""Chosen articles from a MediaWiki's Action API, cached on disk and added to a vocabulary."""

from segue.vocabulary.api.wikipedia import Wikipedia

__all__ = ["Wikipedia"]
