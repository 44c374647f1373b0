"""Every item of a catalogue as two vectors: a sparse one of concepts, and a dense one of meaning.

A *row* is an item of a domain. The domains' rows lie end to end, as `spans_of` gives them.
"""

import math
from collections import Counter
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from segue.describing.concepts import BRIEF, Concepts, limit_within
from segue.describing.describer import Describer, lengths_of
from segue.describing.latent import eigenvectors, principal_axes
from segue.describing.meaning import centred, passages, unit, usual_length
from segue.describing.parameters import Parameters
from segue.describing.subjects import articles_of, items_as_subjects, spans_of
from segue.describing.themes import find_themes
from segue.describing.topics import find_topics
from segue.domains import Catalogue
from segue.errors import SegueError
from segue.storage import Arrays, Floats, prefixed
from segue.storage.sparse import Matrix, reciprocal
from segue.vocabulary.features import Vectors

LINKS = 30_000_000  # that are read in all. It bounds the time and the memory


class Descriptions(NamedTuple):
    concepts: Matrix  # rows × the concepts that can join two things
    meanings: Floats  # rows of length one or less, with the widest dimensions first
    latent: bool  # whether those come from the concepts alone
    arrays: Arrays  # for a `Describer` and for `Ties`


def describe(catalogue: Catalogue, settings: Parameters) -> Descriptions:
    vocabulary, spans = catalogue.vocabulary, list(spans_of(catalogue).values())
    subjects = [s for domain in catalogue.domains.values() for s in items_as_subjects(vocabulary, domain)]
    _, articles = articles_of(subjects)
    limit = limit_within(LINKS, vocabulary.degree(articles))
    concepts = Concepts(catalogue, subjects, limit=limit)
    themes = find_themes(concepts)

    codes = np.array(sorted(themes), np.int64)
    linked, worded = concepts.linked(), concepts.worded(codes)
    arrays = _statistics(linked, worded, concepts.own, spans, settings)
    arrays |= {"limit": np.array([limit]), "themes": codes}
    entries = Describer(catalogue, arrays).weigh(linked, worded, concepts)
    places = entries.owners.astype(np.int32), entries.concepts.astype(np.int32)
    matrix = csr_array((entries.weights, places), shape=(len(subjects), len(arrays["concepts"])))

    meanings, centre = _meanings(concepts, matrix, spans, settings)
    axes = principal_axes(meanings, settings.dimensions)
    if centre is not None:
        arrays |= {"centre": centre, "axes": axes}
    # The meaning of a name and one tag is a guess, so it is shortened as far as there is less than usual.
    evidence = np.log1p(np.diff(matrix.indptr))
    meanings = (
        unit(meanings @ axes) * np.minimum(evidence / usual_length(evidence), 1, dtype=np.float32)[:, None]
    )
    topics = find_topics(concepts, themes, meanings, settings)
    arrays = prefixed("describer", arrays) | prefixed("topics", topics)
    latent = centre is None and all(domain.embeddings is None for domain in catalogue.domains.values())
    return Descriptions(matrix, meanings, latent, arrays)


def _statistics(
    linked: Vectors, worded: Vectors, own: Vectors, spans: list[slice], settings: Parameters
) -> Arrays:
    """A word is as rare as it is in the domain that uses it most: in films, `directed` says nothing."""
    codes, words = np.unique(worded.concepts, return_inverse=True)
    rarity = np.full(len(codes), np.inf, np.float32)
    for span in spans:
        uses = np.bincount(
            words[slice(*worded.owners.searchsorted([span.start, span.stop]))], minlength=len(codes)
        )
        here = np.log((span.stop - span.start + settings.few) / (uses + 1))
        rarity = np.where(uses > 0, np.minimum(rarity, here), rarity).astype(np.float32)
    # A link that one item alone holds can join it only to a newcomer. That is worth keeping if it has few.
    brief = linked.concepts[np.bincount(linked.owners)[linked.owners] <= BRIEF]
    links = np.unique(np.concatenate([(np.bincount(linked.concepts) > 1).nonzero()[0], brief, own.concepts]))
    worded = worded._replace(weights=np.sqrt(worded.weights) * rarity[words])
    return {
        "concepts": np.concatenate([links, codes]).astype(np.int32),
        "items": np.unique(own.concepts),
        "rarity": np.concatenate([np.zeros(len(links), np.float32), rarity]),
        "usual": np.array([usual_length(lengths_of(linked)), usual_length(lengths_of(worded))]),
        "direct": np.array([settings.direct]),
    }


