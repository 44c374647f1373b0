"""Finding what might be a name in English text. This needs no vocabulary, so its results can be stored."""

import re

_LONGEST_TEXT = 5_000
_MOST_WORDS = 12
CONNECTORS = frozenset(
    ["of", "the", "and", "&", "for", "de", "del", "da", "di", "du", "la", "le", "van", "von", "der", "upon"]
)
_CAPITAL = "[A-ZÀ-ÖØ-ÞĀ-ſ]"
# What follows a capital: the dot of an initial or abbreviation, or the rest of a word.
_REST = r"(?:\.(?:[A-Z]\.)*|(?:(?<=S)t|(?<=D)r|(?<=M)(?:rs?|s|t)|(?<=P)rof)\.|\w*+(?:['’&-]\w++)*+)"
_PHRASE = re.compile(
    rf"{_CAPITAL}(?<![\w@/.=#'’-].){_REST}(?: (?:(?:{'|'.join(CONNECTORS)}) ){{0,2}}{_CAPITAL}{_REST})*+"
    r"(?![@=]|\.\w)"
)
# Someone who is greeted, asked or met is an acquaintance, whoever else has their name.
_ADDRESSING = (
    "hi|hello|hey|dear|thanks|thank you|cheers|regards|congratulations|cc|ask|asked|tell|told|call|called"
    "|email|ping|contact|invite|pick up|mr|mrs|ms|dr|prof"
    "|(?:meeting|meet|call|chat|lunch|dinner|coffee|drinks|sync|catch.?up|interview|1:1|check|speak) with"
)
_BEFORE_ACQUAINTANCE = re.compile(rf"(?i)\b(?:{_ADDRESSING})[.,:]? $")
_OPENS_ACQUAINTANCE = re.compile(rf"(?i)(?:{_ADDRESSING})\.? ")
_AFTER_ACQUAINTANCE = re.compile(
    r" (?:will|says|asked|sent|wrote:|can|is (?:out|off|on leave)|room\b|<"
    r"|(?:from|in) (?i:accounts|sales|finance|marketing|legal|hr|it\b|the office))"
)
# Capitalised in every mailbox and browser, and never an interest.
_FURNITURE = frozenset(
    """I I'm I'll I've I'd Monday Tuesday Wednesday Thursday Friday Saturday Sunday January February March
    April May June July August September October November December Christmas Easter Mum Mom Dad Grandma
    Grandpa Re Fwd OK Hi Hello Dear Thanks Please Best Regards The This That It We You He She They If
    Wikipedia YouTube IMDb Google Gmail Outlook Zoom Skype Slack Teams WhatsApp Facebook Instagram Twitter
    LinkedIn Reddit GitHub Dropbox Amazon PayPal Android English Internet""".split()  # noqa: SIM905
) | {"Google Search", "Google Maps", "Google Docs", "Google Meet", "Microsoft Teams", "Stack Overflow"}


def find_names(text: str) -> list[str]:
    """The distinct runs of capitalised words near the start of a text, less those that name acquaintances."""
    names: dict[str, None] = {}
    for found in _PHRASE.finditer(text, 0, _LONGEST_TEXT):
        phrase = found[0]
        if phrase in _FURNITURE or phrase in names or len(phrase) < 3 or phrase.count(" ") >= _MOST_WORDS:
            continue
        start, end = found.span()
        if not (
            _OPENS_ACQUAINTANCE.match(phrase)
            or _AFTER_ACQUAINTANCE.match(text, end)
            or _BEFORE_ACQUAINTANCE.search(text, max(0, start - 16), start)
        ):
            names[phrase] = None
    return list(names)


def is_furniture(name: str) -> bool:
    return name in _FURNITURE
