"""Every option, on every path: it changes the answer, or it is refused by name."""

import inspect
import pydoc

import pytest

import segue
from segue.recommender.request import OPTIONS, options_in

LIKE = "Blade Runner"
TASTE, LIST, LOG = map(options_in, ("taste", "list", "log"))
NOT_IN_BATCHES = ["like", "dislike", "like_items", "user", *LOG]
FLAGS = {"company": "with", "tags": "tag", "attributes": "attribute", "fields": "field"}
FLAGS |= {"like_items": "like-item", "exclude_items": "exclude-item"}
FOR_MEMBERS = {"user", "fallback"}  # the starter has none: tests/recommender/test_shop.py tries these


class Refused(str):
    pass


class Paths:
    """Each method asks in one way, for films like `LIKE`, and returns all that comes back."""

    def __init__(self, home, cli, client, folder):
        self.recommender, self.cli, self.client = segue.load(home), cli, client
        self.profiles, self.answers = folder / "profiles.csv", folder / "answers.csv"
        self.profiles.write_text(f"user,article\nann,{LIKE}\n")
        self.best, *_, self.last = (result.article for result in self.recommender.recommend("films", LIKE))

    def python(self, method, *arguments, **options):
        if "context" in options:
            options["context"] = segue.Context.parse(**options["context"])
        try:
            return repr(method(*arguments, **options))
        except segue.SegueError as error:
            return Refused(error)

    def command(self, *arguments, context=None, **options):
        flags = []
        for name, value in (options | (context or {})).items():
            flag = FLAGS.get(name, name.replace("_", "-"))
            if name in ("explain", "wishes", "fallback"):
                flags.append(f"--{name}" if value else f"--no-{name}")
                continue
            values = value if isinstance(value, list) else ["me" if value is True else value]
            flags += [f"--{flag}={'age=30' if name == 'attributes' else v}" for v in values]
        outcome = self.cli(*arguments, *flags)
        return Refused(outcome.err) if outcome.code else outcome.out + outcome.err

    def http(self, route, **body):
        body = {"with" if name == "company" else name: value for name, value in body.items()}
        response = (
            self.client.get(route, params=body) if "title" in body else self.client.post(route, json=body)
        )
        return response.text if response.is_success else Refused(response.text)

    def written(self, report):
        return report if isinstance(report, Refused) else report + self.answers.read_text()

    def recommend(self, like=(LIKE,), **options):
        return self.python(self.recommender.recommend, "films", like, **options)

    def recommend_each(self, like=(LIKE,), **options):
        return self.python(self.recommender.recommend_each, ["films"], like, **options)

    def similar(self, **options):
        return self.python(self.recommender.similar, LIKE, **options)

    def batch(self, **options):
        arguments = (self.recommender, "films", self.profiles, self.answers)
        return self.written(self.python(segue.recommend_batch, *arguments, **options))

    def command_recommend(self, like=(LIKE,), **options):
        return self.command("recommend", "films", "--json", like=list(like), **options)

    def command_similar(self, **options):
        return self.command("similar", LIKE, "--json", **options)

    def command_batch(self, **options):
        files = ("--batch", self.profiles, "--output", self.answers)
        return self.written(self.command("recommend", "films", *files, **options))

    def http_recommend(self, like=(LIKE,), **options):
        return self.http("/recommend", domain="films", like=like, **options)

    def http_discover(self, like=(LIKE,), **options):
        return self.http("/discover", domain="films", like=like, **options)

    def http_similar(self, **options):
        return self.http("/similar", title=LIKE, **options)

    def http_batch(self, **options):
        own = {name: options.pop(name) for name in [*TASTE, "exclude", "exclude_items"] if name in options}
        return self.http("/recommend/batch", domain="films", profiles=[{"like": [LIKE]} | own], **options)

    def explain(self, like=(LIKE,), **options):
        return self.python(self.recommender.explain, "films", self.last, like, **options)

    def http_explain(self, like=(LIKE,), **options):
        return self.http("/explain", domain="films", article=self.last, like=like, **options)


