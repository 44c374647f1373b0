"""The spelling of titles: URLs, qualifiers, and the folded form under which names are looked up."""

import re
import unicodedata
from urllib.parse import parse_qs, unquote

from segue.text import after

ARTICLE_URL = re.compile(
    r"(?:https?://)?(?:[\w-]+\.)*(?:wikipedia\.org/wiki/|dbpedia\.org/(?:resource|page)/)(?P<title>[^#]+)"
    r"|(?:https?://)?(?:[\w-]+\.)*wikipedia\.org/w/index\.php\?(?P<query>[^#]+)",
    re.IGNORECASE,
)
_TRACKING = re.compile(r"\?\w+=.*")
_SPELLED_OUT = {
    "&": "and",
    "æ": "ae",
    "œ": "oe",
    "ø": "o",
    "ł": "l",
    "đ": "d",
    "ð": "d",
    "þ": "th",
    "ı": "i",
}


def clean_title(text: str) -> str:
    """The title that a Wikipedia or DBpedia URL names, or the text itself as Wikipedia would spell it."""
    text = text.strip()
    if url := ARTICLE_URL.match(text):
        path = url["title"] or parse_qs(url["query"]).get("title", [text])[0]
        text = unquote(unquote(_TRACKING.sub("", path)))  # some published mappings are encoded twice
    return unicodedata.normalize("NFC", text.replace("_", " ").replace("\xa0", " ").strip())


def clean_category(text: str) -> str:
    """A category's name, given it with or without `Category:`, or as a URL."""
    name = clean_title(text)
    return after(name, ":").strip() if name.lower().startswith("category:") else name


def without_qualifier(title: str) -> str:
    """`Dune`, for `Dune (1984 film)`."""
    bracket = title.rfind(" (") if title.endswith(")") else -1
    return title[:bracket].rstrip() if bracket > 0 else title


def qualifier_of(title: str) -> str:
    """`1984 film`, for `Dune (1984 film)`."""
    return title[len(without_qualifier(title)) :].lstrip()[1:-1]


def split_qualifier(title: str) -> tuple[str, str]:
    return without_qualifier(title), qualifier_of(title)


class _Folding(dict[int, str | None]):
    """A `str.translate` table that works out each character when it first meets it."""

    def __missing__(self, code: int) -> str | None:
        letters = unicodedata.normalize("NFKD", chr(code)).casefold()
        kept = (
            _SPELLED_OUT.get(letter, letter)
            for letter in letters
            if letter == "&"
            or (unicodedata.category(letter)[0] in "LNM" and not "\u02b0" <= letter <= "\u036f")
        )
        self[code] = "".join(kept) or None
        return self[code]


_FOLDING = _Folding()
_LOWER_CASE = bytes(range(256)).lower()
_DROPPED = bytes(code for code in range(128) if _FOLDING[code] is None)


def fold(text: str) -> str:
    """The text without case, accents, spaces or punctuation: `A. R. Rahman` is `arrahman`.

    A name that is all punctuation, such as `!!!`, stays as it is.
    """
    plain = text.isascii() and "&" not in text  # as most are, and bytes translate three times as fast
    folded = text.encode().translate(_LOWER_CASE, _DROPPED).decode() if plain else text.translate(_FOLDING)
    return folded or text.strip().encode(errors="replace").decode()
