"""Sharing, open data and erasing."""

import io
import json
import socket
import stat

import pyoxigraph
import pytest
from log_exports import film_ratings, message, scrobbles

from segue.errors import SegueError
from segue.log import Log, Options


def exported(log, catalogue, syntax="jsonl"):
    log.export(file := io.BytesIO(), catalogue, format=syntax)
    return file.getvalue()


def stored(home):
    return b"".join(path.read_bytes() for path in (home.path / "logs").iterdir()).lower()


@pytest.fixture
def everything(log, catalogue, exports):
    log.add(exports, catalogue, options=Options(profiles=["all"]))
    log.correct("Piranesi", "Neuromancer", catalogue)
    log.feedback("Inception", "dislike", catalogue)
    log.record_shown(map(catalogue.exact, ["Toy Story"]), catalogue)
    log.set_visibility("bookmarks", "public")
    log.set_visibility("letterboxd", "friends")


def test_forgetting_a_source_erases_what_was_recommended_from_it(add, log, catalogue):
    add("likes.txt", "Pulp Fiction")
    log.record_shown(map(catalogue.exact, ["Dick Dale"]), catalogue)
    log.forget(catalogue, source="list")
    assert b"dick dale" not in stored(log.home)


def test_json_lines_import_back_whole(everything, log, home, catalogue, write):
    backup, copy = exported(log, catalogue), Log(home, person="copy")
    report = copy.add(write("backup.jsonl", backup), catalogue)
    assert (report.exports[0].skipped, report.events) == ({}, report.new)
    assert list(copy.events()) == list(log.events())
    assert copy.sources() == log.sources()
    assert sorted(exported(copy, catalogue).splitlines()[1:]) == sorted(backup.splitlines()[1:])
    assert log.add(write("backup.jsonl", backup), catalogue).new == 0


def test_shared_exports_hold_only_what_was_marked(everything, home, catalogue):
    for audience, sources in {"public": {"bookmarks"}, "friends": {"bookmarks", "letterboxd"}}.items():
        shared = Log(home, audience=audience)
        assert {event.source for event in shared.events()} == {s.name for s in shared.sources()} == sources
        for syntax in ("jsonl", "turtle"):
            text = exported(shared, catalogue, syntax).decode()
            assert "Walking into Stalker" in text
            assert not [
                word for word in ("Montreux", "robin@", "Piranesi", "Toy Story", "Inception") if word in text
            ]
        assert not any(shared.context_values(catalogue)[option] for option in ("person", "event", "near"))
        assert shared.matches(catalogue, "Radiohead") == [] and shared.opinions() == {}


def test_a_friends_export_goes_to_a_log_of_its_own(everything, log, home, catalogue, write):
    path = write("shared.jsonl", exported(Log(home, audience="friends"), catalogue))
    with pytest.raises(SegueError, match="kept out of your own log"):
        log.add(path, catalogue)
    Log(home, person="robin").add(path, catalogue)
    assert "letterboxd" in Log(home, person="robin", audience="friends").interests(catalogue)
    assert Log(home, person="robin").add(path, catalogue).new == 0

    with pytest.raises(SegueError, match="not passed on"):
        exported(Log(home, person="robin", audience="friends"), catalogue)
    sam = Log(home, person="sam")
    sam.add(write("own.csv", scrobbles(("Björk", "2024-01-01"))), catalogue)
    backup = write("backup.jsonl", exported(Log(home, person="robin"), catalogue))
    for own, file in ((sam, path), (sam, backup), (log, backup)):
        with pytest.raises(SegueError, match="kept out of your own log"):
            own.add(file, catalogue)


def test_an_import_never_widens_a_sources_visibility(add, log, catalogue):
    add("a.csv", scrobbles(("Björk", "2024-01-01")))
    add("backup.jsonl", exported(log, catalogue).replace(b'"lastfm":"private"', b'"lastfm":"public"'))
    assert log.sources()[0].visibility == "private"


def test_rdf_uses_standard_vocabularies(everything, log, catalogue):
    triples = list(pyoxigraph.parse(exported(log, catalogue, "turtle"), pyoxigraph.RdfFormat.TURTLE))
    assert len(triples) == len(exported(log, catalogue, "ntriples").splitlines())
    query = """SELECT ?summary ?article ?latitude {
        [] ical:summary ?summary ; ical:attendee/foaf:mbox <mailto:robin@example.com> .
        [] schema:name "Dune" ; schema:copyrightYear 1984 ; schema:about ?article .
        [] schema:object/schema:name "Abbey Road Studios" ; geo:lat ?latitude }"""
    assert log.query(query, catalogue) == [
        {
            "summary": "Film club: Paris, Texas",
            "article": "https://en.wikipedia.org/wiki/Dune_(1984_film)",
            "latitude": "51.532",
        }
    ]


