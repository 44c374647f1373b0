from support import make_draft, make_vocabulary, scenes_catalogue

from segue.domains import Catalogue
from segue.recommender import Recommender
from segue.recommender.narrowing import Narrowing, narrow
from segue.strategies.popular import Popular

FILMS = [f"Film {n}" for n in range(16)]


def test_it_offers_even_independent_splits_and_nothing_meaningless(home):
    groups = {"Jazz": FILMS[:8], "Bebop": FILMS[:7], "Cinema": FILMS, "1999": FILMS[4:12], "Oslo": FILMS[:1]}
    links = [(film, concept) for concept, films in groups.items() for film in films]
    vocabulary = make_vocabulary(home, links, categories=[(film, "Comedies") for film in FILMS[::2]])
    catalogue = Catalogue.of(vocabulary, [make_draft("films", {}, items=FILMS)])

    films = catalogue.domain("films")
    found = narrow(catalogue, films, films.nodes)

    assert set(found[:2]) == {Narrowing("Jazz", "Jazz", 8), Narrowing("Category:Comedies", "Comedies", 8)}
    assert {narrowing.concept for narrowing in found[2:]} <= {"Bebop"}
    assert narrow(catalogue, films, films.nodes[:1]) == narrow(catalogue, films, films.nodes[:0]) == []


def test_requiring_a_concept_leaves_as_many_as_it_said(home):
    recommender = Recommender.fit(scenes_catalogue(home), {"popular": Popular()})
    options = {"top": 100, "strategy": "popular"}
    found = recommender.narrow(recommender.recommend("music", "Punk films 1", **options))
    assert len(found) == 5
    for narrowing in found:
        results = recommender.recommend("music", "Punk films 1", require=narrowing.concept, **options)
        assert len(results) == narrowing.items
