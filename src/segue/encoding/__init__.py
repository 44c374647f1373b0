"""Texts to vectors, by a sentence model that is kept in the home."""

from segue.encoding.encoder import Encoder

__all__ = ["Encoder"]
