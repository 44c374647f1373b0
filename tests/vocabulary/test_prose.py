import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from segue.vocabulary.api.prose import Prose


@pytest.mark.parametrize(
    ("wikitext", "opening"),
    [
        ("'''''Heat''''' is a [[crime film|crime]] [[film]]&nbsp;of 1995.", "Heat is a crime film of 1995."),
        ("{{About|a|b}}\n{{Infobox|a={{b|[[c|d]]}}\n|}}\nText.\n==Plot==\nMore.", "Text."),
        ("[[File:a.jpg|thumb|A [[b]].]]Text.[[Category:C]]", "Text."),
        (
            "Amélie ({{IPA|a}}; {{lang|fr|Le Destin}}) is{{efn|b}} good ({{IPA|c}}).",
            "Amélie (Le Destin) is good.",
        ),
        ("{{Nihongo|'''Akira'''|アキラ|lead=yes}} runs {{convert|5|km|mi}}.", "Akira runs 5 km."),
        ("{| class=a\n|-\n| cell\n|}\n:''A hatnote''\n<b>Text</b> [https://a.org here].", "Text here."),
        ("Short.\n\n" + "x" * 200 + "\n\nThird.", "Short. " + "x" * 200),
        ("Text. {{Never closed|a", "Text."),
    ],
)
def test_the_opening_is_plain_text(wikitext, opening):
    assert Prose(wikitext).opening == opening


def test_the_description_and_the_infobox():
    prose = Prose(
        "{{short description|1996 film}}{{Infobox film\n| director = {{Plainlist|\n* [[Joel Coen]]\n"
        "* [[Ethan Coen|Ethan]]}}\n| author =\n| genre = [[Crime]], noir<br/>comedy |star=S. Davis, Jr.}}"
    )
    assert prose.description == "1996 film" and not Prose("{{Short description|none}}").description
    assert prose.values("author", "director") == ["Joel Coen", "Ethan"]
    assert prose.values("genre") + prose.values("star") == ["Crime", "noir", "comedy", "S. Davis, Jr."]


@settings(derandomize=True)
@given(st.lists(st.sampled_from(["{{", "}}", "[[", "]]", "|", "\n{|", "\n|}", "=", "lang", "a", "("])))
def test_no_markup_spoils_what_stands_before_it(pieces):
    assert Prose("Text. " + "".join(pieces)).opening.startswith("Text.")
