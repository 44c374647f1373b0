"""What a subject's words state that it is, apart from what they only mention in passing."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import IntEnum

from segue.describing.phrases import LONGEST
from segue.describing.subjects import Subject
from segue.describing.titles import is_aside

TAG_SHARE = 0.2  # of the uses of an item's commonest tag. One listener in a hundred may call anything jazz
LEADING = 6  # the tags that count so in a list that gives no numbers

_NAME = re.compile(r"([A-Z][a-z]++(?::? (?:of |the )*[A-Z]\w*+)++)")  # of several words


class Footing(IntEnum):
    """What a subject's hold on a word or an article rests on."""

    PASSING = 0  # a rare tag or an aside. Having served in a war makes no crooner a singer of war
    LINKED = 1  # links both ways, which will do for a person or a work. But Aladdin is not Pixar's
    IN_NAME = 2  # which will do for a proper name. But Pet Detective makes no film a detective story
    STATED = 3


WORDED = Footing.PASSING, Footing.IN_NAME, Footing.STATED


def listed_tags(text: str) -> list[str]:
    """Those of a text that is a list of tags, the commonest first. Prose has none."""
    return [tag.strip() for tag in text.split(",")] if text.count(",") * LONGEST > text.count(" ") else []


def prose_words(subjects: Iterable[Subject]) -> Counter[str]:
    """How often each word is used outside longer names, so that a capital shows it to be a name itself."""
    texts = (subject.text for subject in subjects if not listed_tags(subject.text))
    return Counter(_NAME.sub("", " ".join(texts)).split())


def by_footing(subject: Subject) -> list[str]:
    """All of its words, in a text for each of `WORDED`."""
    names: list[str] = []
    if tags := listed_tags(subject.text):
        leading = 0 if tags[0] in subject.tags else LEADING  # its own tags have numbers
        stated, passing = tags[:leading], tags[leading:]
    else:
        parts = _NAME.split(subject.text)
        stated, names, passing = parts[::2], parts[1::2], []
    if subject.tags:
        uses = Counter(subject.tags)
        least = TAG_SHARE * max(uses.values())
        for tag in subject.tags:
            (stated if uses[tag] >= least else passing).append(tag)
    for category in subject.categories:
        (passing if is_aside(category) else stated).append(category)
    return list(map(" | ".join, ([subject.creator, *passing], names, stated)))
