"""Looking over how names were matched, and putting them right."""

from segue.errors import SegueError
from segue.log import linking
from segue.log.names import Name
from segue.log.references import Reference
from segue.log.store import NameMatch
from segue.log.store.view import View
from segue.vocabulary import fold

_LOOSE_KINDS = {"mention", "position", "tag", "article"}  # most of which name nothing


def doubtful(view: View, *, unmatched: bool) -> list[NameMatch]:
    return [
        match
        for match in view.names()
        if match.status == "doubtful"
        or (unmatched and match.status == "none" and match.kind not in _LOOSE_KINDS)
    ]


def search(view: View, text: str, *, corrected: bool) -> list[NameMatch]:
    key = fold(text)
    return [
        match
        for match in view.names()
        if (match.status == "corrected" or not corrected)
        and any(key in fold(label) for label in (match.name, match.article or "", match.creator))
    ]


def with_ids(view: View, ids: set[int]) -> list[NameMatch]:
    return [match for match in view.names() if match.id in ids]


def correct(view: View, name: int | str, meaning: Reference | None) -> list[NameMatch]:
    ids = {match.id for match in _called(view, name)}
    view.store.corrections.make(ids, meaning)
    return with_ids(view, ids)


def uncorrect(view: View, name: int | str) -> set[int]:
    """Reopen the corrected names that are called this, with the same ones under other ids."""
    corrected = [match for match in view.names() if match.status == "corrected"]
    chosen = {_identity(match) for match in _called(view, name)}
    if not (ids := {match.id for match in corrected if _identity(match) in chosen}):
        raise SegueError(f"The match of {name!r} has not been corrected.", "not-corrected")
    view.store.corrections.make(ids, None, withdrawn=True)
    if any(one.kind == "mention" for one in chosen):
        linking.reread_texts(view.store)
    return ids


def _identity(match: NameMatch) -> Name:
    return Name(match.kind, match.name, match.creator, match.year or 0)


def _called(view: View, name: int | str) -> list[NameMatch]:
    chosen = [match for match in view.names() if _is_called(match, name)]
    if not chosen:
        raise SegueError(f"The log has no name {name!r}.", "not-in-log")
    years = {match.year for match in chosen} - {None}
    if len(years) > 1 or len({match.kind for match in chosen} - _LOOSE_KINDS) > 1:
        choices = ", ".join(f"#{match.id} ({match.kind}, {match.year or match.creator})" for match in chosen)
        raise SegueError(f"{name!r} names several works. Correct one by its number: {choices}.")
    return chosen


def _is_called(match: NameMatch, name: int | str) -> bool:
    if isinstance(name, int):
        return match.id == name
    # In running text one name takes many shapes, such as `Michael Jordan's`, which share an article.
    linked = match.article if match.kind == "mention" else None
    return fold(name) in (fold(match.name), fold(f"{match.name} {match.year}"), linked and fold(linked))