@pytest.fixture
def paths(home, cli, client, fill_log, tmp_path):
    fill_log(home)
    fill_log(home, "robin").set_visibility("letterboxd", "friends")
    return Paths(home, cli, client, tmp_path)


@pytest.mark.parametrize(
    ("path", "refused"),
    [
        ("recommend", []),
        ("recommend_each", []),
        ("command_recommend", []),
        ("http_recommend", []),
        ("http_discover", []),
        ("explain", ["tags", "attributes"]),
        ("http_explain", ["tags", "attributes"]),
        ("similar", TASTE + LOG),
        ("command_similar", TASTE + LOG),
        ("http_similar", TASTE + LOG),
        ("batch", NOT_IN_BATCHES),
        ("command_batch", NOT_IN_BATCHES),
        ("http_batch", LOG),
    ],
)
def test_no_path_ignores_an_option(paths, path, refused):
    examples = {
        "like": ["Amélie"],
        "dislike": ["Alien (film)"],
        "tags": ["jazz"],
        "attributes": {"age": "30"},
        "about": "slow and rainy",
        "like_items": ["films:Amélie"],
        "top": 3,
        "offset": 10,
        "fields": ["year"],
        "per_creator": 1,
        "exclude_items": [paths.best],
        "among": [paths.last],
        "where": ["year<1980"],
        "boost": ["year<1960:1"],
        "wishes": True,
        "explain": "batch" in path,
        "strategy": "markov",
        "adventure": 0.1,
        "diversity": 0.9,
        "exclude": [paths.best],
        "require": ["Science fiction film"],
        "forbid": ["Science fiction film"],
        "log": True,
        "context": {"until": "2022"},
        "half_life": 30,
        "company": ["robin"],
        "taste": "2",  # one like has no second taste, so whatever heeds this refuses it
    }
    assert examples.keys() == OPTIONS.keys() - FOR_MEMBERS
    ask = getattr(paths, path)
    plain = ask()
    assert not isinstance(plain, Refused)
    answers = {name: ask(**{name: value}) for name, value in examples.items()}
    turned_down = {name for name, answer in answers.items() if isinstance(answer, Refused)}
    assert turned_down == {*refused, "taste"} - FOR_MEMBERS
    assert [name for name, answer in answers.items() if answer == plain] == []


@pytest.mark.parametrize(
    ("options", "from_log"),
    [
        ({}, True),
        ({"dislike": [LIKE]}, True),
        ({"like": [LIKE]}, False),
        ({"like": [LIKE], "half_life": 30}, True),
        ({"like": [LIKE], "log": True}, True),
        ({"dislike": [LIKE], "log": False}, False),
    ],
)
def test_every_shell_turns_to_the_log_alike(paths, options, from_log):
    assert paths.recommender.recommend("films", **options).from_log is from_log
    assert paths.client.post("/recommend", json={"domain": "films"} | options).json()["from_log"] is from_log
    if options.get("log") is not False:  # the command has no flag for it
        assert f'"from_log": {str(from_log).lower()}' in paths.command(
            "recommend", "films", "--json", **options
        )


@pytest.mark.parametrize("body", [{"log": "robin"}, {"caller": "robin"}, {"log": False, "half_life": 30}])
def test_a_body_cannot_name_a_log_or_contradict_itself(paths, body):
    assert isinstance(paths.http_recommend(**body), Refused)


@pytest.mark.parametrize("flag", ["--scheduler", "--encoding"])
def test_the_flags_of_a_batch_are_refused_without_one(paths, flag):
    assert "only works with --batch" in paths.cli("recommend", "films", "--like", LIKE, flag, "x").err


def test_help_shows_every_option(paths):
    recommend = paths.recommender.recommend
    assert OPTIONS.keys() <= inspect.signature(recommend).parameters.keys()
    assert all(option.help in pydoc.render_doc(recommend) for option in OPTIONS.values())
