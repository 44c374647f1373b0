"""The names of creators, as catalogues and exports list them."""

import re
from collections.abc import Sequence

from segue.text import after_last
from segue.vocabulary import fold, without_qualifier

_SEPARATOR = re.compile(r"\s*(?:[,;/&]|\band\b)\s*")
NAME_SUFFIX = re.compile(r",? (?:Jr|Sr|II|III|PhD|MD)\b\.?")
_FAMILY = re.compile(
    r"(?i)(?:the )?(?:(?P<before>\S+) (?:brothers|sisters)|brothers (?P<after>\S+))|the (?P<plural>\S+)s"
)
NOBODY = frozenset(["unknown", "anonymous", "various", "various artists"])
_MOST_PEOPLE = 6


def people_in(creators: str) -> list[str]:
    """Each person in a list, in every order and length that they may be known by."""
    if not creators or creators.lower() in NOBODY:
        return []
    parts = list(
        filter(None, _SEPARATOR.split(NAME_SUFFIX.sub("", without_qualifier(creators)))[:_MOST_PEOPLE])
    )
    surname_first = [" ".join(reversed(parts))] if len(parts) == 2 else []
    no_middle_names = [f"{words[0]} {words[-1]}" for words in map(str.split, parts) if len(words) > 2]
    one_surname = [" ".join(words[:-1]) for words in map(str.split, parts) if len(words) > 3]
    return list(dict.fromkeys([creators, *parts, *surname_first, *no_middle_names, *one_surname]))


def is_same_person(creators: str, others: str) -> bool:
    """By initial and surname, so that `Frank Herbert` is `Herbert, F.` and not `Brian Herbert`."""
    if _are_family(creators, others) or _are_family(others, creators):
        return True
    return not _initialled(creators).isdisjoint(_initialled(others))


def _are_family(family: str, members: str) -> bool:
    """As `Coen brothers` and `The Wachowskis` are to `Joel Coen` and `Lana Wachowski`."""
    if not (named := _FAMILY.fullmatch(family)):
        return False
    surname = fold(named["before"] or named["after"] or named["plural"])
    return any(fold(after_last(person, " ")) == surname for person in people_in(members))


def _initialled(creators: str) -> set[str]:
    return {fold(words[0][0] + words[-1]) for words in map(str.split, people_in(creators)) if words}


def are_alike(names: Sequence[str], others: Sequence[str]) -> bool:
    """Whether two lists of folded names share a person, as `Dostoyevsky` and `Dostoevsky` do."""
    from rapidfuzz import fuzz, process

    return any(process.extractOne(name, others, scorer=fuzz.ratio, score_cutoff=85) for name in names)


def is_named_in(names: Sequence[str], text: str) -> bool:
    """Whether a folded text holds one of some folded names, in nearly that spelling."""
    from rapidfuzz import fuzz

    return any(len(name) > 5 and fuzz.partial_ratio(name, text, score_cutoff=85) for name in names)
