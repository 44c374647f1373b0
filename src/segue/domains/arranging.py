"""From drafts to the domains of a catalogue."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from segue.domains.descriptions import describe
from segue.domains.domain import Domain, Draft, IdIndex
from segue.domains.fields import Amounts
from segue.domains.item import Item
from segue.domains.listings import Listings
from segue.domains.series import makers_of, series_of
from segue.storage import Ints, Ragged, Strings
from segue.vocabulary import Vocabulary, without_qualifier

_MOST_VIEWS = 1e15  # so that a group's sum fits in 64 bits


def tell_apart(drafts: Sequence[Draft], vocabulary: Vocabulary) -> list[Draft]:
    """An unmatched band named like a film or an article is neither, so it gains its kind: `Heat (music)`."""
    articles = {item.name for draft in drafts for item in draft.items if item.is_article}
    names: dict[str, set[str]] = defaultdict(set)  # by kind: titles, and names with or without a qualifier
    for draft in drafts:
        for item in draft.items:
            names[draft.about.kind].update((item.title, name := item.name, without_qualifier(name)))

    def is_shared(name: str, kind: str) -> bool:
        if name in articles or any(name in taken for other, taken in names.items() if other != kind):
            return True
        article = vocabulary.exact(name)
        return article is not None and vocabulary.title(article) == name

    def distinct(item: Item, draft: Draft) -> Item:
        if item.is_article or not is_shared(item.name, draft.about.kind):
            return item
        name = f"{item.name} ({draft.about.kind or draft.name})"
        if any(name in taken for taken in names.values()) or vocabulary.exact(name) is not None:
            name = f"{item.name} [{draft.name}]"  # no article's title has square brackets
        return item._replace(own_name=name, title=item.title or item.name)

    return [replace(draft, items=[distinct(item, draft) for item in draft.items]) for draft in drafts]


def lay_out(
    draft: Draft, found: Sequence[int | None], node_of: Mapping[str, int], vocabulary: Vocabulary
) -> Domain:
    """`found` is each item's own article, and `node_of` numbers the items that are not articles."""
    items = draft.items
    names = [item.name for item in items]
    own_articles = np.array([-1 if own is None else own for own in found], np.int32)
    listings = Listings.of(items, draft.columns, draft.headings)
    makers = makers_of(items, found, vocabulary)
    series, volumes = series_of(items, _given_series(listings, len(items)), makers, draft.about.kind)
    articles = (
        sorted(set(i.tag_articles)) if own is None else [own] for i, own in zip(items, found, strict=True)
    )
    tag_names = sorted({tag for item in items for tag in item.tags})
    tag_number = {tag: number for number, tag in enumerate(tag_names)}
    return Domain(
        draft.name,
        ids=Strings.of(item.ids[0] if item.ids else item.name for item in items),
        names=Strings.of(names),
        titles=Strings.of(item.title for item in items),
        aliases=Strings.of("\n".join(item.aliases) for item in items),
        shared_articles=Strings.of(item.article if item.matched and item.own_name else "" for item in items),
        years=np.array([item.year for item in items], np.int32),
        creators=Strings.of(item.creator for item in items),
        texts=Strings.of(item.text for item in items),
        tags=Ragged.of([tuple(map(tag_number.__getitem__, item.tags)) for item in items]),
        own=own_articles,
        articles=Ragged.of(list(map(tuple, articles))),
        nodes=np.array(list(map(node_of.get, names, found)), np.int32),
        views=_views(listings, own_articles, vocabulary),
        series=series,
        volumes=volumes,
        makers=makers,
        descriptions=Strings.of(
            _description(i, own, vocabulary) for i, own in zip(items, found, strict=True)
        ),
        likes=draft.ratings.totals().likes if draft.ratings else np.zeros(len(items), np.int64),
        tag_names=Strings.of(tag_names),
        listings=listings,
        by_identifier=IdIndex.of([item.identifiers for item in items]),
        about=draft.about,
        basis=draft.basis,
        ratings=draft.ratings,
        embeddings=draft.embeddings,
        attributes=draft.attributes,
        taggers=[user for item in items for user in item.taggers or [""] * len(item.tags)],
    )


def _given_series(listings: Listings, size: int) -> list[str]:
    if "series" not in listings:
        return [""] * size
    leads = listings.items.searchsorted(np.arange(size))
    return [str(listings.value("series", listing) or "") for listing in leads.tolist()]


def _views(listings: Listings, own: Ints, vocabulary: Vocabulary) -> Ints:
    views = np.zeros(len(own), np.int64)
    if vocabulary.views is not None:
        views[own >= 0] = vocabulary.views[own[own >= 0]]
    given = listings.fields.get(listings.column("views")) if "views" in listings else None
    if isinstance(given, Amounts):
        stated = given.values >= 0
        views[listings.items[stated]] = 0
        np.add.at(views, listings.items[stated], given.values[stated].clip(max=_MOST_VIEWS).astype(np.int64))
    return views


def _description(item: Item, article: int | None, vocabulary: Vocabulary) -> str:
    text = item.text
    if not text and article is not None:
        text = vocabulary.description(article) or vocabulary.text(article)
    return describe(text, item.title or item.name)
