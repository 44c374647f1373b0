"""The one resolver: from a title, a catalogue's row or an export's entry to an article or an item."""

import math
from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Self

from segue.errors import UnknownNameError
from segue.matching.candidates import Finder
from segue.matching.clues import DATED_ITEM
from segue.matching.evidence import Sought
from segue.matching.identifiers import IdentifierCache
from segue.matching.kinds import YEAR, kind_name, kind_of
from segue.matching.known import Known
from segue.matching.names import parse_name
from segue.matching.records import MOST_CANDIDATES, Match, Query, Strictness
from segue.matching.verdict import decide
from segue.storage import HomeLike
from segue.vocabulary import Vocabulary, clean_title, qualifier_of
from segue.vocabulary.titles import ARTICLE_URL

if TYPE_CHECKING:
    from segue.domains import Catalogue
    from segue.matching.tags.tagger import Tagger

_LONGEST_NAME = 500  # Wikipedia's titles stop at 255 bytes
_MOST_NEAR = 3
_MANY_NAMES = 1000
_REMEMBERED = 50_000


class Matcher:
    """Finds what names mean, among a vocabulary's articles and the `known` items of a catalogue.

    With a `home`, ids are answered from the look-ups cached there. Nothing here uses the network, and
    threads may share one.
    """

    def __init__(
        self,
        vocabulary: Vocabulary,
        known: Known | None = None,
        home: HomeLike = None,
        *,
        wordnet: Path | None = None,
    ) -> None:
        self.vocabulary = vocabulary
        self.known = known or Known(vocabulary)
        self.exact_items: dict[str, Match] = {}  # forgiving readings so far: most requests repeat them
        self.safe_reading = lru_cache(_REMEMBERED)(self.match)  # for the long lists that are not guessed at
        self._catalogue = self.known.catalogue
        self._finder = Finder(self.known)
        self._identifiers = None if home is None else IdentifierCache(home)
        self._wordnet = wordnet

    @classmethod
    def of(cls, catalogue: "Catalogue", home: HomeLike = None, *, wordnet: Path | None = None) -> Self:
        return cls(catalogue.vocabulary, Known.of(catalogue), home, wordnet=wordnet)

    @cached_property
    def tagger(self) -> "Tagger":
        from segue.matching.tags.tagger import Tagger

        return Tagger(self.vocabulary, wordnet=self._wordnet)

    def match(
        self,
        query: Query | str,
        kind: str = "",
        strictness: Strictness = Strictness.SAFE,
        *,
        near: bool = True,
    ) -> Match:
        """A bare text of no kind may be an exact title, and then means that. A `Query` is only evidence.

        Where a forgiving reading finds nothing, it offers `near` titles, which takes milliseconds.
        """
        match = self._match(query, kind and kind_name(kind), strictness)
        if strictness is not Strictness.FORGIVING:
            return match
        if match.article and isinstance(query, str) and not kind and len(self.exact_items) < _REMEMBERED:
            self.exact_items[query] = match
        if match.article or match.same or not near or not 0 < len(match.text.strip()) <= _LONGEST_NAME:
            return match
        titles = dict.fromkeys(one.name for one in self._finder.near.offered(parse_name(match.text).title))
        return match._replace(candidates=tuple(titles)[:_MOST_NEAR]).offering(match.candidates)

    def match_all(
        self, queries: Iterable[Query | str], kind: str = "", strictness: Strictness = Strictness.SAFE
    ) -> list[Match]:
        """One match for each query, in order."""
        asked = list(queries)
        # In order of name, neighbours in the index share pages of memory.
        distinct = sorted(set(asked), key=lambda query: query if isinstance(query, str) else query.name)
        if len(distinct) >= _MANY_NAMES:
            self.known.expect_many()
        answers = {query: self.match(query, kind, strictness) for query in distinct}
        return [answers[query] for query in asked]

    def require(self, text: str, kind: str = "", strictness: Strictness = Strictness.SAFE) -> Match:
        """The match for a text that has to mean something. The error offers near titles."""
        match = self.match(text, kind, strictness)
        if match.node is not None:
            return match
        if not match.candidates:
            match = match._replace(candidates=self.match(text, kind, Strictness.FORGIVING).candidates)
        raise UnknownNameError(f"{match}.", "unknown-title", match=match)

    def _match(self, query: Query | str, kind: str, strictness: Strictness) -> Match:
        is_title = isinstance(query, str) and not kind
        if isinstance(query, str):
            query = Query(query)
        if not query.name.isprintable():
            text, name = query.name, " ".join(query.name.encode(errors="replace").decode().split())
            cleaned = name if is_title else query._replace(name=name)
            if name != text:
                return self._match(cleaned, kind, strictness)._replace(text=text)
        if query.article.strip():
            return self._given(query.name, query.article, "given")
        if is_title or strictness is Strictness.EXACT:
            printed = self._catalogue.titled(query.name) if self._catalogue else []
            return self._titled(query.name, printed, strictness).covering(printed)
        if "pedia.org" in query.name and ARTICLE_URL.match(query.name.strip()):
            return self._given(query.name, query.name, "given")
        identified = self._identified(query, kind, strictness) if query.ids else None
        return identified or self._named(query, kind, strictness)

    def _given(self, text: str, title: str, reason: str) -> Match:
        node, vocabulary = self.known.find(title), self.vocabulary
        if node is None:
            reason += ", but not in the vocabulary"
            return Match(text, "matched", clean_title(title), reason=reason, support=math.inf)
        name, same = self.known.name(node), (node,) if self.known.is_item(node) else ()
        if not same and node < len(vocabulary) and vocabulary.disambiguation[node]:
            titles = tuple(map(vocabulary.title, vocabulary.links_from[node][:MOST_CANDIDATES].tolist()))
            return Match(text, "doubtful", reason=f"{name} is a disambiguation page", candidates=titles)
        section = name != title and vocabulary.leads_to_section(title)
        return Match(text, "matched", name, node, reason, (name,), same, math.inf, section)

    def _identified(self, query: Query, kind: str, strictness: Strictness) -> Match | None:
        """By an id that an item has, or that Wikidata has been asked about."""
        for key in query.ids:
            if nodes := self._catalogue.with_identifier(key) if self._catalogue else []:
                match = self._given(query.name, self.known.name(nodes[0]), key)
            elif self._identifiers and (title := self._identifiers.title(key, self.vocabulary.language)):
                match = self._given(query.name, title, key)
            else:
                continue
            # The catalogue may also list the thing under another edition's id, or under none.
            by_name = self._named(query, kind, strictness).same if self.known.kinds else ()
            return match.covering([*nodes, *by_name])
        return None

    def _titled(self, text: str, printed: list[int], strictness: Strictness) -> Match:
        """A text that may be an exact title: of an item, of an article, or as domains have `printed` it."""
        exact, names = self._given(text, text, "its exact title"), tuple(map(self.known.name, printed))
        if exact.same and exact.article == text:
            items = self.known.items_named(text) if strictness is Strictness.FORGIVING else []
            namesakes = (item.name for item, _ in items if item.name.startswith(f"{text} ("))
            return exact.offering([*names, *namesakes])
        if len(printed) == 1:
            exact = self._given(text, names[0], "an item's exact title")
        if strictness is Strictness.EXACT or ARTICLE_URL.match(text.strip()):
            is_known = exact.node is not None or exact.tied
            return exact if is_known else Match(text, "none", reason="no article has this title")
        title = clean_title(text)
        qualifier = qualifier_of(title)
        is_work = bool(kind_of(qualifier) or YEAR.match(qualifier))
        is_precise = strictness is Strictness.SAFE or bool(qualifier and title == exact.article)
        if exact.node is not None and ((exact.same and qualifier) or (is_precise and not is_work)):
            return exact
        read = self._named(Query(title), "", strictness)._replace(text=text)
        if len(printed) > 1 and read.node not in printed:
            same = tuple(item.node for item, penalty in self.known.items_named(title) if not penalty)
            tie = Match(text, "doubtful", reason="several items fit", candidates=names, same=same)
            return tie.offering(read.candidates)
        if exact.node is None:
            return read if read.candidates or not exact.tied else exact
        # To a person, `Nirvana` is the band if a domain lists that, and `Heat (1995)` the film of that year.
        is_item = read.support >= DATED_ITEM if is_precise else bool(read.same)
        return (read if is_item and strictness is Strictness.FORGIVING else exact).covering(
            read.same + exact.same
        )

    def _named(self, query: Query, kind: str, strictness: Strictness) -> Match:
        text = query.name
        if not 0 < len(text.strip()) <= _LONGEST_NAME:
            return Match(text, "none", reason="too long for a title" if text.strip() else "no name")
        if kind == "tag":
            return self.tagger.match_all([text])[0]
        name, forgiving = parse_name(text), strictness is Strictness.FORGIVING
        brackets = tuple(filter(None, (name.qualifier, name.series, *name.titles[1:])))
        sought = Sought(query, kind or name.kind, query.year or name.year, brackets, bool(kind), forgiving)
        found = self._finder.candidates(name, sought)
        match = decide(text, found, self.known, sought)
        is_artist = kind == "music" and kind in self.known.kinds and not brackets
        return match.covering(self._finder.same_artists(name.title)) if is_artist else match
