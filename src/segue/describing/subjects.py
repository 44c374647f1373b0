"""All that is known about a thing: an item, an article that is no item, or some free text."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from segue.describing.genres import ENSEMBLE
from segue.describing.titles import theme_of
from segue.domains import Catalogue, Domain
from segue.storage import Ints
from segue.vocabulary import Vocabulary, without_qualifier

_SHORT_NAME = 3  # letters. Taking `It` out of a text would take pieces out of other words
_BAND = re.compile(f"[Mm]usical (?={ENSEMBLE})")


class Subject(NamedTuple):
    text: str  # without its name, since names mislead: Hannah Montana is nothing like Hannah and Her Sisters
    tags: Sequence[str] = ()  # with repeats
    creator: str = ""
    name: str = ""
    node: int = -1
    article: int = -1  # its own
    tag_articles: Sequence[int] = ()
    categories: Sequence[str] = ()


def spans_of(catalogue: Catalogue) -> dict[str, slice]:
    """Where each domain's items lie, when all domains' are laid end to end as *rows*."""
    ends = pairwise(accumulate(map(len, catalogue.domains.values()), initial=0))
    return {name: slice(*span) for name, span in zip(catalogue.domains, ends, strict=True)}


def items_as_subjects(vocabulary: Vocabulary, domain: Domain) -> list[Subject]:
    tag_names = list(domain.tag_names)

    def subject(item: int, article: int, node: int, text: str, creator: str) -> Subject:
        name = without_qualifier(domain.title(item))
        tags, own = map(tag_names.__getitem__, domain.tags[item].tolist()), name.lower()
        return Subject(
            without_name(name, f"{text} {vocabulary.summary(article)}" if article >= 0 else text),
            [tag for tag in tags if tag.lower() != own or " " not in own],  # Vampire Weekend has no vampires
            creator,
            "" if "://" in name else name,
            node,
            article,
            domain.articles[item].tolist() if article < 0 else (),
            _categories(vocabulary, article) if article >= 0 else (),
        )

    columns = domain.own.tolist(), domain.nodes.tolist(), domain.texts, domain.creators
    return list(map(subject, range(len(domain)), *columns))


def article_as_subject(vocabulary: Vocabulary, article: int) -> Subject:
    """An article that is no item may be a genre or a place, and then its name says what it is about."""
    name = without_qualifier(vocabulary.title(article))
    text, categories = without_name(name, vocabulary.summary(article)), _categories(vocabulary, article)
    tags = [theme] if (theme := theme_of(vocabulary.title(article))) else []
    return Subject(text, tags, name=name, node=article, article=article, categories=categories)


def articles_of(subjects: Sequence[Subject]) -> tuple[Ints, Ints]:
    """The places of the subjects that have an article, and those articles."""
    articles = np.array([subject.article for subject in subjects], np.intp)
    return (articles >= 0).nonzero()[0], articles[articles >= 0]


def _categories(vocabulary: Vocabulary, article: int) -> list[str]:
    names = (vocabulary.category_names[number] for number in vocabulary.categories[article].tolist())
    return list(filter(None, map(_as_description, names)))


@lru_cache(1 << 16)
def _as_description(category: str) -> str:
    """A film is not about where it was made, and a musical group is no musical."""
    return "" if " shot " in category else _BAND.sub("", category)


def without_name(name: str, text: str) -> str:
    return (text.replace(name, " ") if len(name) > _SHORT_NAME else text).strip()
