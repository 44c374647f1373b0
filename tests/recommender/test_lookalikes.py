"""A filter does not take a genre's word in another sense for the genre."""

import pytest

from segue.describing.genres import LOOKALIKES, spellings_of
from segue.recommender.themes import Texts


@pytest.mark.parametrize(("phrase", "word"), LOOKALIKES.items())
def test_a_lookalike_is_found_only_as_itself(phrase, word):
    texts = Texts([f"a {phrase} of note", f"some {phrase.title()}s", f"a {word} of note"])
    assert texts.having(spellings_of(word), any_case=True).rows.tolist() == [False, False, True]
    assert texts.having(spellings_of(phrase), any_case=True).rows.tolist() == [True, True, False]


def test_its_other_word_still_counts():
    assert Texts(["a techno-thriller"]).having(spellings_of("Thriller")).rows.tolist() == [True]
