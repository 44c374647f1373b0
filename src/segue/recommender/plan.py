"""The steps from a taste to the best items, for one profile or for a block of them."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import numpy as np

from segue.describing.subjects import Subject
from segue.domains import Profile
from segue.errors import CannotServeError, Note
from segue.recommender.reasons import Reason, Reasons, is_weak
from segue.recommender.request import Ids, Request
from segue.recommender.rules import Selection, as_note, read_boosts, select, unknown_items
from segue.recommender.shelves import ItemRef, Shelf, Shelves
from segue.recommender.taste import Interpretation, read_title
from segue.recommender.variety import PER_CREATOR, Ranking, freshest
from segue.storage import Floats, Ints, Ragged, Ranked, top_indices, top_of_rows
from segue.strategies import DEFAULT_ADVENTURE, Model, Query, diversify

_BLOCK_SCORES = 1 << 20  # scores held at once when ranking many profiles: about one processor cache


class Plan:
    """All of a request that does not depend on whose taste it is. A batch works it out only once."""

    def __init__(self, request: Request, shelves: Shelves, shelf: Shelf, strategy: str, model: Model) -> None:
        self.request, self.model, self._shelves = request, model, shelves
        self.shelf, self.domain = shelf, shelf.domain
        self.notes: list[str] = []
        if request.adventure != DEFAULT_ADVENTURE or request.about or request.tags or request.attributes:
            self.notes += _unheeded(request, strategy, model)
        is_ruled = request.where or request.require or request.forbid or request.boost
        self._selection = self._select() if is_ruled or request.among is not None else shelf.select()
        self.notes += self._selection.notes
        self._excluded = self._read_exclusions() if request.exclude or request.exclude_items else []
        self.fields = request.fields and shelf.columns(request.fields)
        limit = request.per_creator
        if limit is None:
            is_free = strategy == "popular" or not request.adventure or request.wishes
            limit = 0 if is_free or request.among is not None else PER_CREATOR
        self._limit = limit if shelf.variety.matters else 0

    def query(self, profile: Profile, new: Sequence[tuple[ItemRef | Subject, float]] = ()) -> Query:
        request = self.request
        subjects = [(_subject_of(like), weight) for like, weight in new] if new else ()
        attributes = request.attributes or {}
        return Query(
            self.domain, profile, request.adventure, attributes, request.tags, request.about, subjects
        )

    def score(self, query: Query) -> Floats:
        """For the build's items, and then those added since."""
        scores = self.model.score(query)
        if self.shelf.added:
            return np.append(scores, self.model.score_new(query, self.shelf.added).astype(scores.dtype))
        return scores

    def best(self, query: Query, scores: Floats, reading: Interpretation | None = None) -> Ranking:
        """The page of items that was asked for, with their scores. This overwrites `scores`."""
        request, shelf, ignored = self.request, self.shelf, query.profile.ignored
        seen = shelf.items_at(query.profile.nodes)
        wished = self.wished(reading) if reading and reading.wished else ()
        self._selection.apply(scores)
        for item in (*seen, *self._excluded):
            scores[item] = -np.inf
        if reading and reading.new:
            scores[self._new_items(reading)] = -np.inf
        if request.wishes:
            scores[np.setdiff1d(np.arange(len(scores)), list(wished))] = -np.inf
        if request.diversity:
            self._diversify(scores, query)

        count = request.offset + request.top
        wanted = count + len(ignored) if ignored else count
        if self._limit:
            listed = shelf.variety.best(scores, wanted, self._limit, seen, wished)
        else:
            items = top_indices(scores, wanted)
            listed = items.tolist(), scores.take(items).tolist()
        if ignored:
            shown = self.domain.items_at(np.array(list(ignored))).tolist()
            listed = freshest(listed, count, request.top, dict(zip(shown, ignored.values(), strict=True)))
        if request.offset:
            best, values = listed
            return best[request.offset :], values[request.offset :]
        return listed

    def wished(self, reading: Interpretation) -> set[int]:
        return set(self.shelf.items_at(np.array(list(reading.wished), np.intp)))

    def listings(self, items: list[int]) -> list[int]:
        """The variant to show of each item."""
        variants = self._selection.variants
        if variants is None:
            return items
        listings: list[int] = variants.take(items).tolist()
        if -1 in listings:  # an item that is explained need not pass
            return [int((self.shelf.listings.items == item).argmax()) for item in items]
        return listings

    def reasons(self, query: Query, items: list[int], words: Reasons) -> list[tuple[list[Reason], str]]:
        """Each item's reasons, and one line on why it is in the list."""
        size = len(self.domain)
        built = [item for item in items if item < size] if self.shelf.added else items
        evidence = dict(zip(built, self.model.explain(query, np.array(built)), strict=True)) if built else {}
        if len(built) < len(items):
            added = [item for item in items if item >= size]
            found = self.model.explain_new(query, self.shelf.added, np.array(added) - size)
            evidence.update(zip(added, found, strict=True))
        said = [words.of(query, item, evidence[item]) for item in items]
        if self._limit:  # an early volume may be listed for the sake of a later one
            for place, item in enumerate(items):
                later = is_weak(evidence[item]) and self.shelf.variety.later_volumes(item)
                if later and not words.is_hit(query, item):
                    found = self.model.explain(query, np.array(later))
                    if why := words.for_the_sake_of(query, later, found):
                        said[place] = [], why
        return said

    def best_for_each(
        self, queries: Sequence[Query], readings: Mapping[int, Interpretation] | None = None
    ) -> Ranked:
        """`best` as a row for each query. One that the model cannot serve gets an empty row.

        `readings` has those of the rows that hold items new since the build.
        """
        size, offset = max(1, _BLOCK_SCORES // self.shelf.size), self.request.offset
        order = np.argsort(
            [len(query.profile.nodes) for query in queries]
        )  # like lengths are summed together
        blocks = []
        for start in range(0, len(queries), size):
            rows = order[start : start + size].tolist()
            new = {n: readings[row] for n, row in enumerate(rows) if row in readings} if readings else {}
            blocks.append(self._best_in_block([queries[row] for row in rows], new))
        items, scores = map(np.concatenate, zip(*blocks, strict=True))
        places = order.argsort()
        return Ranked(items[places, offset:], scores[places, offset:])

    def _new_items(self, reading: Interpretation) -> list[int]:
        places = (like for like, _ in reading.new if isinstance(like, ItemRef))
        return [place.item for place in places if place.shelf.domain is self.domain]

    def _best_in_block(self, queries: Sequence[Query], readings: Mapping[int, Interpretation]) -> Ranked:
        scores = self._score_block(queries)
        self._selection.apply(scores)
        rows = np.arange(len(queries)).repeat([len(query.profile.nodes) for query in queries])
        seen = self.domain.items_at(np.concatenate([query.profile.nodes for query in queries]))
        rows, seen = rows[seen >= 0], seen[seen >= 0]
        scores[rows, seen] = -np.inf
        scores[:, self._excluded] = -np.inf
        for place, reading in readings.items():
            scores[place, self._new_items(reading)] = -np.inf
        if self.request.diversity:
            for row, query in zip(scores, queries, strict=True):
                self._diversify(row, query)
        count = self.request.offset + self.request.top
        if not self._limit:
            return top_of_rows(scores, count)
        had = Ragged(rows.searchsorted(np.arange(len(queries) + 1)), seen)
        return self.shelf.variety.best_of_rows(scores, count, self._limit, had)

    def _score_block(self, queries: Sequence[Query]) -> Floats:
        if not self.shelf.added:
            with suppress(CannotServeError):
                return self.model.score_many(queries)
        scores = np.full((len(queries), self.shelf.size), -np.inf, np.float32)
        for row, query in zip(scores, queries, strict=True):
            with suppress(CannotServeError):
                row[:] = self.score(query)
        return scores

    def _diversify(self, scores: Floats, query: Query) -> None:
        built = scores[: len(self.domain)]
        built[:] = diversify(built, query, self._shelves.catalogue, strength=self.request.diversity)

    def _select(self) -> Selection:
        request = self.request
        filters = tuple(request.where), tuple(request.require), tuple(request.forbid)
        rules = *filters, read_boosts(request.boost)
        if request.among is None:
            return self.shelf.select(*rules)
        return select(self.shelf, *rules, among=self._listings_with(request.among))

    def _listings_with(self, keys: Ids) -> Ints:
        """A search engine's candidates may be out of date, so an unknown id gets only a note."""
        found = {str(key): self.shelf.listing_with(key) for key in keys}
        if unknown := [key for key, listing in found.items() if listing is None]:
            self.notes.append(as_note(unknown_items(unknown)))
        return np.array([listing for listing in found.values() if listing is not None], np.intp)

    def _read_exclusions(self) -> list[int]:
        nodes = np.array(list(self._nodes_titled(self.request.exclude)), np.intp)
        others = tuple(f"{name}:" for name in self._shelves.catalogue.domains if name != self.domain.name)
        keys = [key for key in self.request.exclude_items if not str(key).startswith(others)]
        return [*self.shelf.items_at(nodes), *self.shelf.listings.items[self._listings_with(keys)].tolist()]

    def _nodes_titled(self, titles: Iterable[str]) -> Iterable[int]:
        for place, text in enumerate(titles):
            match = read_title(text, self._shelves.matcher, place)
            names = list(map(self._shelves.catalogue.name, match.same))
            yield from match.same
            if names and names != [text]:
                self.notes.append(f'Excluded for "{text}": {"; ".join(names)}.')
            elif not names:
                article = f'"{text}" is an article, but not an item of any domain'
                why = match if match.node is None else article
                self.notes.append(Note(f"Not excluded: {why}.", "not-excluded", text=text))


def _subject_of(like: ItemRef | Subject) -> Subject:
    return like if isinstance(like, Subject) else like.subject


def _unheeded(request: Request, strategy: str, model: Model) -> list[str]:
    """A note for each option that was given, but that only other strategies read."""
    given = {
        "adventure": request.adventure != DEFAULT_ADVENTURE,
        "about": request.about,
        "tags": request.tags,
        "attributes": request.attributes,
    }
    unread = [option for option, value in given.items() if value and option not in model.reads]
    return [Note(f"{strategy} takes no account of {option}.", "unheeded", option=option) for option in unread]
