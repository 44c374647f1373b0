"""Finding what might be a name in English text. This needs no vocabulary, so its results can be stored."""

import re

from segue.text import after_last, before

_LONGEST_TEXT = 5_000
_MOST_WORDS = 12
STOP_WORDS = frozenset(
    """a about above after again against all also am an and any are as at be because been before being below
    between both but by can could did do does doing down during each few for from further had has have
    having he her here hers him his how i if in into is it its just me more most my no nor not now of off on
    once only or other our ours out over own same shall she should so some such than that the their them
    then there these they this those through to too under until up us very via was we were what when where
    which while who whom why will with would you your yours""".split()  # noqa: SIM905
)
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
_ADDRESSING = frozenset(
    """hi hello hey dear thanks cheers regards congratulations cc ask asked tell told call called email ping
    contact invite mr mr. mrs mrs. ms ms. dr dr. prof prof.""".split()  # noqa: SIM905
)
_MEETING = re.compile(
    r"(?:(?:meeting|meet|call|chat|lunch|dinner|coffee|drinks|sync|catch.?up|interview|1:1|check|speak) with"
    r"|thank you|pick up)$"
)
_AFTER_ACQUAINTANCE = re.compile(
    r" (?:will|says|asked|sent|wrote:|can|is (?:out|off|on leave)|room\b|<"
    r"|(?:from|in) (?i:accounts|sales|finance|marketing|legal|hr|it\b|the office))"
)
_OPENING = re.compile(r"(?:\A|[.!?:\n])\W*\Z")
# Capitalised in every mailbox and browser, and never an interest.
BOILERPLATE = frozenset(
    """I'm I'll I've I'd Monday Tuesday Wednesday Thursday Friday Saturday Sunday January February March
    April May June July August September October November December Christmas Easter Mum Mom Dad Grandma
    Grandpa Re Fwd OK Hi Hello Dear Thanks Please Best Regards
    Wikipedia YouTube IMDb Google Gmail Outlook Zoom Skype Slack Teams WhatsApp Facebook Instagram Twitter
    LinkedIn Reddit GitHub Dropbox Amazon PayPal Android English Internet
    PDF URL HTML USB GPS DVD TV CEO ID PM AM UTC GMT""".split()  # noqa: SIM905
) | {"Google Search", "Google Maps", "Google Docs", "Google Meet", "Microsoft Teams", "Stack Overflow"}
_UNREMARKABLE = BOILERPLATE | {word.capitalize() for word in STOP_WORDS}


def find_names(text: str) -> list[str]:
    """The distinct runs of capitalised words in a text's first 5,000 characters, less acquaintances' names.

    A lone word that opens a sentence is given in lower case, since its capital says nothing.
    """
    names: dict[str, None] = {}
    for found in _PHRASE.finditer(text, 0, _LONGEST_TEXT):
        phrase = found[0]
        if phrase in _UNREMARKABLE or phrase in names or len(phrase) < 3 or phrase.count(" ") >= _MOST_WORDS:
            continue
        start, end = found.span()
        if not _is_acquaintance(text, start, end):
            opening = (
                phrase.istitle() and phrase.isalpha() and _OPENING.search(text[max(0, start - 3) : start])
            )
            names[phrase.lower() if opening else phrase] = None
    return list(names)


def _is_acquaintance(text: str, start: int, end: int) -> bool:
    preceding = text[max(0, start - 20) : start].lower().rstrip(" ,:")
    return (
        after_last(after_last(preceding, " "), "\n") in _ADDRESSING
        or before(text[start:end], " ").lower() in _ADDRESSING
        or (preceding.endswith(("with", "you", "up")) and _MEETING.search(preceding) is not None)
        or _AFTER_ACQUAINTANCE.match(text, end) is not None
    )
