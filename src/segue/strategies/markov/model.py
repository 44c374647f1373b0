"""The strategy's settings, and the posterior that it ranks by (section 5.2.2)."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from segue.domains import Catalogue, Domain, Profile, Shards
from segue.errors import CannotServeError
from segue.storage import Arrays, Floats, Ints, Ragged
from segue.storage.sparse import locate, sum_by
from segue.strategies.base import Evidence, Model, Query
from segue.strategies.helpers.grouped import Group, Grouped, GroupedModel
from segue.strategies.helpers.ranking import liked_part
from segue.strategies.helpers.reasons import strongest, with_path
from segue.strategies.helpers.settings import NonNegative, Share, Whole
from segue.strategies.markov import chain
from segue.strategies.markov.sampling import sample
from segue.strategies.markov.tree import mrkd_leaves, z_scores
from segue.vocabulary.features import link_vectors

_LONG = 100  # items to an article, from which copying its run is quicker than indexing each


@dataclass(frozen=True, kw_only=True)
class Markov(Grouped):
    name = "markov"

    likelihood: Literal["product", "sum"] = "product"  # equation 5.26, or its sum alone
    own_article: bool = True  # count an item's article among its links, so that a direct link counts
    leaf_width: NonNegative | None = None  # in z-scores; without it, each member is a leaf
    sample_members: Whole = 0  # 0 keeps all
    sample_items: Whole = 0
    tolerance: Share = 0.05  # of the sample's three statistics
    seed: Whole = 0

    def fit_group(self, group: Group) -> Arrays:
        (domain,), vocabulary = group.domains, group.catalogue.vocabulary
        described = group.catalogue.articles_of(domain.nodes)
        items, articles, _ = link_vectors(vocabulary, *described, own=self.own_article, category=0)
        if not len(articles):
            raise CannotServeError(
                f"markov needs links, and no item of {domain.name} has an article in the vocabulary. "
                "Use item-knn, or import a fuller vocabulary.",
                "no-links",
            )
        by_article = Ragged.from_pairs(articles, items, len(vocabulary))
        graph = by_article.lengths().nonzero()[0].astype(np.int32)
        postings = Ragged(np.append(by_article.offsets[graph], len(by_article.values)), by_article.values)
        links = postings.matrix(len(domain), np.ones(len(postings.values))).T.tocsr()
        prior = chain.stationary(self._community(domain.ratings or Shards([])), links)
        return postings.save("postings") | {
            "articles": graph,
            "surprises": -np.log(prior.articles),
            "log_priors": np.log(prior.items),
            "steps": prior.steps,
        }

    def _community(self, shards: Shards) -> chain.OverLeaves:
        sampled = self.sample_members or self.sample_items
        if not shards.shards or not (sampled or self.leaf_width is not None):
            return chain.in_shards(shards)
        ratings = chain.amounts(shards.whole())
        if sampled:
            members, items = self.sample_members, self.sample_items
            ratings = sample(ratings, members=members, items=items, tolerance=self.tolerance, seed=self.seed)
        leaves = chain.Leaves.of_members(ratings)
        if self.leaf_width is not None:
            leaves = leaves.merged(mrkd_leaves(z_scores(ratings), self.leaf_width))
        return lambda function: [function(leaves)]

    def open_group(self, group: Group, arrays: Arrays) -> "_Space":
        return _Space(self, group, arrays)

    def open(self, catalogue: Catalogue, arrays: Arrays) -> "MarkovModel":
        return MarkovModel(catalogue, arrays, self.open_group)


class _Space(Model):
    """One domain's graph. Scores are the natural logarithm of equation 5.19."""

    def __init__(self, settings: Markov, group: Group, arrays: Arrays) -> None:
        self._with_product = settings.likelihood == "product"
        self._catalogue = group.catalogue
        self._articles = arrays["articles"]
        self._postings = Ragged.load("postings", arrays)
        self._surprises = arrays["surprises"]  # -log P(f)
        self._steps = arrays["steps"]
        self.log_priors: Floats = arrays["log_priors"]

    def score(self, query: Query) -> Floats:
        profile = liked_part(query.profile)
        articles, likes = self._reach(profile)
        if not len(articles):
            raise CannotServeError(
                f"markov found no link between this profile and {query.domain.name}. Try bridge.",
                "no-evidence",
            )
        weights = profile.weights[likes] / profile.weights[0]
        items, lengths = self._linked_with(articles)
        surprises = self._surprises[articles]
        # One array holds the hits, the sums and then the scores: on a wide catalogue, fresh memory is slow.
        scores = sum_by(items, weights.astype(np.float64).repeat(lengths), len(query.domain))
        linked = (scores > 0).nonzero()[0]
        posteriors = np.log(scores.take(linked) * self._steps.take(linked))
        posteriors -= np.log(np.exp(-surprises).mean())
        scores[:] = self.log_priors
        if self._with_product:
            # The product over the unlinked articles is that over them all, divided by that over the linked.
            terms = weights * surprises
            np.add.at(scores, items, terms.repeat(lengths))
            posteriors -= terms.sum()
        posteriors += scores.take(linked)
        np.add(self.log_priors, posteriors.min(), out=scores)  # likelihood zero: last, by prior
        scores[linked] = posteriors
        return scores

    def _linked_with(self, articles: Ints) -> tuple[Ints, Ints]:
        """The items of each article, end to end, and how many each has."""
        postings = self._postings
        lengths = postings.lengths(articles)
        if lengths.mean() < _LONG:
            return postings.gather(articles), lengths
        spans = zip(postings.offsets[articles].tolist(), lengths.tolist(), strict=True)
        return np.concatenate([postings.values[at : at + n] for at, n in spans], dtype=np.intp), lengths

    def explain(self, query: Query, items: Ints) -> list[list[Evidence]]:
        profile = liked_part(query.profile)
        articles, likes = self._reach(profile)
        terms = profile.weights[likes] / profile.weights.max(initial=0)
        if self._with_product:
            terms = terms * self._surprises[articles]
        owners, linked = self._postings.pairs(articles)

        def reasons(item: int) -> list[Evidence]:
            own = owners[linked == item]
            own = own[np.argsort(-self._surprises[articles[own]], kind="stable")]
            node, liked = int(query.domain.nodes[item]), profile.nodes[likes[own]]
            shared = self._articles[articles[own]]
            best = strongest(profile.nodes, sum_by(likes[own], terms[own], len(profile.nodes)))
            return [with_path(self._catalogue, each, node, shared[liked == each.liked]) for each in best]

        return [reasons(item) for item in items.tolist()]

    def _reach(self, profile: Profile) -> tuple[Ints, Ints]:
        """The set U, as places among the graph's articles, each with the first like that reaches it."""
        described = self._catalogue.articles_of(profile.nodes)
        likes, articles, _ = link_vectors(self._catalogue.vocabulary, *described, category=0)
        keys = np.sort(articles.astype(np.int64) << 32 | likes)
        keys = keys[np.diff(keys >> 32, prepend=-1) != 0]
        found, places = locate(self._articles, keys >> 32)
        return places, keys[found].astype(np.int32)


class MarkovModel(GroupedModel[_Space]):
    def prior(self, domain: Domain) -> Floats:
        """Each item's stationary probability. The items hold half of the chain's mass."""
        return np.exp(self.of(domain).log_priors)
