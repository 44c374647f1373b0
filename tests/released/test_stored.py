"""What a release stored opens whole. `write.sh` made each folder here with that release's own code."""

import json
import shutil
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

import segue
from segue.web.app import create_app
from segue.web.guard import Access

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/home.zip"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request, home):
    """The release's folder. Its home is unpacked as `home`."""
    shutil.unpack_archive(request.param / "home.zip", home.path.parent)
    return request.param


def records(path):
    """A backup's lines, without the articles, which are matched afresh."""
    lines = map(json.loads, path.read_text("utf-8").splitlines())
    return [{key: value for key, value in line.items() if key != "articles"} for line in lines]


def assert_holds(cli, backup, folder, *whose):
    assert cli("log", "export", folder / "now.jsonl", *whose).code == 0
    (header, *then), (new_header, *now) = records(backup), records(folder / "now.jsonl")
    assert [old for old in then if not any(old.items() <= new.items() for new in now)] == []
    assert sum("stance" in line for line in now) == sum("stance" in line for line in then)
    assert new_header["sources"].keys() == header["sources"].keys()
    return new_header


def test_the_build_answers_with_no_command_between(release, home):
    recommender = segue.load(home)
    assert not recommender.notes
    assert recommender.recommend("music", like=["Pulp Fiction"])[0].article == "Dick Dale"
    assert recommender.recommend("music", like=["Moby"], strategy="ease")[0].article == "Vangelis"


def test_the_vocabulary_is_whole(release, cli):
    info = cli("vocab", "info", "--json").json
    assert (info["articles"], info["links"], info["redirects"], info["categories"]) == (18, 13, 1, 3)
    assert cli("doctor").code == 0


def test_domains_keep_their_ratings_and_corrections(release, home):
    segue.build(home)
    films, music = segue.list_domains(home)
    assert (films.about.ratings, films.about.members, films.about.credit) == (8, 3, "A film club")
    assert (music.about.ratings, music.about.scale) == (8, "counts")
    articles = dict(segue.review_domain(home, "films", everything=True).select("item", "article").rows())
    assert (articles["f3"], articles["f5"]) == ("Heat (1995 film)", "-")
    assert segue.load(home).recommend("films", like=["Moby"])[0].title == "Fuego contra fuego"


def test_logs_are_whole(release, cli, tmp_path):
    header = assert_holds(cli, release / "backup.jsonl", tmp_path)
    assert header["sources"]["letterboxd"] == "friends"
    assert_holds(cli, release / "for-friends.jsonl", tmp_path, "--log", "robin")


@pytest.mark.parametrize("restored", [False, True])
def test_a_log_and_its_backup_still_speak(release, home, cli, tmp_path, restored):
    if restored:
        shutil.rmtree(home.path / "logs")
        assert cli("log", "add", release / "backup.jsonl").code == 0
        assert_holds(cli, release / "backup.jsonl", tmp_path)
    listed = {result["article"] for result in cli("recommend", "music", "--json").json["results"]}
    assert {"Vangelis", "Underworld (band)"} <= listed  # by the corrected film, and by the matched one
    assert not {"Iggy Pop", "Moby", "A Band With No Page"} & listed


def test_tokens_open_their_own_log(release, home):
    token = (release / "token.txt").read_text().strip()
    with TestClient(create_app(home, access=Access(person=None)), base_url="http://localhost") as client:
        reply = client.get("/api/v1/log", headers={"Authorization": f"Bearer {token}"})
    assert (reply.status_code, reply.json()["person"]) == (200, "robin")
