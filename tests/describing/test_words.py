import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from segue.describing.concepts import limit_within
from segue.describing.latent import eigenvectors
from segue.describing.phrases import Phrases, code_of
from segue.describing.titles import is_aside, is_incidental, maker_in, theme_in, theme_of
from segue.vocabulary import split_qualifier


def found_in(texts, *phrases):
    named = {code_of(phrase): phrase for phrase in phrases}
    owners, codes = Phrases(texts).find(np.array(sorted(named)))
    return sorted(zip(owners.tolist(), map(named.get, codes.tolist()), strict=True))


def test_a_phrase_is_found_in_any_spelling_but_never_across_a_mark_or_two_texts():
    texts = ["Hip-Hop of 1983", "my hip. Hop on", "hip", "hop", "MÚSICA"]
    assert found_in(texts, "hip hop", "80s", "musica") == [(0, "80s"), (0, "hip hop"), (4, "musica")]


def test_marks_before_a_phrase_change_nothing():
    assert found_in(["So. | death metal"], "death", "death metal") == [(0, "death metal")]


def test_a_phrase_inside_a_longer_one_does_not_count():
    assert found_in(["death metal", "a death"], "death", "death metal") == [(0, "death metal"), (1, "death")]


@pytest.mark.parametrize(
    "title",
    [
        "National Entertainment Collectibles Association",
        "Contactmusic.com",
        "University of Michigan Press",
        "Hardcover",
        "Capitol Records",
        "English language",
        "Variety (magazine)",
        "The Washington Post",
        "Country",
    ],
)
def test_shops_sources_and_formats_are_incidental(title):
    assert is_incidental(title)


@pytest.mark.parametrize(
    "title", ["Philip K. Dick", "Cyberpunk", "Studio Ghibli", "Post-punk", "Country music"]
)
def test_people_works_and_genres_are_not(title):
    assert not is_incidental(title)


def test_a_category_of_birth_or_service_is_an_aside():
    asides = [
        "Singers from Mississippi",
        "American military personnel of World War II",
        "Harrow School alumni",
    ]
    assert all(map(is_aside, asides))
    assert not any(map(is_aside, ["American gospel singers", "Films set in Ireland", "World War II films"]))


def test_titles_and_categories_give_themes_and_makers():
    assert [theme_of(t) for t in ("Horror film", "Jazz", "Miles Davis", "Rock (geology)")] == [
        "Horror",
        "Jazz",
        "",
        "",
    ]
    categories = ["1990s crime drama films", "American gothic novels", "Films about drugs", "Living people"]
    assert list(map(theme_in, categories)) == ["crime drama", "gothic", "drugs", ""]
    assert maker_in("Films based on works by Jane Austen") == "Jane Austen"
    assert maker_in("Novels by country") == ""


@given(st.lists(st.integers(0, 50), min_size=1, max_size=20), st.integers(20, 400))
def test_the_limit_on_links_is_the_largest_within_the_budget(degrees, budget):
    limit = limit_within(budget, np.array(degrees))
    assert np.minimum(degrees, limit).sum() <= budget or sum(degrees) <= budget
    assert np.minimum(degrees, limit + 1).sum() > budget or limit >= max(degrees)


def test_subspace_iteration_finds_the_leading_eigenvalues():
    rows = np.random.default_rng(0).standard_normal((60, 30), np.float32) * 0.8 ** np.arange(30)
    gram = (rows.T @ rows).astype(np.float32)
    _, values = eigenvectors(gram.__matmul__, 30, 6)
    np.testing.assert_allclose(values, np.linalg.eigvalsh(gram)[::-1][:6], rtol=1e-2)


@pytest.mark.parametrize("title", ["Emma (1996 film)", "Emma  (1996 film)"])
def test_a_qualifier_comes_off_with_all_the_spaces_before_it(title):
    assert split_qualifier(title) == ("Emma", "1996 film")
