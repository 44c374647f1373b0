"""What a subject's links and words hold, as *concepts*.

Concepts are numbered articles first, then categories, then the items that have no article. Far above those
are the codes of words and phrases.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from segue.describing.phrases import MARK, Phrases
from segue.describing.statements import WORDED, by_footing, prose_words
from segue.describing.subjects import Subject, articles_of
from segue.describing.titles import maker_in
from segue.domains import Catalogue
from segue.matching.mentions.phrases import find_names
from segue.storage import Floats, Ints, Mask, Ragged
from segue.vocabulary.features import Vectors, count_concepts, information, link_vectors

BRIEF = 40  # links. A page with no more is an infobox or an opening, and is about all that it links to

_JOINT = re.compile(r" and |['’]s\b ?")  # between two names, as in Jane Austen's Emma


class Concepts:
    """The concepts of some subjects, by where each was found. An article gives `limit` links each way."""

    def __init__(self, catalogue: Catalogue, subjects: Sequence[Subject], *, limit: int) -> None:
        self.catalogue, self.vocabulary, self.subjects = catalogue, catalogue.vocabulary, subjects
        self._owners, self._articles = articles_of(subjects)
        limits = np.full(len(self._articles), limit)
        self.links = link_vectors(self.vocabulary, self._owners, self._articles, limits=limits).counted()
        self._phrases = Phrases(list(chain.from_iterable(map(by_footing, subjects))))

    def __len__(self) -> int:
        return len(self.subjects)

    @cached_property
    def prose(self) -> Counter[str]:
        return prose_words(self.subjects)

    @cached_property
    def own(self) -> Vectors:
        """The concept that each subject is, for others' links and texts to point at."""
        nodes = np.array([s.node if s.article < 0 else s.article for s in self.subjects], np.intp)
        return Vectors.even((nodes >= 0).nonzero()[0], self._of_nodes(nodes[nodes >= 0]))

    @cached_property
    def mentions(self) -> Vectors:
        """The articles and items that each text names in full, and the makers that categories name."""
        names = (chain(find_names(s.text), filter(None, map(maker_in, s.categories))) for s in self.subjects)
        return self._named(names)

    @cached_property
    def labels(self) -> Vectors:
        """With no article of its own: those of its tags and, with no text either, what its title names."""
        titles = (find_names(s.name) if s.article < 0 and not s.text else () for s in self.subjects)
        tagged = Vectors.even(*_pairs([subject.tag_articles for subject in self.subjects]))
        return Vectors.join([tagged, self._named(titles)])

    @cached_property
    def followed(self) -> Vectors:
        """The links that readers follow more often than their page's usual one, by the log of how much."""
        vocabulary, links = self.vocabulary, self.vocabulary.links_from
        if vocabulary.link_clicks is None:
            return Vectors.even(self._owners[:0], self._articles[:0])
        places, targets = links.pairs(self._articles)
        clicks = Ragged(links.offsets, vocabulary.link_clicks).gather(self._articles) + np.float32(1)
        usual = np.bincount(places, clicks)[places] / links.lengths(self._articles)[places]
        more = clicks > usual
        return Vectors(
            self._owners[places[more]], targets[more], np.log(clicks / usual, dtype=np.float32)[more]
        )

    @property
    def is_central(self) -> Mask:
        """For each of `links`, whether its subject is really about it: a long page cites much in passing."""
        central: Mask = self.is_stated | (self.links.weights > 1)
        return central

    @cached_property
    def is_stated(self) -> Mask:
        """For each of `links`, whether it is on a brief page, in the subject's text, or often followed."""
        outward = np.full(len(self), BRIEF + 1)
        outward[self._owners] = self.vocabulary.links_from.lengths(self._articles)
        brief = outward[self._owners] <= BRIEF
        places, targets = self.vocabulary.links_from.pairs(self._articles[brief])
        stated = [Vectors.even(self._owners[brief][places], targets), self.mentions, self.followed]
        return np.isin(self.links.keys(), Vectors.join(stated).keys())

    def linked(self) -> Vectors:
        """Links, categories, mentions and labels, each weighed by how rare it is."""
        found = Vectors.join([self.links, self.followed, self.mentions, self.labels])
        return found.times(self._information(found.concepts))

    def worded(self, themes: Ints) -> Vectors:
        """How often each subject uses each word and each theme. A word that is a theme counts as both."""
        is_word = self._phrases.words != MARK
        words = Vectors.even(self._phrases.owners[is_word] // len(WORDED), self._phrases.words[is_word])
        return Vectors.join([words, self.using(themes)]).counted()

    def using(self, phrases: Ints) -> Vectors:
        """Each use of some phrases, with its `Footing` for a weight."""
        texts, codes = self._phrases.find(phrases)
        owners, places = np.divmod(texts, len(WORDED))
        return Vectors(owners, codes, np.array(WORDED, np.float32)[places])

    def _of_nodes(self, nodes: Ints) -> Ints:
        return nodes + len(self.vocabulary.category_names) * (nodes >= len(self.vocabulary))

    def _information(self, concepts: Ints) -> Floats:
        """Nothing links to an item with no article, so it is as rare as can be."""
        known = concepts < count_concepts(self.vocabulary)
        amounts = np.full(len(concepts), np.log1p(self.catalogue.size), np.float32)
        amounts[known] = information(self.vocabulary, concepts[known])
        return amounts

    def _named(self, names: Iterable[Iterable[str]]) -> Vectors:
        """What each subject's names stand for."""
        owners, nodes = _pairs([self._nodes_named(row) for row in names])
        return Vectors.even(owners, self._of_nodes(nodes))

    def _nodes_named(self, names: Iterable[str]) -> list[int]:
        nodes: list[int | None] = []
        for name in names:
            node = self.catalogue.exact(name)
            nodes += map(self.catalogue.exact, _JOINT.split(name)) if node is None else [node]
        generic = self.vocabulary.generic
        return [node for node in nodes if node is not None and not (node < len(generic) and generic[node])]


def limit_within(budget: int, degrees: Ints) -> int:
    """The most links that each article may give, so that all together stay within a budget."""
    ordered = np.sort(degrees).astype(np.int64)
    totals = ordered.cumsum() + ordered * np.arange(len(ordered))[::-1]
    whole = int(totals.searchsorted(budget, "right"))
    spare = budget - int(ordered[:whole].sum())
    return max(spare // (len(ordered) - whole), 1) if whole < len(ordered) else budget


def _pairs(rows: Sequence[Sequence[int]]) -> tuple[Ints, Ints]:
    ragged = Ragged.of(rows)
    return ragged.owners(), ragged.values
