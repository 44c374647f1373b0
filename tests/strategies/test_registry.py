import pytest

from segue.errors import SegueError
from segue.strategies import from_spec, parse, settings_of, to_spec
from segue.strategies.content import Content
from segue.strategies.ease import Ease
from segue.strategies.hybrids import Weighted
from segue.strategies.markov import Markov
from segue.strategies.user_knn import UserKnn

BLEND = Weighted(parts=(Ease(penalty=50), Content()), weights=(2, 1))
TOML = """# Mélange
strategy = "weighted"
weights = [2, 1]
parts = [{ strategy = "ease", penalty = 50 }, "content"]
"""


@pytest.mark.parametrize(
    ("text", "strategy"),
    [
        ("ease", Ease()),
        ("User_KNN: similarity = Pearson, neighbours=7,", UserKnn(similarity="pearson", neighbours=7)),
        ("markov:own-article=no,leaf_width=2", Markov(own_article=False, leaf_width=2.0)),
        ("weighted:parts=ease:penalty=50+content,weights=2+1", BLEND),
    ],
)
def test_text_names_a_strategy_and_its_settings(text, strategy):
    assert parse(text) == (strategy.name, strategy)
    assert from_spec(to_spec(strategy)) == strategy


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_labelled_by_its_stem_however_it_was_saved(tmp_path, encoding):
    (path := tmp_path / "My Blend.TOML").write_text(TOML, encoding, newline="\r\n")
    assert parse(str(path)) == ("my-blend", BLEND)


def test_a_file_may_name_itself(tmp_path):
    (path := tmp_path / "a.toml").write_text(f'name = "best"\n{TOML}', "utf-8")
    assert parse(str(path)) == ("best", BLEND)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("easy", "Did you mean 'ease'"),
        ("ease:penalti=3", "Did you mean 'penalty'"),
        ("ease:300", "is not setting=value"),
        ("ease:penalty=0", "takes a number above 0"),
        ("ease:penalty=nan", "takes a number above 0"),
        ("svd:factors=2.5", "takes a whole number, 1 or more"),
        ("walk:authority=google", "takes pagerank or hits"),
        ("markov:own_article=maybe", "takes true or false"),
        ("popular:top=3", "popular has no settings"),
        ("mixed:parts=ease", "two or more parts"),
        ("weighted:weights=1+2+3", "2 parts but 3 weights"),
        ("cascade:first=nothing", "no strategy named 'nothing'"),
        ("absent.toml", "Cannot read absent.toml"),
    ],
)
def test_a_mistake_in_text_is_named(text, message):
    with pytest.raises(SegueError, match=message):
        parse(text)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "must name its strategy"),
        ("strategy = ease", "not valid TOML.*line 1"),
        ('strategy = "mixed"\nparts = [{penalty = 1}, "svd"]', "must name its strategy"),
        ('strategy = "cascade"\nfirst = 3', "takes a strategy's name"),
        ('strategy = "svd"\nfactors = true', "takes a whole number"),
        ('strategy = "svd"\nname = "../up"', "cannot be a label"),
        ('strategy = "svd"\nname = "bridge"', "name of another strategy"),
    ],
)
def test_a_mistake_in_a_file_is_named_with_the_file(tmp_path, content, message):
    (path := tmp_path / "blend.toml").write_text(content)
    with pytest.raises(SegueError, match=f"blend.toml.*{message}"):
        parse(str(path))


def test_python_gets_the_same_checks_and_conversions():
    assert Weighted(parts=["ease:penalty=50", Content()], weights=[2, 1]) == BLEND
    assert settings_of("ease") == {"penalty": Ease().penalty}
    with pytest.raises(SegueError, match="penalty is -1"):
        Ease(penalty=-1)
