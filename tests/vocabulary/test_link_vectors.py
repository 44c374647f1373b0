import numpy as np
import pytest
from support import make_vocabulary

from segue.vocabulary.features import Vectors, count_concepts, information, link_vectors


@pytest.fixture
def vocabulary(home):
    links = [("A", "B"), ("B", "A"), ("C", "A"), *(("Hub", f"Page {n}") for n in range(10))]
    return make_vocabulary(home, links, categories=[("A", "Letters"), ("B", "Letters")])


def row(vocabulary, title, **options):
    vectors = link_vectors(vocabulary, np.array([0]), np.array([vocabulary.exact(title)]), **options)
    names = [*map(vocabulary.title, range(len(vocabulary))), *vocabulary.category_names]
    sums = np.bincount(vectors.concepts, vectors.weights, count_concepts(vocabulary))
    return {name: weight for name, weight in zip(names, sums, strict=True) if weight}


def test_a_vector_holds_the_article_its_links_both_ways_and_its_categories(vocabulary):
    assert row(vocabulary, "A") == {"A": 1, "B": 2, "C": 1, "Letters": 1}
    assert row(vocabulary, "A", own=0, outward=0.5, category=0) == {"B": 1.5, "C": 1}
    assert len(row(vocabulary, "Hub", own=0, limits=np.array([4]))) == 4


def test_a_category_says_less_the_more_members_it_has(vocabulary):
    amounts = information(vocabulary, np.array([vocabulary.exact("C"), len(vocabulary)]))
    assert amounts == pytest.approx(np.log1p([14 / 2, 14 / 3]))


def test_entries_are_counted_and_rows_scaled():
    counted = Vectors.even(np.array([2, 0, 2, 2]), np.array([7, 5, 3, 7])).counted()
    assert [each.tolist() for each in counted] == [[0, 2, 2], [5, 3, 7], [1, 1, 2]]
    assert counted.unit().weights == pytest.approx([1, 1 / 5**0.5, 2 / 5**0.5])
    assert not counted.times(0).unit().weights.any()