def test_sparql_never_reaches_the_network(add, log, catalogue):
    add("ratings.csv", film_ratings(("Kiki's Delivery Service", 1989, 5, "2024-01-01")))
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = f"<http://127.0.0.1:{server.getsockname()[1]}/>"
        for query in (
            f"SELECT * {{ SERVICE {address} {{ ?s ?p ?o }} }}",
            f"ASK {{ sErViCe SILENT{address} {{ ?s ?p ?o }} }}",
            f"SELECT * {{ \\u0053ERVICE {address} {{ ?s ?p ?o }} }}",
            f"PREFIX : {address} SELECT * {{ SERVICE:x {{ ?s ?p ?o }} }}",
            f"LOAD {address}",
        ):
            with pytest.raises(SegueError):
                log.query(query, catalogue)
        assert log.query(f"SELECT * FROM {address} {{ ?s ?p ?o }}", catalogue) == []
        with pytest.raises(BlockingIOError):
            server.accept()
    assert log.query('ASK { [] schema:name "Kiki\'s Delivery Service" }', catalogue) == [{"answer": "true"}]


def test_a_query_too_deep_for_the_engine_is_refused(log, catalogue):
    assert log.query(f"SELECT (1{' + 1' * 490} AS ?sum) {{}}", catalogue) == [{"sum": "491"}]
    with pytest.raises(SegueError, match="Shorten"):
        log.query(f"SELECT (1{'+1' * 9000} AS ?sum) {{}}", catalogue)


def test_files_are_the_owners_alone_and_hold_no_mail_bodies(add, log, home):
    add("a.mbox", message("hello", "the safe opens with swordfish, said Miles Davis."))
    with log.view():  # while it is open, there are side files too
        paths = [home.path / "logs", *(home.path / "logs").iterdir()]
        assert {stat.S_IMODE(path.stat().st_mode) for path in paths} == {0o700, 0o600}
    assert b"miles davis" in stored(home) and b"swordfish" not in stored(home)


@pytest.mark.parametrize(
    ("what", "traces"),
    [
        ({"source": "mail"}, [b"robin", b"secret plan"]),
        ({"article": "Radiohead"}, [b"radiohead"]),
        ({"article": "unheard of"}, [b"unheard"]),
        ({"since": "2023", "until": "2023"}, [b"unheard"]),
        ({"everything": True}, [b"robin", b"radiohead", b"eminem", b"lastfm"]),
    ],
)
def test_forgetting_leaves_no_trace_in_the_files(what, traces, add, log, home, catalogue):
    add(
        "a.csv",
        scrobbles(("Radiohead", "2024-01-01"), ("Unheard Of", "2023-01-01"), ("Eminem", "2022-01-01")),
    )
    add("a.mbox", message("secret plan", "I will see Radiohead."))
    log.record_shown(map(catalogue.exact, ["Radiohead"]), catalogue)
    assert all(trace in stored(home) for trace in traces)
    erased = log.forget(catalogue, **what)
    assert not [trace for trace in traces if trace in stored(home)]
    assert len(list(log.events())) == sum(source.events for source in log.sources()) == 4 - erased
    assert erased == 4 if "everything" in what else b"eminem" in stored(home)


def test_forgetting_needs_to_be_told_exactly_what(add, log, catalogue):
    add("ratings.csv", film_ratings(("Dune", 1984, 5, "2024-01-01"), ("Dune", 2021, 5, "2024-01-01")))
    for what in ({}, {"article": " "}, {"article": "Dune"}, {"source": "letterboxd", "everything": True}):
        with pytest.raises(SegueError):
            log.forget(catalogue, **what)
    assert log.forget(catalogue, article="Dune (1984 film)") == 1


def test_a_damaged_line_of_an_exported_log_is_counted(add):
    event = {"source": "list", "kind": "film", "key": "a", "title": "Alien", "stance": "like"}
    faults = [{"kind": "x"}, {"source": "../x"}, {"slot": 2**63}, {"title": []}, {"time": "x"}, {"rating": 7}]
    lines = [{"segue_log": 1, "audience": "private", "sources": {}}, event, *(event | f for f in faults)]
    (export,) = add("a.jsonl", "\n".join(map(json.dumps, lines))).exports
    assert (export.events, export.skipped) == (1, {"damaged": len(faults)})
