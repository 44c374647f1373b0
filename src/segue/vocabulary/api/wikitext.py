"""The links and categories that an article's own wikitext names."""

import html
import re
import unicodedata
from dataclasses import dataclass
from typing import Any, NamedTuple
from urllib.parse import unquote

from segue.text import before
from segue.vocabulary.api.prose import Prose

CATEGORIES = 14  # their namespace
# Footnotes are half of an article's text, and what they link to is newspapers and publishers.
# In the other tags, brackets are not links.
_TAGS = "ref|nowiki|pre|math|chem|ce|score|syntaxhighlight|source|timeline|graph"
_SKIPPED = re.compile(
    rf"<!--.{{0,20000}}?-->|<({_TAGS})(?:\s[^<>]*?)?(?:/>|>.{{0,20000}}?</\1\s*>)", re.DOTALL | re.IGNORECASE
)
# On 245 real articles this finds the same 61,222 links as mwparserfromhell, which lacks wheels.
_LINK = re.compile(r"\[\[([^\[\]{}<>|\n]+)(?:\||\]\])")
# For wikis that lack the Disambiguator extension, whose page property says the same.
_DISAMBIGUATION = re.compile(
    r"__DISAMBIG__"
    r"|\{\{\s*(?i:(?:(?:human|place) name )?disambiguation|disambig|disamb|dab|hndis|geodis)\s*[|}]"
)
_ILLEGAL = re.compile(r"[#<>\[\]|{}\x00-\x1f\x7f\ud800-\udfff]")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e]")
_LONGEST_TITLE = 255  # bytes


class Markup(NamedTuple):
    links: list[str]
    categories: list[str]
    disambiguation: bool
    prose: Prose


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
            frozenset(name.lower() for number, name in names if number == CATEGORIES and name),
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

    def read(self, wikitext: str) -> Markup:
        wikitext = _SKIPPED.sub("", wikitext)
        decoded = (
            html.unescape(text) if ";" in text else text for text in map(unquote, _LINK.findall(wikitext))
        )
        targets = {before(target, "#") for target in decoded}
        return Markup(
            sorted(set(map(self.article, targets)) - {""}),
            sorted(set(map(self.category, targets)) - {""}),
            _DISAMBIGUATION.search(wikitext) is not None,
            Prose(wikitext),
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
