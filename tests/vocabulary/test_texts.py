import pickle

import polars as pl
import pytest

from segue import SegueError
from segue.vocabulary.tables import import_links

TEXTS = (
    "article,text,description\nDune_(novel),Sand and spice.,1965 novel\nEmma,,1815 novel\nHeat,Robbers.,\n"
)


def summaries(vocabulary):
    return {vocabulary.title(article): vocabulary.summary(article) for article in range(len(vocabulary))}


@pytest.mark.parametrize("links", [None, "", "source,target\n"])
def test_texts_need_no_links(cli, tmp_path, links):
    (tmp_path / "texts.csv").write_text(TEXTS)
    (tmp_path / "links.csv").write_text(links or "")
    given = [] if links is None else [tmp_path / "links.csv"]
    assert "articles 3; links 0" in cli("vocab", "import", *given, "--texts", tmp_path / "texts.csv").err
    shown = cli("vocab", "show", "Dune (novel)", "--json").json
    assert (shown["description"], shown["text"], shown["views"]) == ("1965 novel", "Sand and spice.", None)


def test_a_summary_joins_what_there_is(tmp_path):
    (tmp_path / "texts.csv").write_text(TEXTS)
    links = pl.DataFrame({"source": ["Heat"], "target": ["Los Angeles"]})
    vocabulary = import_links(tmp_path / "home", links, texts=tmp_path / "texts.csv")
    expected = {"Dune (novel)": "1965 novel. Sand and spice.", "Emma": "1815 novel", "Heat": "Robbers."}
    assert summaries(pickle.loads(pickle.dumps(vocabulary))) == expected | {"Los Angeles": ""}
    assert vocabulary.views is None and vocabulary.clicks(0) is None


def test_a_redirect_lends_its_text_only_to_the_same_subject_without_one(tmp_path):
    redirects = pl.DataFrame({"source": ["a", "b", "c"], "target": ["A", "B", "C#Sequel"]})
    texts = pl.DataFrame({"article": ["a", "A", "b", "c", "A"], "text": ["1", "2", "3", "4", "5"]})
    vocabulary = import_links(tmp_path, redirects=redirects, texts=texts)
    assert summaries(vocabulary) == {"A": "2", "B": "3", "C": ""}


def test_long_texts_are_cut_between_words(tmp_path):
    texts = pl.DataFrame({"article": ["A", "B"], "text": ["naïve\n\n" * 500, "語" * 3000]})
    vocabulary = import_links(tmp_path, texts=texts)
    assert summaries(vocabulary) == {"A": " ".join(["naïve"] * 333), "B": "語" * 2000}


def test_texts_alone_are_added_to_the_vocabulary(tmp_path):
    links = pl.DataFrame({"source": ["A"], "target": ["B"]})
    import_links(tmp_path, links, texts=pl.DataFrame({"article": ["A", "B"], "text": "old"}), language="de")
    vocabulary = import_links(tmp_path, texts=pl.DataFrame({"article": ["B", "C"], "text": "new"}))
    assert summaries(vocabulary) == {"A": "old", "B": "new", "C": "new"}
    assert (vocabulary.info()["links"], vocabulary.language) == (1, "de")


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("article,body\nA,b\n", "no column 'text'"),
        ("article,text\nA,\n", "holds no texts"),
        ("article,text\nA,a\n,b\n", "row 3: the article is blank"),
    ],
)
def test_bad_texts_are_refused(tmp_path, content, problem):
    (tmp_path / "texts.csv").write_text(content)
    with pytest.raises(SegueError, match=problem):
        import_links(tmp_path / "home", texts=tmp_path / "texts.csv")
