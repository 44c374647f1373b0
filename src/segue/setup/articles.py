"""Finding and fetching the articles for a catalogue's items, starting from bare names.

Searching would take a request an item, while asking for titles takes one for fifty. So titles are
guessed, in rounds. The first asks for each item's plain name, which is right for most. After each round
the `Matcher` judges every open item against all that has been gathered, including the titles that those
articles link to, and the next round asks for its candidates or, if it has none, for other guesses.
"""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from segue.domains.store import domain_queries
from segue.errors import Note, SegueError
from segue.matching import Match, Matcher, Query, fetch_identifiers, likely_titles, parse_name
from segue.matching.identifiers import IdentifierCache
from segue.storage import Home
from segue.vocabulary import qualifier_of
from segue.vocabulary.api import Wikipedia
from segue.vocabulary.http import NetworkError

log = logging.getLogger(__name__)

ITEMS = 20_000  # of each domain; all of the default rating sets' items
_ROUNDS = 4
_CANDIDATES = 3
_MINOR_WORDS = frozenset(
    ["a", "an", "and", "at", "but", "by", "de", "for", "from", "in", "of", "on", "or", "the", "to", "with"]
)


class _Item(NamedTuple):
    kind: str
    query: Query


def fetch_for_domains(wikipedia: Wikipedia, *, domains: Sequence[str] = (), limit: int = ITEMS) -> None:
    """Gather the articles for each domain's `limit` most rated items. Call `wikipedia.save` afterwards."""
    home = wikipedia.home
    items = list(dict.fromkeys(_items(home, domains or home.snapshot().under("domain"), limit)))
    if not items:
        raise SegueError("No domain has items to look for.", "nothing-to-fetch")
    given = _given_titles(wikipedia, items)
    asked: dict[str, str] = {}
    wanted = {title for item in items for title in given.get(item) or _plain_titles(item)}
    items = [item for item in items if item not in given]
    for number in range(1, _ROUNDS + 1):
        asked |= wikipedia.fetch(wanted, label=f"Articles, round {number} of at most {_ROUNDS}")
        if number == _ROUNDS or not items:
            return
        read = set(asked.values()) - {""}
        unsettled = {item: match for item, match in _judge(wikipedia, items) if match.article not in read}
        items = list(unsettled)
        wanted = {title for item in items for title in _next_titles(item, unsettled[item], asked, read)}
        if not wanted:
            return


def look_up_ids(wikipedia: Wikipedia, domains: Sequence[str], limit: int, language: str) -> None:
    """Ask Wikidata for the articles of each domain's most rated items. Matching finds the answers itself."""
    found = (domain_queries(wikipedia.home, name) for name in domains)
    _ask_wikidata(wikipedia, (query for _, queries in found for query in queries[:limit]), language)


def _ask_wikidata(wikipedia: Wikipedia, queries: Iterable[Query], language: str) -> None:
    ids = [
        key
        for query in queries
        for key in query.ids
        # An ISBN is one edition's, so Wikidata knows few of them: the name is the better bet.
        if not query.article and not (query.name and key.startswith("isbn:"))
    ]
    try:
        fetch_identifiers(ids, wikipedia.home, wikipedia.client, language=language)
    except NetworkError as error:
        log.warning("Wikidata did not answer, so names will stand in for ids: %s", error)


def _items(home: Home, domains: Sequence[str], limit: int) -> Iterator[_Item]:
    for name in domains:
        kind, queries = domain_queries(home, name)
        if kind == "bookmark":  # web pages' titles name no articles
            queries = [query for query in queries if query.article]
        if len(queries) > limit:
            log.warning(Note(f"{name}: looking for the {limit:,} most rated items.", "over-limit"))
        yield from (_Item(kind, query) for query in queries[:limit])


def _given_titles(wikipedia: Wikipedia, items: Sequence[_Item]) -> dict[_Item, list[str]]:
    """The titles that need no guessing: those in the catalogue, and those that Wikidata has for an id."""
    language = wikipedia.site.language
    _ask_wikidata(wikipedia, (item.query for item in items), language)
    known = IdentifierCache(wikipedia.home)
    titles = {
        item: [item.query.article, *(known.title(key, language) for key in item.query.ids)] for item in items
    }
    return {item: given[:1] for item in items if (given := [title for title in titles[item] if title])}


def _judge(wikipedia: Wikipedia, items: Sequence[_Item]) -> Iterable[tuple[_Item, Match]]:
    """Match items against a throwaway vocabulary of what has been gathered so far."""
    if not len(wikipedia):
        return [(item, Match(item.query.name, "none")) for item in items]
    log.info("Matching %s items to %s articles", f"{len(items):,}", f"{len(wikipedia):,}")
    with wikipedia.home.scratch() as scratch:
        matcher = Matcher(wikipedia.write(Home(scratch)))
        return [(item, matcher.match(item.query, item.kind)) for item in items]


def _plain_titles(item: _Item) -> list[str]:
    likely = likely_titles(item.query, item.kind)
    return [title for title in likely if not qualifier_of(title)] or likely


def _next_titles(item: _Item, match: Match, asked: Mapping[str, str], read: set[str]) -> list[str]:
    def new(titles: Iterable[str]) -> list[str]:
        return [title for title in titles if title not in asked and title not in read]

    if candidates := new([match.article] if match.article else match.candidates[:_CANDIDATES]):
        return candidates
    # A title takes a qualifier because something else has the plain name. If nothing has, it is misspelled.
    if any(asked.get(title) for title in _plain_titles(item)):
        return new(likely_titles(item.query, item.kind))
    name = parse_name(item.query.name)
    return new([*name.titles[1:2], _title_case(name.title)])


def _title_case(title: str) -> str:
    """Capitals as Wikipedia puts them in names: `Within the Ruins`."""
    words = (
        word if place and word in _MINOR_WORDS else word.capitalize()
        for place, word in enumerate(title.lower().split())
    )
    return " ".join(words)
