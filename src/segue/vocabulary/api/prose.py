"""What the start of an article says, as plain text: its description, opening paragraph and infobox."""

import html
import re

_ENOUGH = 200  # characters. A shorter first paragraph says little more than the description
_HEADING = re.compile(r"^==.*==", re.MULTILINE)
_BRACKETS = re.compile(r"\{\{|\}\}|\[\[|\]\]|^[ :]*\{\||^ *\|\}(?!\})|\|", re.MULTILINE)
_CLOSING = {"{{": "}}", "[[": "]]", "{|": "|}"}
_MEDIA = re.compile(r"(?i)\s*(?:file|image|category)\s*:|[^:]+:.*\.(?:jpe?g|png|svg|gif|ogg|webm)\s*$")
_NAMED = re.compile(r"\s*(?P<key>[\w -]+?)\s*=(?P<value>.*)", re.DOTALL)
_LISTS = ("hlist", "ubl", "ubil", "unbulleted list", "flatlist", "flat list", "plainlist", "plain list")
_FIRST_PART = ("nowrap", "nobr", "nihongo", "nihongo foot", "ill", "abbr", "em", "sic", "circa", "c.")
_LAST_PART = ("lang", "transl", "transliteration", "tlit")
_SIGNS = {"'": "'", "'s": "'s", "ndash": "–", "snd": " – ", "spnd": " – ", "mdash": "—", "nbsp": " "}
_TIDYING = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?i)<br\s*/?>", "\n"),
        (r"</?\w+(?:\s[^<>]*)?/?>|'{2,}|__[A-Z]+__", ""),
        (r"\[(?:https?:)?//[^\s\]]+ ?([^\]\n]*)\]", r"\1"),
        (r"\((?:[ ,;:]|pronounced|lit\.)*+", "("),  # what is left where templates gave a pronunciation
        (r"(?<![ ,;])[ ,;]++\)", ")"),
        (r" ?\(\)", ""),
    )
]


class Prose:
    """The text before the first heading, given wikitext without its comments and footnotes."""

    def __init__(self, wikitext: str) -> None:
        self.description = ""
        self.infobox: dict[str, str] = {}
        self._text = _tidy(self._expand(_HEADING.split(wikitext, maxsplit=1)[0]))

    @property
    def opening(self) -> str:
        text = ""
        for paragraph in self._text.split("\n\n"):
            lines = (line for line in paragraph.splitlines() if not line.startswith((":", "*", "#", ";")))
            text = " ".join(f"{text} {' '.join(lines)}".split())
            if len(text) >= _ENOUGH:
                break
        return text

    def values(self, *fields: str) -> list[str]:
        """The entries in the first of these fields that the infobox fills."""
        value = next(filter(None, map(self.infobox.get, fields)), "")
        entries = (entry.strip(" *,;") for entry in re.split(r"\n|, (?![JS]r\b|Inc\b)", _tidy(value)))
        return list(filter(None, entries))

    def _expand(self, wikitext: str) -> str:
        """Replace each link, template and table with its words, innermost first."""
        closings, parts, end = [""], [[""]], 0
        for bracket in _BRACKETS.finditer(wikitext):
            parts[-1][-1] += wikitext[end : bracket.start()]
            mark, end = bracket[0].lstrip(" :"), bracket.end()
            if mark in _CLOSING:
                closings.append(_CLOSING[mark])
                parts.append([""])
            elif mark == closings[-1]:
                closed = parts.pop()
                words = self._template(*closed) if mark == "}}" else _link(*closed) if mark == "]]" else ""
                closings.pop()
                parts[-1][-1] += words
            elif mark == "|" and len(parts) > 1:
                parts[-1].append("")
        return parts[0][0] + (wikitext[end:] if len(parts) == 1 else "")

    def _template(self, name: str, *parts: str) -> str:
        name = name.strip().lower().replace("_", " ")
        named = {one["key"].lower(): one["value"].strip() for one in map(_NAMED.match, parts) if one}
        plain = [part for part in parts if not _NAMED.match(part)] or [named.get("1", "")]
        if name.startswith("infobox"):
            self.infobox = named | {field: value for field, value in self.infobox.items() if value}
        elif name == "short description" and plain[0].strip().lower() != "none":
            self.description = self.description or _tidy(plain[0]).strip()
        elif name in _LISTS:
            return "\n".join(plain)
        elif name in ("convert", "cvt"):
            return " ".join(plain[:2])
        elif name in _FIRST_PART or name in _LAST_PART:
            return plain[0 if name in _FIRST_PART else -1]
        return _SIGNS.get(name, "")


def _link(target: str, *labels: str) -> str:
    return "" if _MEDIA.match(target) else labels[-1] if labels else target.lstrip(":")


def _tidy(text: str) -> str:
    for pattern, replacement in _TIDYING:
        text = pattern.sub(replacement, text)
    return html.unescape(text)
