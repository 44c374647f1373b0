from pathlib import Path

import pytest

import segue
from segue import starter


@pytest.fixture(scope="module")
def recommender(tmp_path_factory):
    return segue.load(tmp_path_factory.mktemp("home"))


@pytest.mark.parametrize("name", starter.KINDS)
def test_the_lists_are_as_documented(name):
    header, *rows = (
        line.split("\t")
        for line in Path(starter.__file__).with_name(f"{name}.tsv").read_text("utf-8").splitlines()
    )
    assert header == ["article", "year", "creator", "links"]
    assert len({row[0] for row in rows}) == len(rows) >= 300
    assert all(15 <= len(set(links.split(" | ")) - {article}) <= 25 for article, _, _, links in rows)


@pytest.mark.parametrize(
    ("domain", "like", "expected"),
    [
        ("music", ["Pulp Fiction", "Trainspotting"], "Iggy Pop"),
        ("music", ["3 Idiots", "Lagaan"], "A. R. Rahman"),
        ("music", ["8 Mile"], "Eminem"),
        ("books", ["Iron Maiden", "Blind Guardian"], "The Lord of the Rings"),
        ("films", ["Cyberpunk"], "Blade Runner"),
    ],
)
def test_small_tastes_survive(recommender, domain, like, expected):
    results = recommender.recommend(domain, like)
    assert expected in [result.article for result in results]
    assert "model-written" in results.notes[0]


def test_short_names_lead_to_its_articles(recommender):
    meanings = recommender.recommend("music", ["tolkien", "1984", "sci fi"]).meanings
    assert [m.article for m in meanings] == ["J. R. R. Tolkien", "Nineteen Eighty-Four", "Science fiction"]


def test_an_unknown_like_is_told_that_the_catalogue_is_small(recommender):
    with pytest.raises(segue.NothingKnownError, match="starter catalogue"):
        recommender.recommend("music", "Werckmeister Harmonies")


def test_it_has_no_ratings_and_fits_other_strategies_on_the_spot(recommender):
    assert not any(domain.about.ratings for domain in recommender.catalogue.domains.values())
    assert len(recommender.recommend("music", "Pulp Fiction", strategy="markov")) == 10
    with pytest.raises(segue.SegueError, match="needs ratings"):
        recommender.recommend("music", "Pulp Fiction", strategy="popular")
