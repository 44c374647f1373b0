"""Reasons: a model's evidence, in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from segue.describing.subjects import Subject
from segue.describing.ties import TieKind
from segue.domains import Catalogue, Domain
from segue.storage import top_indices
from segue.strategies import ABOUT, Evidence, Query
from segue.strategies.base import PAGE
from segue.vocabulary import without_qualifier

_WIDELY = 10  # likes or views, at least
CHARTS = 50  # a domain's most liked or viewed items: these need no other reason to be in a list
_RANKED = 1000  # items whose place is worth telling, where there is nothing else to say
_UNKNOWN = (_RANKED + 1, "")
_REMEMBERED = 100_000  # names and sentences that are kept

_SENTENCES = {
    "link": "Directly linked with {liked}",
    "namesake": "Shares its title and its subject with {liked}",
    "creator": "By {topic}, like {liked}",
    "names": "Its description names {liked}",
    "named": "Named in the description of {liked}",
    "title": "Has {liked} in its title",
    "stop": "Connected with {liked} through {topic}",
    "theme": "In common with {liked}: {topic}",
    "category": "Like {liked}, one of Wikipedia's “{topic}”",
    "community": "Liked by people who like {liked}",
    "fans": "{liked} leads to {topic}, whose fans like this too",
    "meaning": "{topic}, which may suit a fan of {liked}",
    "alike": "Close in subject to {liked}",
    "loose": "A loose fit with {liked}",
    "taste": "Close in taste to {liked}",
}
_EXCUSES = ("fans", "meaning", "loose")  # for a hit, which is listed for being one
_SLIGHT = ("theme", "category", "alike")  # for one that would be listed for anyone
_ABOUT_SENTENCES = _SENTENCES | {  # for free text
    "stop": "{topic}, as you asked",
    "theme": "{topic}, as you asked",
    "meaning": "{topic}, which may suit {liked}",
}
_OWN_TOPIC_SENTENCES = {  # where the topic has the like's name
    "creator": "By {liked}",
    "theme": "Listed under {liked}",
    "category": "Listed under {liked}",
    "fans": "Liked by people who like {topic}",
}


@dataclass
class Reason:
    """One like's part in a result's score."""

    liked: str
    """The like or, for free text, those words."""
    path: Sequence[str]
    """Linked articles from the like to the result. It is empty where something else ties them."""
    kind: TieKind
    topic: str
    """The creator, article or category that ties them, or up to three themes with commas between."""
    category: str | None
    """That topic, if it is a category."""
    text: str
    """The reason as a sentence."""
    share: float
    """What this like added to the score."""

    def __str__(self) -> str:
        return " → ".join(self.path) if self.path else self.text


class Reasons:
    """Words one catalogue's reasons."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._names = lru_cache(_REMEMBERED)(self._find_names)
        self._words = lru_cache(_REMEMBERED)(self._find_words)
        self._charts = lru_cache(None)(self._find_charts)

    def of(self, query: Query, item: int | None, evidence: Sequence[Evidence]) -> tuple[list[Reason], str]:
        """An item's reasons, and one line on why it is in the list. An item that is new has no number."""
        place, fame = self._charts(query.domain.name).get(item, _UNKNOWN)
        if not evidence or (place <= CHARTS and evidence[0].kind in _EXCUSES):
            return [], fame
        reasons = []
        for liked, share, path, kind, topic in evidence:
            like = query.subject(liked) if liked <= ABOUT else liked
            name, stops, text = self._words(like, tuple(path), kind, topic, liked == ABOUT)
            category = topic if kind == "category" else None
            reasons.append(Reason(name, [*stops], kind, topic, category, text, share))
        if place <= PAGE and reasons[0].kind in _SLIGHT:
            return reasons, f"{reasons[0].text}. {fame}"
        return reasons, reasons[0].text

    def is_hit(self, query: Query, item: int | None) -> bool:
        place, _ = self._charts(query.domain.name).get(item, _UNKNOWN)
        return place <= CHARTS

    def for_the_sake_of(self, query: Query, volumes: list[int], evidence: list[list[Evidence]]) -> str:
        """Why to start a series, if one of its later volumes has a reason."""
        reasoned = {volume: each for volume, each in zip(volumes, evidence, strict=True) if not is_weak(each)}
        if not reasoned:
            return ""
        best = max(reasoned, key=lambda volume: reasoned[volume][0].share)
        _, why = self.of(query, best, reasoned[best])
        return f"Start here for {without_qualifier(query.domain.title(best))}. {why}"

    def _find_words(
        self, like: int | Subject, path: Sequence[int], kind: TieKind, topic: str, is_asked: bool
    ) -> tuple[str, Sequence[str], str]:
        """The like's name, the articles of the path, and the sentence."""
        (name, shown), stops = self._names(like), list(map(self._catalogue.name, path))
        sentence = (_ABOUT_SENTENCES if is_asked else _SENTENCES)[kind]
        short = topic if kind == "category" else without_qualifier(topic)
        if short.casefold() == shown.casefold():
            sentence, short = _OWN_TOPIC_SENTENCES.get(kind, sentence), topic
        elif kind == "link" and topic:
            sentence += ". In common: {topic}"
        return stops[0] if stops else name, stops, sentence.format(liked=shown, topic=short)

    def _find_names(self, liked: int | Subject) -> tuple[str, str]:
        """A like's own name, and what a sentence calls it."""
        if isinstance(liked, Subject):
            return liked.name or liked.text, liked.name or f"“{liked.text}”"
        name = self._catalogue.name(liked)
        title = next((domain.title(item) for domain, item in self._catalogue.listings(liked)), name)
        return name, without_qualifier(title)

    def _find_charts(self, name: str) -> dict[int | None, tuple[int, str]]:
        """The place of each item in the best known tenth of a domain, and the words for it."""
        domain: Domain = self._catalogue.domain(name)
        counts = domain.likes if domain.about.ratings else domain.views
        best = top_indices(counts, min(len(domain) // 10, _RANKED))
        verb = "liked" if domain.about.ratings else "known"
        return {
            item: (place, f"Widely {verb}: number {place} of {len(domain):,}")
            for place, item in enumerate(best[counts[best] >= _WIDELY].tolist(), 1)
        }


def is_weak(evidence: Sequence[Evidence]) -> bool:
    return not evidence or evidence[0].kind == "loose"


def as_text(reasons: Sequence[Reason]) -> str:
    """For one cell of a table."""
    return "; ".join(map(str, reasons))
