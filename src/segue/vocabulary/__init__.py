"""Wikipedia's articles, links, redirects and categories, and the ways to get them."""

from segue.vocabulary.graph import Vocabulary
from segue.vocabulary.names import NameIndex
from segue.vocabulary.titles import clean_title, fold, qualifier_of, split_qualifier, without_qualifier
from segue.vocabulary.writer import Pages, write_vocabulary

__all__ = [
    "NameIndex",
    "Pages",
    "Vocabulary",
    "clean_title",
    "fold",
    "qualifier_of",
    "split_qualifier",
    "without_qualifier",
    "write_vocabulary",
]
