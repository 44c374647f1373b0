"""What an article says that its subject is, in its short description or its first sentence."""

import re
from typing import NamedTuple

from segue.matching.kinds import YEAR, announces, kind_of
from segue.text import before

_OPENING = 400  # characters, in which the definition is looked for
_DEFINED = re.compile(r"\b(?:is|was|are|were) (?:an?|the) ")
_NOT_OPENING = re.compile(r"^[a-z]{2}|[a-z]{3}[.?] [A-Z]")  # a later `is a` may tell of some character
# A definition's noun phrase ends at its first preposition, participle or clause.
_PHRASE_END = re.compile(
    r" ?[;:(]|(?<=[a-z]{2})\.(?: |$)"
    r"|,? (?:by|from|in|about|with|for|on|at|that|which|who|whose|of"
    r"|\S*written|set|made|known|noir|adaptation|starring|featuring|consisting"
    r"|(?:co-)?\w{3,}ed(?=,| (?:and|by|in|on|to|for|as|at|from)\b))\b"
)
_LISTED = re.compile(r",? and |, | & ")
_PERSON = re.compile(
    r"\b(?:actor|actress|author|writer|novelist|poet|director|filmmaker|screenwriter|playwright|comedian"
    r"|journalist|politician|philosopher|historian|painter|\w+ player|footballer|character)s?\b(?!')"
)
_APPEARED = re.compile(rf"\b(?:published|released|aired|premiered|broadcast)\b[^.]{{0,60}}?({YEAR.pattern})")


class Definition(NamedTuple):
    nouns: tuple[str, ...]  # `American singer` and `actress`, for `American singer and actress from Ohio`
    is_person: bool
    year: int  # in which the work appeared, or 0
    is_credited: bool  # it says whom the work is by

    def announces(self, kind: str) -> bool:
        """A `film and stage actress` is no film, though she may also be a singer."""
        return (kind == "music" or not self.is_person) and any(announces(noun, kind) for noun in self.nouns)

    @property
    def is_telling(self) -> bool:
        """Whether it names a sort of thing that is known here, and so rules the others out."""
        return self.is_person or any(map(kind_of, self.nouns))


def definition_in(description: str, text: str) -> Definition | None:
    """Read `1965 novel by Frank Herbert`, or else `Dune is a 1965 novel by Frank Herbert.`"""
    opening = text[:_OPENING]
    defined = _DEFINED.search(opening)
    is_first_sentence = defined and not _NOT_OPENING.search(opening[: defined.start()])
    sentence = opening[defined.end() :] if defined and is_first_sentence else ""
    if not (said := description or sentence):
        return None
    phrase = _PHRASE_END.split(said, maxsplit=1)[0]
    years = YEAR.findall(phrase) or YEAR.findall(sentence[:4]) or _APPEARED.findall(sentence)
    nouns = tuple(noun for noun in _LISTED.split(phrase) if noun != "producer")  # of what, it does not say
    is_person = bool(_PERSON.search(phrase)) and kind_of(phrase) in ("", "music")
    return Definition(nouns, is_person, int(years[0]) if years else 0, " by " in before(said, ". "))
