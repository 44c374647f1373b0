"""The raw names in an event: all that a vocabulary is asked about, kept so that another can be."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple
from urllib.parse import unquote_plus

from segue.log.events import FEEDBACK, Event, Stance
from segue.vocabulary import clean_title
from segue.vocabulary.titles import ARTICLE_URL


class Role(IntEnum):
    """How a name bears on its event. The numbers are stored, so they never change."""

    SUBJECT = 0  # the film, the book, the artist who was played
    CREATOR = 1  # a book's author, a track's other artists
    TAG = 2
    PLACE = 3
    MENTION = 4  # named in a text, or the subject of a page that was merely visited


class Name(NamedTuple):
    kind: str  # one that `Matcher` knows, or "article", "mention" or "position"
    text: str
    creator: str = ""
    year: int = 0
    identifier: str = ""  # for a mention, the article that the rest of its text shows it to mean
    alias: str = ""  # a work's other title


_WORKS = {
    "film": "film",
    "series": "tv",
    "book": "book",
    "game": "game",
    "board game": "board game",
    "item": "",
}
_FILM_PAGE = re.compile(
    r"https?://(?:\w+\.)?(?:imdb\.com/(?:\w\w/)?title/(?P<id>tt\d+)|letterboxd\.com/film/)"
)
_FILM_TITLE = re.compile(r"\u200e?(?P<name>.+?) \((?P<series>TV [\w ]*Series )?(?P<year>\d{4})")
_ARTIST_PAGE = re.compile(r"https?://(?:www\.)?last\.fm/(?:\w\w/)?music/([^/?#+][^/?#]*)")


def names_of(event: Event) -> Iterator[tuple[Name, Role]]:
    if event.source == FEEDBACK:
        yield Name("article", event.title or event.key, identifier=event.identifier), Role.SUBJECT
    elif event.kind in ("track", "album", "artist"):
        if event.creator:
            yield Name("music", event.creator, "", 0, event.identifier), Role.SUBJECT
        elif event.kind == "album":  # a compilation or a soundtrack
            yield Name("album", event.title), Role.SUBJECT
        for artist in event.details.get("all_artists", ())[1:]:
            yield Name("music", artist), Role.CREATOR
    elif event.kind == "episode":  # matched by its own title, it would turn into an unrelated film
        series, _, _ = event.title.rpartition(": ")
        yield Name("tv", series or event.title), Role.SUBJECT
    elif event.kind in _WORKS:
        kind, alias = _WORKS[event.kind], event.details.get("original_title", "")
        yield Name(kind, event.title, event.creator, event.year or 0, event.identifier, alias), Role.SUBJECT
        if event.kind == "book" and event.creator:
            yield Name("mention", event.creator), Role.CREATOR
    elif event.stance != Stance.FIX:
        yield from _topics(event)


def _topics(event: Event) -> Iterator[tuple[Name, Role]]:
    from segue.matching import find_names

    if event.latitude is not None:  # to about a kilometre, so that each spot is looked up once
        yield Name("position", f"{event.latitude:.2f},{event.longitude:.2f}"), Role.PLACE
    if event.kind in ("page", "photo"):  # the tags of mail and calendars are folders, not topics
        yield from ((Name("tag", tag), Role.TAG) for tag in event.tags)
    if page := _page_subject(event):
        yield page, Role.MENTION
    else:
        phrases = (*find_names(event.title), *event.mentions)
        yield from ((Name("mention", phrase), Role.MENTION) for phrase in phrases)


def _page_subject(event: Event) -> Name | None:
    """What a page is about, where its address says so."""
    if ARTICLE_URL.match(event.url):
        return Name("article", clean_title(event.url))
    if (site := _FILM_PAGE.match(event.url)) and (title := _FILM_TITLE.match(event.title)):
        identifier = f"imdb:{site['id']}" if site["id"] else ""
        return Name("tv" if title["series"] else "film", title["name"], "", int(title["year"]), identifier)
    if artist := _ARTIST_PAGE.match(event.url):
        return Name("music", unquote_plus(artist[1]))
    return None
