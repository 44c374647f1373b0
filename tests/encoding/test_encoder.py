import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import polars as pl
import pytest

import segue
from segue.encoding import Encoder
from segue.encoding.encoder import LONGEST
from segue.encoding.store import add_encoder, encoder_in, remove_encoder

FILMS = {
    "Orbit": "Astronauts are stranded on a damaged space station.",
    "Red Dust": "A crew of explorers lands on Mars.",
    "Harvest": "A family struggles to keep its farm.",
    "The Ring": "A boxer trains for one last title fight.",
    "Supper": "A chef opens a small restaurant.",
}
BOOKS = {
    "Lift-off": "How rockets carried people to the Moon.",
    "Knockout": "The life of a heavyweight champion.",
    "Soil": "Growing wheat and raising cattle.",
    "Simmer": "Recipes for soups and stews.",
    "Chords": "Learning to play the guitar.",
}


def add_texts(home, **domains):
    for name, texts in domains.items():
        items = pl.DataFrame({"item": list(texts), "title": list(texts), "text": list(texts.values())})
        segue.add_domain(home, name, items=items)


@pytest.fixture(scope="module")
def built(tmp_path_factory, sentence_model):
    """Two domains with no vocabulary, no ratings and no telling word in common."""
    home = segue.Home(tmp_path_factory.mktemp("encoded"))
    add_encoder(home, sentence_model)
    add_texts(home, films=FILMS, books=BOOKS)
    segue.build(home)
    return home


@pytest.fixture
def copied(built, home):
    shutil.copytree(built.path, home.path)
    return home


def first(home, domain, *likes, **options):
    return segue.load(home).recommend(domain, likes, **options)[0]


@pytest.mark.parametrize(
    ("film", "book"),
    [("Orbit", "Lift-off"), ("Harvest", "Soil"), ("The Ring", "Knockout"), ("Supper", "Simmer")],
)
def test_meaning_alone_joins_two_domains(built, film, book):
    result = first(built, "books", film)
    assert result.title == book
    assert [(reason.liked, reason.path) for reason in result.reasons] == [(film, [])]


def test_free_text_counts_through_its_meaning_alone_or_beside_likes(built):
    assert first(built, "books", about="something to cook tonight").title == "Simmer"
    assert first(built, "books", "Orbit", about="making music").title in ("Chords", "Lift-off")
    assert first(built, "films", about="prizefighting").reasons[0].liked == "prizefighting"


def test_vectors_have_length_one_and_long_texts_are_cut(built):
    start = "rain " * LONGEST
    vectors = encoder_in(built.snapshot()).encode([start, start + "sunshine " * 10**5, "\ud800"])
    np.testing.assert_allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-5)
    assert vectors[0] @ vectors[1] > 0.999


def test_a_rebuild_encodes_only_what_is_new(copied, monkeypatch):
    encoded, encode = [], Encoder.encode
    monkeypatch.setattr(Encoder, "encode", lambda self, texts: encoded.extend(texts) or encode(self, texts))
    add_texts(copied, books=BOOKS | {"Tides": "Sailing alone across an ocean."})
    segue.build(copied)
    assert sorted(encoded) == ["Sailing alone across an ocean.", "Tides"]


def test_a_damaged_cache_costs_only_time(copied, caplog):
    (cache,) = (copied.path / "vectors").iterdir()
    cache.write_bytes(b"not a database" * 100)
    segue.build(copied)
    assert "safe to delete" in caplog.text
    assert first(copied, "books", "Orbit").title == "Lift-off"


def test_a_build_keeps_its_encoder_until_the_next(copied):
    remove_encoder(copied)
    with pytest.warns(segue.StaleBuildWarning):
        assert first(copied, "books", about="something to cook tonight").title == "Simmer"
    assert segue.build(copied).build.encoder is None


def test_a_query_from_likes_loads_no_model(built):
    program = (
        f"import sys, segue; segue.load({str(built.path)!r}).recommend('books', ['Orbit']);"
        "print({'onnxruntime', 'tokenizers', 'scipy', 'polars'} & sys.modules.keys())"
    )
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda model, _: model.write_bytes(model.read_bytes()[: 10**6]), "cut off"),
        (lambda model, _: model.write_text("<html>Sign in</html>"), "not a sentence model"),
        (lambda _, tokeniser: tokeniser.write_text("{}"), "not a sentence model"),
        (lambda model, _: shutil.rmtree(model.parent), "no .onnx file"),
        (lambda _, tokeniser: tokeniser.unlink(), "no tokenizer.json"),
    ],
)
def test_a_bad_model_gets_one_message_and_changes_nothing(
    copied, cli, sentence_model, tmp_path, spoil, message
):
    folder = shutil.copytree(sentence_model, tmp_path / "model")
    spoil(folder / "onnx" / "model_quantized.onnx", folder / "tokenizer.json")
    files = copied.snapshot().files
    outcome = cli("encoder", "add", folder)
    assert outcome.code == 1 and message in outcome.err and len(outcome.err.splitlines()) == 1
    assert copied.snapshot().files == files


def test_a_folder_gives_its_pooling_and_none_of_its_code_is_run(home, sentence_model, tmp_path):
    folder = shutil.copytree(sentence_model, tmp_path / "model")
    (folder / "modeling.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    by_mean = add_encoder(home, folder).encode(["Jazz"])
    (folder / "1_Pooling").mkdir(exist_ok=True)
    (folder / "1_Pooling" / "config.json").write_text(json.dumps({"pooling_mode_cls_token": True}))
    assert 0 < (add_encoder(home, folder).encode(["Jazz"]) @ by_mean.T).item() < 0.99
    assert not (tmp_path / "ran").exists()


def test_a_hub_that_lacks_the_model_gets_one_message(home, tmp_path):
    class Missing(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(404)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Missing) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        settings = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path / "hub")}
        command = [sys.executable, "-m", "segue", "--home", home.path, "encoder", "add"]
        done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
        hub.shutdown()
    assert done.returncode == 1 and "Could not download" in done.stderr
    assert len(done.stderr.splitlines()) == 1


def with_vectors(names, vectors):
    return pl.DataFrame({"item": names, "title": names, "embedding": vectors})


def test_items_may_bring_their_own_vectors_but_only_of_one_length(home):
    axes = np.eye(4).tolist()
    segue.add_domain(home, "shoes", items=with_vectors(["Trail", "Court", "Loafer", "Wader"], axes))
    segue.add_domain(home, "coats", items=with_vectors(["Oilskin", "Blazer", "Windbreaker"], axes[:0:-1]))
    segue.build(home)
    assert first(home, "coats", "Wader").title == "Oilskin"

    segue.add_domain(home, "hats", items=with_vectors(["Cap", "Beret"], np.eye(2).tolist()))
    with pytest.raises(segue.SegueError, match=r"4 in coats.*2 in hats"):
        segue.build(home)
    with pytest.warns(segue.StaleBuildWarning):
        assert first(home, "coats", "Loafer").title == "Blazer"
