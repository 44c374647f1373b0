"""The themes of a catalogue: the phrases by which its tags, categories and links say what a thing is."""

import re
from collections import Counter
from collections.abc import Container, Iterator

import numpy as np

from segue.describing.concepts import Concepts
from segue.describing.genres import GENRES, genre_named
from segue.describing.phrases import LONGEST, code_of, words_of
from segue.describing.statements import listed_tags
from segue.describing.subjects import Subject
from segue.describing.titles import HOMONYMS, MEDIA, is_incidental, theme_in, theme_of
from segue.matching.tags.tagger import why_filtered
from segue.vocabulary import Vocabulary, fold

FEWEST_USES = 3  # a phrase that fewer subjects offer is nobody's theme
ON_TRUST = 200  # the commonest need no article. Past those, people's tags are mostly their own affair

_NATIONALITY = re.compile(r"[A-Z][a-z]+(?:an|ish|ese|nch|tch)(?:[ -]American)?\b")
_DECADE = re.compile(r"(?:19|20)?\d0s")
_EMPTY = re.compile(
    r".*\b(?:\d{4}|albums?|artists?|bands?|songs?|movies?|films?|top|imdb|imax|grammy|oscar|vocalists?|title"
    r"|l[ou]ve?(?:ly)?$|good|great|nice|cool|awesome|amazing|sexy|hot|in$)\b.*"
    r"|computer|fan|(?:fe)?male|composer|chef|earth|beat|rhythm|melodic|saga|art director|visual effects"
    r"|girls?|boys?|(?:wo)?men|singers?|composers|performance|cinematography|backstory|frame story|catchy"
    r"|happy|bitch|headphones|harmonies|foreign|black.and.white|rock musical|active rock|beautiful music"
    r"|child|memories|future|vocal|shit|gay|lesbian"  # the last two are also how people sneer at an artist
    r"|lyrics|songwriters?|vocal range|music (?:industry|award|video)|.* record label|\d+\w\w century"
)


def find_themes(concepts: Concepts) -> dict[int, str]:
    """Each theme's name, by its code. A common genre has its usual name, and any other its commonest."""
    uses = Counter(_offered(concepts))
    names = {fold(subject.name) for subject in concepts.subjects if _is_only_a_name(subject, concepts.prose)}
    themes: dict[int, str] = {}
    for phrase, count in uses.most_common():
        name = phrase[:1].upper() + phrase[1:]
        if count < FEWEST_USES or fold(name) in names or not _may_be_theme(phrase):
            continue
        if len(themes) < ON_TRUST or _is_established(name, concepts.vocabulary):
            themes.setdefault(code_of(phrase), genre_named(name) or name)
    spelt = {code_of(text): name for name in themes.values() for text in GENRES.get(name, ())}
    return spelt | themes


def _is_only_a_name(subject: Subject, prose: Container[str]) -> bool:
    """People tag an artist with the names of others, but an item may be called War or Jazz."""
    name = subject.name
    is_word = " " not in name and (name.lower() in prose or not (subject.text or subject.tags))
    return name.istitle() and not is_word and not genre_named(name)


def _offered(concepts: Concepts) -> Iterator[str]:
    for subject in concepts.subjects:
        yield from dict.fromkeys(subject.tags)
        yield from filter(str.islower, listed_tags(subject.text))
        yield from dict.fromkeys(filter(None, map(theme_in, subject.categories)))
        yield from dict.fromkeys(found[0] for found in map(_NATIONALITY.match, subject.categories) if found)

    # A title of one word has a capital whether it is Horror or Madonna, but prose tells them apart.
    uses = np.bincount(concepts.links.concepts)[: len(concepts.vocabulary)]
    for article in (uses >= FEWEST_USES).nonzero()[0].tolist():
        title = concepts.vocabulary.title(article)
        if " " in title or title.lower() in concepts.prose:
            yield from [theme_of(title)] * FEWEST_USES


def _is_established(name: str, vocabulary: Vocabulary) -> bool:
    titles = (name, *(f"{name} {medium}" for medium in MEDIA))
    known = any(vocabulary.exact(title) is not None for title in titles)
    return known or bool(_NATIONALITY.fullmatch(name) or _DECADE.fullmatch(name))


def _may_be_theme(phrase: str) -> bool:
    text = phrase.lower()
    if not 0 < len(words_of(text)) <= LONGEST or _EMPTY.fullmatch(text):
        return False
    if is_incidental(title := phrase.capitalize()) and title not in HOMONYMS:
        return False
    return bool(_DECADE.fullmatch(text)) or not why_filtered(text)
