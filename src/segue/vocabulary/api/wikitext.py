"""The links and categories that an article's own wikitext names."""

import html
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import unquote

from mwparserfromhell.parser import CTokenizer, tokens  # type: ignore[attr-defined]
from mwparserfromhell.parser.tokenizer import Tokenizer

# Footnotes are half of an article's text, and what they link to is newspapers and publishers.
_FOOTNOTE_OR_COMMENT = re.compile(
    r"<!--.{0,20000}?-->|<ref(?:\s[^<>]*?)?(?:/>|>.{0,20000}?</ref\s*>)", re.DOTALL | re.IGNORECASE
)
# For wikis that lack the Disambiguator extension, whose page property says the same.
_DISAMBIGUATION = re.compile(
    r"__DISAMBIG__|\{\{\s*(?i:(?:[a-z ]+ )?disambiguation|disambig|disamb|dab|hndis|geodis)\s*[|}]"
)
_ILLEGAL = re.compile(r"[#<>\[\]|{}\x00-\x1f\x7f\ud800-\udfff]")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
_TOKENIZER: Any = CTokenizer or Tokenizer  # None where the package was built without C
_LONGEST_TITLE = 255  # bytes
_ENTITY_PARTS = {
    tokens.HTMLEntityStart: "&",
    tokens.HTMLEntityNumeric: "#",
    tokens.HTMLEntityHex: "x",
    tokens.HTMLEntityEnd: ";",
}


class Content(NamedTuple):
    links: list[str]
    categories: list[str]
    disambiguation: bool


@dataclass(frozen=True)
class Site:
    """How one wiki spells its titles. Prefixes are in lower case."""

    language: str
    prefixes: frozenset[str]  # namespaces and other wikis: a title with one is no article here
    category_prefixes: frozenset[str]

    @classmethod
    def of(cls, siteinfo: dict[str, Any]) -> "Site":
        general = siteinfo["general"]
        names = [(a["id"], a["alias"]) for a in siteinfo["namespacealiases"]]
        for namespace in siteinfo["namespaces"].values():
            names += [(namespace["id"], namespace.get(key, "")) for key in ("name", "canonical")]
        others = {wiki["prefix"] for wiki in siteinfo["interwikimap"]}
        edition = re.fullmatch(r"([\w-]+)\.wikipedia\.org", general.get("servername", ""))
        return cls(
            edition[1] if edition else general["lang"],
            frozenset({name.lower() for _, name in names if name} | others),
            frozenset(name.lower() for number, name in names if number == 14 and name),
        )

    def article(self, text: str) -> str:
        """The title as the wiki stores it, or nothing if it cannot be an article's."""
        title = stored_title(text.strip().removeprefix(":"))
        prefix, colon, _ = title.partition(":")
        return "" if colon and prefix.rstrip().lower() in self.prefixes else title

    def category(self, text: str) -> str:
        """The name in `Category:Name`, or nothing if the text has no such prefix."""
        prefix, _, name = text.partition(":")
        return stored_title(name) if prefix.strip().lower() in self.category_prefixes else ""

    def read(self, wikitext: str) -> Content:
        wikitext = _FOOTNOTE_OR_COMMENT.sub("", wikitext)
        targets = {target.partition("#")[0] for target in _link_targets(wikitext)}
        return Content(
            sorted(set(map(self.article, targets)) - {""}),
            sorted(set(map(self.category, targets)) - {""}),
            _DISAMBIGUATION.search(wikitext) is not None,
        )


def stored_title(text: str) -> str:
    """The text with MediaWiki's spacing and capital, or nothing if no page can have that name."""
    title = " ".join(text.replace("_", " ").split())
    if not title.isascii():
        title = unicodedata.normalize("NFC", _DIRECTION_MARKS.sub("", title))
    if _ILLEGAL.search(title) or len(title.encode()) > _LONGEST_TITLE:
        return ""
    capital = title[:1].upper()
    return capital + title[1:] if len(capital) == 1 else title


def _link_targets(wikitext: str) -> Iterator[str]:
    # The parser's tree takes five times as long to make as its tokens, and could not keep up with the API.
    target: str | None = None
    # True leaves bold and italics, which are often unbalanced, as text.
    for token in _TOKENIZER().tokenize(wikitext, 0, True):
        kind = type(token)
        if kind is tokens.WikilinkOpen:
            target = ""
        elif target is None:
            continue
        elif kind is tokens.Text:
            target += token["text"]
        elif kind in _ENTITY_PARTS:
            target += _ENTITY_PARTS[kind]
        else:
            if kind in (tokens.WikilinkSeparator, tokens.WikilinkClose):  # and not, say, a template
                yield html.unescape(unquote(target)) if ";" in target else unquote(target)
            target = None
