"""Rules choose the candidates before ranking, so a filtered list is as long as any other."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from segue.describing.genres import spellings_of
from segue.domains.listings import Listings
from segue.errors import Note, SegueError, UnknownNameError
from segue.recommender.conditions import Condition, split_amount
from segue.recommender.themes import Texts
from segue.storage import Floats, Ints, Mask

if TYPE_CHECKING:
    from segue.recommender.shelves import Shelf

HIDDEN = "hidden"  # the column
_TRUE = {"boolean": ["true"], "number": ["1"], "text": ["true", "yes", "y", "1", "x"]}  # by a column's kind
_CLEAR = 1.001  # so that a boost of 1 lifts the worst item past the best, and not only level with it
_NAMED = 5  # ids in a message


class Selection(NamedTuple):
    """What some rules make of a domain. Each array goes by item, and is None if it would do nothing."""

    bars: Floats | None  # minus infinity for an item that is ruled out, and 0 for the rest
    lifts: Floats | None  # as shares of the range of the scores
    variants: Ints | None  # the first listing that passes
    notes: list[str]

    def apply(self, scores: Floats) -> None:
        """To one row of scores, or to many."""
        if self.lifts is not None:
            finite = scores if scores.min() > -np.inf else np.nan_to_num(scores, neginf=0)
            spread = np.ptp(finite, axis=-1, keepdims=True)
            scores += self.lifts * np.where(spread > 0, spread * _CLEAR, 1)
        if self.bars is not None:
            scores += self.bars


def select(
    shelf: "Shelf",
    where: Sequence[str] = (),
    require: Sequence[str] = (),
    forbid: Sequence[str] = (),
    boosts: Sequence[tuple[str, float]] = (),
    among: Ints | None = None,
) -> Selection:
    """All of the conditions must hold for one and the same variant. `among` are listings."""
    listings = shelf.listings
    notes: list[str] = []
    offered = np.ones(len(listings), bool) if among is None else _mask(among, len(listings))
    if HIDDEN in listings:
        for spelling in _TRUE.get(listings.kind(HIDDEN) or "", ()):
            offered &= ~listings.passing(HIDDEN, "=", spelling)
    passing = {_Filter("where", text): listings.passing(*Condition.parse(text)) for text in where}
    for option, concepts in (("require", require), ("forbid", forbid)):
        for concept in concepts:
            passing[_Filter(option, concept)] = having(shelf, concept, notes) == (option == "require")
    allowed = _all(offered, passing.values())
    if passing and not allowed.any():
        notes.append(_what_to_relax(offered, passing))
    else:
        notes += [rule.idle() for rule, mask in passing.items() if not (offered & ~mask).any()]

    lifts = None
    for text, amount in boosts:
        boosted = listings.passing(*Condition.parse(text))
        lifts = boosted * np.float32(amount) + (0 if lifts is None else lifts)
        if not (boosted & allowed).any():
            problem = f'The boost "{text}" applies to nothing.'
            notes.append(Note(problem, "idle-filter", option="boost", value=text))
    variants = None
    if not listings.is_plain:
        variants = _first_variants(shelf, allowed, lifts)
        allowed, lifts = variants >= 0, None if lifts is None else lifts[variants]
    bars = None if allowed.all() else np.array([-np.inf, 0], np.float32).take(allowed.view(np.uint8))
    return Selection(bars, lifts, variants, notes)


def having(shelf: "Shelf", concept: str, notes: list[str]) -> Mask:
    """The listings that a concept covers. How it was read is added to `notes`."""
    items, words, note = shelf.concepts.read(concept)
    spellings = spellings_of(words)
    added = Texts(" | ".join([*subject.tags, subject.creator, subject.text]) for subject in shelf.added)
    covered: Mask = np.append(items, added.having(spellings, any_case=True).rows)[shelf.listings.items]
    if words:
        had = _tagged(shelf.domain.listings, spellings, len(covered))
        has = _tagged(shelf.listings, spellings, len(covered))
        if shelf.concepts.has_owners_tags:
            covered |= has
        covered[had != has] = has[had != has]  # a change of tags since the build settles it
    notes += [note] if note else []
    return covered


def _tagged(listings: Listings, spellings: Sequence[str], size: int) -> Mask:
    tagged = np.zeros(size, bool)
    for spelling in spellings if "tags" in listings else ():
        tagged[: len(listings)] |= listings.passing("tags", "=", spelling)
    return tagged


def read_boosts(given: Iterable[str] | Mapping[str, float]) -> tuple[tuple[str, float], ...]:
    pairs = given.items() if isinstance(given, Mapping) else map(split_amount, given)
    boosts = []
    for text, amount in pairs:
        if amount is None or not -1 <= amount <= 1:
            problem = f"The boost {text!r} needs an amount from -1 to 1, as in sale=yes:0.2."
            raise SegueError(problem, "bad-boost")
        boosts.append((text, amount))
    return tuple(boosts)


def unknown_items(keys: Sequence[str], *, of_any_domain: bool = False) -> UnknownNameError:
    advice = " Write an id as DOMAIN:ID." if of_any_domain and any(":" not in key for key in keys) else ""
    more = f", nor {len(keys) - _NAMED:,} more" if len(keys) > _NAMED else ""
    named = " or ".join(map(repr, keys[:_NAMED]))
    return UnknownNameError(f"No item has the id {named}{more}.{advice}", "unknown-item", ids=list(keys))


def as_note(error: SegueError) -> Note:
    """For a mistake that need not stop the answer."""
    return Note(str(error), error.cause, **error.facts)


class _Filter(NamedTuple):
    option: str
    value: str

    def __str__(self) -> str:
        return f'{self.option} "{self.value}"'

    def idle(self) -> Note:
        return Note(f"The filter {self} removed nothing.", "idle-filter", **self._asdict())


def _mask(places: Ints, size: int) -> Mask:
    mask = np.zeros(size, bool)
    mask[places] = True
    return mask


def _all(first: Mask, others: Iterable[Mask]) -> Mask:
    return reduce(np.logical_and, others, first)


def _first_variants(shelf: "Shelf", allowed: Mask, lifts: Floats | None) -> Ints:
    """Each item's most boosted listing that passes, or the first such, or -1."""
    order = allowed.nonzero()[0]
    if lifts is not None:
        order = order[(-lifts[order]).argsort(stable=True)]
    variants = np.full(shelf.size, -1, np.int32)
    variants[shelf.listings.items[order[::-1]]] = order[::-1]  # of repeated places, the last is kept
    return variants


def _what_to_relax(offered: Mask, passing: dict[_Filter, Mask]) -> Note:
    def left_without(rule: _Filter) -> int:
        return int(_all(offered, (mask for other, mask in passing.items() if other != rule)).sum())

    rule = max(passing, key=left_without)
    if left := left_without(rule):
        advice = f"Dropping {rule} would leave {left:,}."
    else:
        rule = min(passing, key=lambda rule: passing[rule].sum())
        advice = f"Drop more than one, starting with {rule}."
    return Note(f"Nothing passes every filter. {advice}", "nothing-passes", **rule._asdict(), left=left)
