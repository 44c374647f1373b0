"""Does the vocabulary preserve similarity? The thesis's section 4.3.

Take a sample of items. For every pair, compare the cosine of their ratings with the cosine of their links.
"""

import logging
from collections.abc import Callable, Sequence
from functools import cache
from itertools import islice
from typing import Annotated

import numpy as np

from segue.domains import Catalogue, Domain
from segue.errors import UnknownNameError
from segue.evaluation import metrics
from segue.evaluation.report import Cell, Evaluation, Figures, Rows
from segue.evaluation.report.plots import Plot, binned, trend
from segue.evaluation.vectors import article_vectors, rating_vectors
from segue.storage import Floats, Ints, Ragged
from segue.storage.sparse import Matrix, unit_rows
from segue.strategies.helpers.settings import Bounds, Whole, checked
from segue.vocabulary import Vocabulary, without_qualifier

DENSITIES = (0, 25, 50, 100)  # an item is sampled if it has more ratings than this, as in figure 4.6
SAMPLE = 1000
FEWEST_ITEMS = 5
CLOSEST = 0.01  # the share of pairs that count as highly similar
_BAND = 0.04  # of the cosine of ratings, for a point of a curve
_AXES = ("cosine of ratings", "mean cosine of links")

SampleSize = Annotated[int, Bounds(FEWEST_ITEMS, 5000)]  # memory grows with its square
Projection = Callable[[int], Sequence[int]]
"""The articles that stand for an item."""


def _as_added(vocabulary: Vocabulary, domain: Domain) -> Projection:
    return lambda item: [int(domain.own[item])] if domain.own[item] >= 0 else []


def _by_name(vocabulary: Vocabulary, domain: Domain) -> Projection:
    from segue.matching import Matcher, Query

    matcher = Matcher(vocabulary)

    def project(item: int) -> list[int]:
        # An item that was given only as an article has no name but its title, less the qualifier.
        name = domain.titles[item] or without_qualifier(domain.names[item])
        match = matcher.match(Query(name, int(domain.years[item]), domain.creators[item]), domain.about.kind)
        return [] if match.node is None else [match.node]

    return project


def _by_tags(vocabulary: Vocabulary, domain: Domain) -> Projection:
    from segue.matching import Tagger

    if not len(domain.tag_names):
        return lambda item: []
    tagger = Tagger(vocabulary)
    return lambda item: tagger.articles(domain.tag_names[tag] for tag in domain.tags[item].tolist())


WAYS = {"article": _as_added, "name": _by_name, "tags": _by_tags}


def similarity(
    catalogue: Catalogue, domain: str, *, ways: Sequence[str] = (), sample: int = SAMPLE, seed: int = 0
) -> Evaluation:
    """Run the study for each way of matching, and at each density of ratings.

    `article` takes each item's own article, as the domain was added. `name` matches its title, year and
    creator afresh, and `tags` takes the articles of its tags.
    """
    if unknown := [way for way in ways if way not in WAYS]:
        raise UnknownNameError.among("way of matching", unknown[0], WAYS)
    sample, seed = checked("sample", SampleSize, sample), checked("seed", Whole, seed)
    target, vocabulary = catalogue.domain(domain), catalogue.vocabulary
    ratings = rating_vectors(target)
    order = np.random.default_rng(seed).permutation(len(target))
    raters = np.diff(ratings.indptr)[order]
    rows, panels, densities, unserved = Rows(), list[Plot](), [], {}
    for way in ways or WAYS:
        logging.getLogger(__name__).info("Comparing %s, matched by %s", target.name, way)
        project, curves = cache(WAYS[way](vocabulary, target)), {}
        for density in DENSITIES:
            dense = order[raters > density].tolist()
            linked = (item for item in dense if vocabulary.degree(np.array(project(item), np.intp)).any())
            items = np.array(list(islice(linked, sample)), np.intp)
            if len(items) < FEWEST_ITEMS:
                break
            by_ratings = _cosines(ratings[items])
            articles = Ragged.of([project(item) for item in items.tolist()])
            by_links = _cosines(article_vectors(vocabulary, articles))
            row = rows[f"{way}, over {density}"] = {"items": len(items)} | _agreement(by_ratings, by_links)
            curves[f"over {density} ratings"] = _curve(by_ratings, by_links)
            if way == "tags":
                by_tags = _cosines(_tag_vectors(target, items))
                row["tags_with_links"] = metrics.spearman(by_tags, by_links)
                row["tags_with_ratings"] = metrics.spearman(by_tags, by_ratings)
            if not density:
                panels += _panels(way, by_ratings, by_links)
        if curves:
            densities.append(Plot(f"By {way}, at each density", *_AXES, curves))
        else:
            unserved[way] = f"Fewer than {FEWEST_ITEMS} rated items reach a linked article by {way}."
    note = (
        "Over all pairs of the sampled items: the share that have a rater in common; the rank correlation "
        f"of the two cosines; and the mean cosine of links for the {CLOSEST:.0%} closest by ratings, and "
        "for the rest."
    )
    figures = Figures("Ratings against links", rows, note, key="matched by, ratings")
    tables = {"similarity": figures} if rows else {}
    facts = {"domain": target.name, "sample": sample, "seed": seed}
    title = f"{target.name}: does the vocabulary preserve similarity?"
    return Evaluation("similarity", title, facts, tables, panels + densities, unserved)


def _tag_vectors(domain: Domain, items: Ints) -> Matrix:
    return unit_rows(Ragged.from_pairs(*domain.tags.pairs(items), len(items)).matrix(len(domain.tag_names)))


def _cosines(vectors: Matrix) -> Floats:
    """For each pair of rows. Columns that many rows share are far faster to multiply as a dense block."""
    size, columns = vectors.shape[0], vectors.tocsc()
    common = np.diff(columns.indptr) > size / 20
    rare = columns[:, (~common).nonzero()[0]]
    products = (rare @ rare.T).toarray()
    for some in np.array_split(common.nonzero()[0], common.sum() // 4096 + 1):
        block = columns[:, some].toarray()
        products += block @ block.T
    cosines: Floats = products[np.triu_indices(size, 1)].clip(0, 1)
    return cosines.round(6)  # rounding error must not break ties


def _agreement(by_ratings: Floats, by_links: Floats) -> dict[str, Cell]:
    order = by_ratings.argsort(kind="stable")
    cut = len(order) - max(round(CLOSEST * len(order)), 1)
    return {
        "co_rated": metrics.mean(by_ratings > 0),
        "spearman": metrics.spearman(by_ratings, by_links),
        "closest": metrics.mean(by_links[order[cut:]]),
        "rest": metrics.mean(by_links[order[:cut]]),
    }


def _curve(by_ratings: Floats, by_links: Floats) -> tuple[Floats, Floats]:
    """The thesis averages 30 pairs at a time, so a band needs that many, unless the sample is tiny."""
    bands = (by_ratings / _BAND).astype(np.intp)
    return binned(by_ratings, by_links, bands, fewest=min(30, len(by_ratings) // 100 + 1))


def _panels(way: str, by_ratings: Floats, by_links: Floats) -> list[Plot]:
    ratings, links = trend(by_ratings, by_links, 500)
    places, across = np.linspace(0, 1, len(ratings)), "share of pairs, in order of ratings"
    return [
        Plot(f"By {way}: (a) ratings", across, "cosine of ratings", {"": (places, ratings)}, "lines"),
        Plot(f"By {way}: (b) links", across, "mean cosine of links", {"": (places, links)}, "lines"),
        Plot(f"By {way}: (c) links against ratings", *_AXES, {"": _curve(by_ratings, by_links)}),
    ]
