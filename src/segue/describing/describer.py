"""Describing newcomers, such as free text or an article that is no item, as a catalogue's items were."""

from collections.abc import Sequence

import numpy as np

from segue.describing.concepts import Concepts
from segue.describing.meaning import unit
from segue.describing.subjects import Subject
from segue.domains import Catalogue
from segue.storage import Arrays, Floats, Ints
from segue.storage.sparse import locate, sum_by
from segue.vocabulary.features import Vectors


class Describer:
    """What `describe` learnt about a catalogue's concepts and meanings."""

    def __init__(self, catalogue: Catalogue, arrays: Arrays) -> None:
        self._catalogue, self._arrays = catalogue, arrays
        self.concepts: Ints = arrays["concepts"]  # those that can join two things, in order

    def read(self, subjects: Sequence[Subject]) -> Concepts:
        return Concepts(self._catalogue, subjects, limit=self._arrays["limit"].item())

    def vectors(self, concepts: Concepts) -> Vectors:
        return self.weigh(concepts.linked(), concepts.worded(self._arrays["themes"]), concepts)

    def weigh(self, linked: Vectors, worded: Vectors, concepts: Concepts) -> Vectors:
        """Rows of about length one, whose concepts are places in `concepts`.

        Links and words are scaled apart, so that a page of a thousand links does not drown its tags.
        """
        arrays = self._arrays
        usual_links, usual_words = arrays["usual"].tolist()
        worded = self._known(worded)
        worded = worded._replace(weights=np.sqrt(worded.weights) * arrays["rarity"][worded.concepts])
        parts = self._known(_pivoted(linked, usual_links)), _pivoted(worded, usual_words)
        # A direct link between two items counts most.
        direct = Vectors.join([concepts.links, concepts.mentions, concepts.labels])
        found, _ = locate(arrays["items"], direct.concepts)
        items = Vectors(direct.owners[found], direct.concepts[found], direct.weights[found])
        items = self._known(Vectors.join([concepts.own, _pivoted(items, 1).times(arrays["direct"].item())]))
        joined = Vectors.join([*parts, items])
        return joined._replace(weights=joined.weights.astype(np.float32))

    def meanings(self, concepts: Concepts) -> Floats | None:
        """The subjects' meanings, if the catalogue's came from an encoder."""
        encoder = self._catalogue.encoder
        if encoder is None or "axes" not in self._arrays:
            return None
        texts = [", ".join(filter(None, [s.text, *s.tags])) or s.name for s in concepts.subjects]
        return unit((encoder.encode(texts) - self._arrays["centre"]) @ self._arrays["axes"])

    def _known(self, vectors: Vectors) -> Vectors:
        found, places = locate(self.concepts, vectors.concepts)
        return Vectors(vectors.owners[found], places, vectors.weights[found])


def lengths_of(vectors: Vectors) -> Floats:
    return np.sqrt(sum_by(vectors.owners, vectors.weights**2, 0))


def _pivoted(vectors: Vectors, usual: float) -> Vectors:
    """Rows scaled to length one at most, and the shorter the less there was to go on.

    At full length, an item that is known by one broad tag would be near to everything that has the tag.
    """
    return vectors.times(1 / np.hypot(lengths_of(vectors), usual)[vectors.owners])
