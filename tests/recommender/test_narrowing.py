import numpy as np
from support import make_draft, make_vocabulary, scenes_catalogue

from segue.domains import Catalogue
from segue.recommender import Recommender
from segue.recommender.narrowing import Narrowing, narrow
from segue.strategies.popular import Popular

FILMS = [f"Film {n}" for n in range(16)]


def test_it_offers_even_independent_splits_and_nothing_meaningless(home):
    groups = {"Paris": FILMS[:8], "Seine": FILMS[:7], "Cinema": FILMS, "1999": FILMS[4:12], "Oslo": FILMS[:1]}
    links = [(film, concept) for concept, films in groups.items() for film in films]
    vocabulary = make_vocabulary(home, links, categories=[(film, "Comedies") for film in FILMS[::2]])
    catalogue = Catalogue.of(vocabulary, [make_draft("films", {}, items=FILMS)])

    recommender = Recommender(catalogue, {})
    shelf = recommender.shelves["films"]
    found = narrow(catalogue, shelf, np.arange(16))

    assert found[:2] == [Narrowing("Comedy", "Comedy", 8), Narrowing("Paris", "Paris", 8)]
    assert {narrowing.concept for narrowing in found[2:]} <= {"Seine"}
    assert narrow(catalogue, shelf, np.arange(1)) == narrow(catalogue, shelf, np.arange(0)) == []


def test_requiring_a_concept_leaves_as_many_as_it_said(home):
    recommender = Recommender.fit(scenes_catalogue(home), {"popular": Popular()})
    options = {"top": 100, "strategy": "popular"}
    found = recommender.narrow(recommender.recommend("music", "Punk films 1", **options))
    assert len(found) == 5
    for narrowing in found:
        results = recommender.recommend("music", "Punk films 1", require=narrowing.concept, **options)
        assert len(results) == narrowing.items
