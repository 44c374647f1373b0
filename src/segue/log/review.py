"""Looking over how names were matched, and putting them right."""

import json
from dataclasses import dataclass

from segue.domains import Catalogue
from segue.errors import SegueError
from segue.log import remedies
from segue.log.store.view import View
from segue.vocabulary import fold, split_qualifier


@dataclass(frozen=True)
class NameMatch:
    id: int
    kind: str
    name: str
    creator: str
    year: int | None
    status: str  # "matched", "doubtful", "none" or "corrected"
    article: str | None
    reason: str
    alternatives: list[str]  # best first
    events: int


def name_matches(view: View, condition: str = "true") -> list[NameMatch]:
    """The names that meet an SQL condition, those in most events first."""
    events = view.events_of_names()
    rows = view.connection.execute(
        "SELECT id, kind, text, creator, nullif(year, 0), status, article, reason, alternatives"
        f" FROM names WHERE {condition}"
    )
    found = [NameMatch(*row[:-1], json.loads(row[-1]), int(events[row[0]])) for row in rows if events[row[0]]]  # type: ignore[call-arg]
    return sorted(found, key=lambda match: -match.events)


def doubtful(view: View, *, unmatched: bool) -> list[NameMatch]:
    """Most phrases and tags name nothing, so those are not listed as unmatched."""
    missing = " OR status = 'none' AND kind NOT IN ('mention', 'position', 'tag', 'article')"
    return name_matches(view, "status = 'doubtful'" + missing * unmatched)


def correct(view: View, name: int | str, title: str | None) -> list[NameMatch]:
    chosen = [match for match in name_matches(view) if _is_called(match, name)]
    if not chosen:
        raise SegueError(f"The log has no name {name!r}. {remedies.FIND_NAME}")
    years = {match.year for match in chosen} - {None}
    if len(years) > 1 or len({match.kind for match in chosen} - {"mention", "tag", "article"}) > 1:
        choices = ", ".join(f"#{match.id} ({match.kind}, {match.year or match.creator})" for match in chosen)
        raise SegueError(f"{name!r} names several works. Correct one by its number: {choices}.")
    view.connection.executemany(
        "UPDATE names SET status = 'corrected', article = ?, reason = '' WHERE id = ?",
        [(title, match.id) for match in chosen],
    )
    return name_matches(view, f"id IN ({', '.join(str(match.id) for match in chosen)})")


def _is_called(match: NameMatch, name: int | str) -> bool:
    if isinstance(name, int):
        return match.id == name
    # In running text one name takes many shapes, such as `Michael Jordan's`, which share an article.
    linked = match.article if match.kind == "mention" else None
    return fold(name) in (fold(match.name), fold(f"{match.name} {match.year}"), linked and fold(linked))


def title_of(catalogue: Catalogue, text: str) -> str:
    """The one article or item that a title, redirect or address names."""
    if (node := catalogue.find(text)) is not None:
        return catalogue.name(node)
    name = split_qualifier(text.strip())[0]
    nodes = catalogue.names.named(name) or [article for _, article in catalogue.vocabulary.named(name)]
    titles = sorted(set(map(catalogue.name, nodes)))
    if exact := [title for title in titles if fold(title) == fold(text)]:
        return exact[0]
    if len(titles) == 1 and name == text.strip():
        return titles[0]
    remedy = f"Choose from: {', '.join(titles[:8])}." if titles else "Give its exact Wikipedia title."
    raise SegueError(f"There is no article titled {text!r}. {remedy}")
