"""The names of artists, which services bill in many ways."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files

from segue.matching.names.spellings import UNSURE, Spelling, rewritten
from segue.vocabulary import fold, without_qualifier

_BILLING = re.compile(r"(?i) / |^(?:ms|mrs?|sir|dame)\.? | (?:&|and|with) (?:the|his|her) .+")
_LEAD_ARTIST = re.compile(
    r"(?i)(?P<host>.+?) (?:feat\.?|ft\.?|featuring) .+"
    r"|(?:the )?(?P<leader>\S+ .+?)"
    r"(?: (?:[&+]|and|vs\.?) .+| (?:band|trio|quartet|quintet|orchestra|group|experience))"
)
_JOINT = re.compile(r"(?i), |; | ?[•/] ?| x | - (?=Topic$)")
_DUO = re.compile(r"\S+ (\S+) (?:&|and) \S+ (\S+)")


def billed(name: str) -> Iterator[Spelling]:
    """Who is billed in `Miles Davis Quintet`, `Yusuf / Cat Stevens` or `Prince & The Revolution`."""
    if credit := _LEAD_ARTIST.fullmatch(name):
        yield Spelling(credit["host"] or credit["leader"], 1, "its lead artist")
    yield from (
        Spelling(part, UNSURE, "a part of its name") for part in _BILLING.split(name) if part and part != name
    )


def first_credited(names: str) -> Iterator[Spelling]:
    """Who comes first in `David Bowie, Queen` or `Eminem • Rihanna`, for a name that means nothing whole."""
    for joint in _JOINT.finditer(names):
        first = names[: joint.start()]
        # One word before a comma may begin `Earth, Wind & Fire`, so it has to be an item.
        is_plain = " " in first or joint[0].strip() in ("•", ";", "-")
        yield Spelling(first, 1 if is_plain else 2.5, "its first artist")


def also_known_as(name: str) -> Iterator[str]:
    """Other names under which a catalogue may list the same artist, even beside this one."""
    yield from (spelling.text for spelling in (*rewritten(name, "music"), *billed(name)))
    if duo := _DUO.fullmatch(name):
        yield " & ".join(duo.groups())
    yield from _stage_names().get(fold(name), ())


@cache
def _stage_names() -> dict[str, list[str]]:
    """The starter catalogue's redirects, both ways: a table of links has none to tell who `2Pac` is."""
    others = defaultdict(list)
    with (files("segue") / "starter" / "redirects.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            source, target = (without_qualifier(row[end]) for end in ("source", "target"))
            others[fold(source)].append(target)
            others[fold(target)].append(source)
    return others
