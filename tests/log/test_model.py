"""Random lives of a log, held against a model that is only a list of what each import said."""

import io
import itertools
import time
from random import Random
from typing import NamedTuple

import pytest
from log_exports import film_ratings, scrobbles

from segue.log import Stance
from segue.log.events import moment

FILMS = ["Zzyzx One", "Zzyzx Two", "Zzyzx Three"]
ARTISTS = ["Qqq Alpha", "Qqq Beta"]
ARTICLES = ["Inception", "Toy Story", "The Matrix"]
YEARS = range(2015, 2020)
BY_HAND = 0


class Said(NamedTuple):
    source: str  # or "correction"
    name: str
    when: int  # a year, or for what is said by hand a step
    what: object = None

    @property
    def topic(self):
        """Plays are each their own. Of all else, there is one for each name."""
        return self.source, self.name, self.when if self.source == "lastfm" else None


class Life:
    def __init__(self, seed, log, catalogue, write, clock):
        self.random, self.log, self.catalogue, self.write = Random(seed), log, catalogue, write
        self.clock, self.imports, self.backups = clock, {BY_HAND: set()}, []

    # The model

    def standing(self):
        said = sorted(set().union(*self.imports.values()), key=lambda one: one.when)
        return {one.topic: one for one in said}

    def drop(self, is_gone):
        for said in self.imports.values():
            said -= set(filter(is_gone, said))
        self.tidy()

    def tidy(self):
        """A correction goes with the last event of its name, and an import with its last event."""
        named = {one.name for one in self.standing().values() if one.source != "correction"}
        for number, said in list(self.imports.items()):
            said -= {one for one in said if one.name not in named}
            if number != BY_HAND and all(one.source == "correction" for one in said):
                del self.imports[number]

    def events(self):
        return {topic for topic in self.standing() if topic[0] != "correction"}

    # Steps

    def add(self, name, content, said, replaces=None):
        before = self.events()
        (export,) = self.log.add(self.write(name, content), self.catalogue, replaces=replaces).exports
        self.imports.setdefault(export.id, set()).update(said)
        if name != "backup.jsonl":
            assert export.new == len(self.events() - before)
        if replaces not in (None, export.id):
            del self.imports[replaces]
        self.tidy()

    def add_ratings(self, replaces=None):
        films = [(film, self.random.choice(YEARS)) for film in self.random.sample(FILMS, 2)]
        said = {Said("letterboxd", film, year, year % 5 + 1) for film, year in films}
        rows = sorted((one.name, 2000, one.what, f"{one.when}-06-01") for one in said)
        self.add("ratings.csv", film_ratings(*rows), said, replaces)

    def add_plays(self):
        said = {Said("lastfm", self.random.choice(ARTISTS), self.random.choice(YEARS)) for _ in range(3)}
        self.add("plays.csv", scrobbles(*sorted((one.name, f"{one.when}-06-01") for one in said)), said)

    def replace(self):
        if numbers := sorted(self.imports.keys() - {BY_HAND}):
            self.add_ratings(self.random.choice(numbers))

    def undo(self):
        if numbers := sorted(self.imports.keys() - {BY_HAND}):
            del self.imports[number := self.random.choice(numbers)]
            self.tidy()
            self.log.undo_import(number, self.catalogue)

    def correct(self):
        if names := sorted({name for source, name, _ in self.events() if source == "letterboxd"}):
            said = Said("correction", self.random.choice(names), self.clock(), self.random.choice(ARTICLES))
            self.log.correct(said.name, said.what, self.catalogue)
            self.imports[BY_HAND].add(said)

    def give_opinion(self):
        name, opinion = (
            self.random.choice(["Eminem", "Radiohead"]),
            self.random.choice(["like", "dislike", "seen"]),
        )
        self.drop(lambda one: one.name == name)
        self.imports[BY_HAND].add(Said("feedback", name, self.clock(), opinion))
        self.log.feedback(name, opinion, self.catalogue)

    def forget_a_name(self):
        corrected = {name for source, name, _ in self.standing() if source == "correction"}
        if names := sorted({name for _, name, _ in self.events()} - corrected):
            name = self.random.choice(names)
            self.drop(lambda one: one.name == name)
            self.log.forget(self.catalogue, article=name)
            files = (path for path in self.log.home.path.glob("log*/**/*") if path.is_file())
            assert not any(name.encode() in path.read_bytes() for path in files)

    def forget_a_year(self):
        year = self.random.choice(YEARS)
        topics = {topic for topic, one in self.standing().items() if one.when == year}
        self.drop(lambda one: one.topic in topics or one.when == year)
        assert self.log.forget(self.catalogue, since=str(year), until=str(year)) == len(topics)

    def export(self):
        if self.events():
            self.log.export(file := io.BytesIO(), self.catalogue)
            self.backups.append((file.getvalue(), set(self.standing().values())))

    def restore(self):
        if self.backups:
            self.add("backup.jsonl", *self.random.choice(self.backups))

    def lose_and_repair(self):
        (self.log.home.path / "logs/me.sqlite").write_bytes(b"lost")
        self.log.repair()

    def check(self):
        found = set()
        for event in self.log.events():
            if event.source == "feedback":
                found.add(Said("feedback", event.title, 0, Stance(event.stance).name.lower()))
            else:
                stars = event.rating and round(5 * event.rating)
                found.add(Said(event.source, event.creator or event.title, moment(event.time).year, stars))
        matches = self.log.matches(self.catalogue, "Zzyzx")
        found |= {
            Said("correction", one.name, 0, one.article) for one in matches if one.status == "corrected"
        }
        expected = {one if one.when in YEARS else one._replace(when=0) for one in self.standing().values()}
        assert found == expected
        assert {one.id for one in self.log.imports()} == self.imports.keys() - {BY_HAND}


STEPS = [
    *(Life.add_ratings, Life.add_ratings, Life.add_plays, Life.replace, Life.undo),
    *(Life.correct, Life.give_opinion, Life.forget_a_name, Life.forget_a_year),
    *(Life.export, Life.restore, Life.restore, Life.lose_and_repair),
]


@pytest.mark.parametrize("seed", range(4))
def test_a_log_is_what_its_standing_imports_said(seed, log, catalogue, write, monkeypatch):
    steps, start, now = itertools.count(1), time.time(), 0

    def clock():
        nonlocal now
        return (now := next(steps))

    monkeypatch.setattr(time, "time", lambda: start + now)
    life = Life(seed, log, catalogue, write, clock)
    life.add_ratings()
    for _ in range(80):
        life.random.choice(STEPS)(life)
        life.check()
    log.check()