def _meanings(
    concepts: Concepts, matrix: Matrix, spans: list[slice], settings: Parameters
) -> tuple[Floats, Floats | None]:
    """Each row's meaning and, if they came from the encoder, the mean of all that it encoded."""

    def centred_by_domain(vectors: Floats) -> Floats:
        return np.concatenate([centred(vectors[span], shrinkage=settings.few) for span in spans])

    encoder, own = concepts.catalogue.encoder, _own_embeddings(concepts.catalogue, spans)
    if encoder is None:
        shared = matrix[:, np.bincount(matrix.indices, minlength=matrix.shape[1]) > 1]
        by_domain = [shared @ _latent(shared[span], settings.latent) for span in spans]
        latent = centred_by_domain(np.hstack(by_domain))
        if own is None:
            return latent, None
        return unit(np.hstack([centred_by_domain(own), latent * settings.guess])), None

    encoded = [True] * len(concepts) if own is None else np.all(own == 0, axis=1).tolist()
    texts = [*passages(concepts), [subject.name for subject in concepts.subjects]]
    meanings, total = np.zeros((len(concepts), encoder.dimensions), np.float32), np.zeros(encoder.dimensions)
    count = 1
    for number, kind in enumerate(texts, 1):
        vectors = encoder.encode_all(
            [text if wanted else "" for text, wanted in zip(kind, encoded, strict=True)]
        )
        total, count = total + vectors.sum(axis=0), count + int(np.count_nonzero(vectors.any(axis=1)))
        meanings += (
            centred_by_domain(vectors) * _rarity(kind) * (settings.guess if number == len(texts) else 1)
        )
    if own is not None:
        meanings += centred_by_domain(own)
    return unit(meanings), (total / count).astype(np.float32)


def _latent(rows: Matrix, count: int) -> Floats:
    """Latent semantic analysis of one domain, as concepts × dimensions: those held together mean the same.

    In an analysis of all domains at once, the best linked would take nearly every dimension.
    """
    by_concept = rows.T.tocsr()
    vectors, variances = eigenvectors(lambda block: rows @ (by_concept @ block), rows.shape[0], count)
    directions: Floats = by_concept @ (vectors * reciprocal(np.sqrt(variances)))
    return directions


def _rarity(texts: list[str]) -> Floats:
    """A column of weights from 0 to 1. A text that hundreds share, such as `Comedy, Drama`, says little."""
    uses = Counter(texts)
    rarity: Floats = 1 - np.log([uses[text] for text in texts], dtype=np.float32) / math.log(len(texts) + 1)
    return rarity[:, None]


def _own_embeddings(catalogue: Catalogue, spans: list[slice]) -> Floats | None:
    """The vectors that came with the items, and zeros for the other rows."""
    given = {name: d.embeddings for name, d in catalogue.domains.items() if d.embeddings is not None}
    if not given:
        return None
    lengths = {name: vectors.shape[1] for name, vectors in given.items()}
    if catalogue.encoder:
        lengths["the encoder"] = catalogue.encoder.dimensions
    if len(set(lengths.values())) > 1:
        found = ", ".join(f"{length} in {name}" for name, length in lengths.items())
        problem = f"Vectors of different lengths cannot be compared: there are {found}."
        raise SegueError(f"{problem} Make them all with one model.", "mixed-vectors")
    rows = np.zeros((spans[-1].stop, max(lengths.values())), np.float32)
    for name, span in zip(catalogue.domains, spans, strict=True):
        rows[span] = unit(given[name].astype(np.float32)) if name in given else 0
    return rows
