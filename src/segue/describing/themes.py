"""The themes of a catalogue: the phrases by which its tags, categories and links say what a thing is."""

import re
from collections import Counter
from collections.abc import Iterator

import numpy as np

from segue.describing.concepts import Concepts
from segue.describing.genres import genre_named
from segue.describing.phrases import LONGEST, code_of, words_of
from segue.describing.titles import MEDIA, is_incidental, theme_in, theme_of
from segue.matching.tags.tagger import why_filtered
from segue.vocabulary import Vocabulary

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
    r"|music (?:industry|award)|.* record label|\d+\w\w century"
)


def find_themes(concepts: Concepts) -> dict[int, str]:
    """Each theme's name, by its code. A common genre has its usual name, and any other its commonest."""
    uses = Counter(_offered(concepts))
    # People tag an artist with the names of others. A name of one word, such as Jazz, may be a theme too.
    names = {s.name.lower() for s in concepts.subjects if " " in s.name and s.name.istitle()}
    themes: dict[int, str] = {}
    for phrase, count in uses.most_common():
        name = phrase[:1].upper() + phrase[1:]
        if count < FEWEST_USES or phrase.lower() in names or not _may_be_theme(phrase):
            continue
        if len(themes) < ON_TRUST or _is_established(name, concepts.vocabulary):
            themes.setdefault(code_of(phrase), genre_named(name) or name)
    return themes


def _offered(concepts: Concepts) -> Iterator[str]:
    for subject in concepts.subjects:
        yield from dict.fromkeys(subject.tags)
        if subject.text.count(",") * LONGEST > subject.text.count(" "):  # tags, given as a text
            yield from filter(str.islower, map(str.strip, subject.text.split(",")))
        yield from dict.fromkeys(filter(None, map(theme_in, subject.categories)))
        yield from dict.fromkeys(found[0] for found in map(_NATIONALITY.match, subject.categories) if found)

    # A title of one word has a capital whether it is Horror or Madonna, but prose tells them apart.
    plain = set(" ".join(subject.text for subject in concepts.subjects).split())
    uses = np.bincount(concepts.links.concepts)[: len(concepts.vocabulary)]
    for article in (uses >= FEWEST_USES).nonzero()[0].tolist():
        title = concepts.vocabulary.title(article)
        if " " in title or title.lower() in plain:
            yield from [theme_of(title)] * FEWEST_USES


def _is_established(name: str, vocabulary: Vocabulary) -> bool:
    titles = (name, *(f"{name} {medium}" for medium in MEDIA))
    known = any(vocabulary.exact(title) is not None for title in titles)
    return known or bool(_NATIONALITY.fullmatch(name) or _DECADE.fullmatch(name))


def _may_be_theme(phrase: str) -> bool:
    text = phrase.lower()
    if not 0 < len(words_of(text)) <= LONGEST or _EMPTY.fullmatch(text) or is_incidental(phrase.capitalize()):
        return False
    return bool(_DECADE.fullmatch(text)) or not why_filtered(text)
