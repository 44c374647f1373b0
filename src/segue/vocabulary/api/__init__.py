"""Chosen articles from a MediaWiki's Action API, cached on disk and added to a vocabulary."""

from segue.vocabulary.api.wikipedia import API_URL, Wikipedia

__all__ = ["API_URL", "Wikipedia"]
