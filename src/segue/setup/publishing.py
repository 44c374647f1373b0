"""Putting all that has arrived so far into the home, and building, as one change."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from segue import starter
from segue.domains.importing.report import DomainReport
from segue.domains.store import add_domain
from segue.encoding.store import KEY, add_encoder
from segue.errors import SegueError
from segue.recommender import build
from segue.setup import items, listenbrainz
from segue.setup.layer import layer_over
from segue.setup.plan import MOST_READ, SetupPlan, about, has_most_read, is_users_own
from segue.setup.recipes import USUAL, Recipe
from segue.setup.sources import ENCODER, LISTENBRAINZ, WIKIPEDIA, ratings_for
from segue.setup.tasks import TaskQueue
from segue.starter import lists
from segue.storage import Edit, Ints, Snapshot
from segue.vocabulary import Vocabulary, without_qualifier
from segue.vocabulary.api import Wikipedia
from segue.vocabulary.api.queries import Page
from segue.vocabulary.api.works import NO_WORKS
from segue.vocabulary.assembly import Assembly
from segue.vocabulary.clickstream import Clickstream
from segue.vocabulary.graph import stored_vocabulary


@dataclass
class Publisher:
    """The tables are by domain. One that lacks its works or its ratings is never made poorer for it."""

    plan: SetupPlan
    wikipedia: Wikipedia
    network: TaskQueue
    language: str
    clickstream: Clickstream | None = None  # until the vocabulary has it
    works: dict[str, pl.DataFrame] = field(default_factory=dict)
    chosen: dict[str, pl.DataFrame] = field(default_factory=dict)  # the works that each domain lists
    ratings: dict[str, Path] = field(default_factory=dict)
    reports: dict[str, DomainReport] = field(default_factory=dict)

    def views_of(self, titles: pl.Series) -> Ints:
        """In the newest month, whether or not the vocabulary has it yet."""
        if self.clickstream:
            return self.clickstream.views_of(titles)
        vocabulary = self.plan.home.read(stored_vocabulary)
        if vocabulary is None or vocabulary.views is None:
            return np.zeros(len(titles), np.int64)
        articles = map(vocabulary.exact, titles)
        return np.array(
            [0 if article is None else vocabulary.views[article] for article in articles], np.int64
        )

    def add_works(self, recipe: Recipe, works: pl.DataFrame) -> None:
        """The month must have been read by now, if there is one."""
        self.works[recipe.name] = works
        self.chosen[recipe.name] = items.most_read(works, recipe, self.views_of(works["title"]))

    def chosen_leads(self) -> list[Page]:
        return self.wikipedia.leads(title for works in self.chosen.values() for title in works["title"])

    def is_listed(self, snapshot: Snapshot) -> bool:
        """Whether the home has most read works already, in every domain whose list has arrived."""
        return bool(self.works) and all(has_most_read(snapshot, name) for name in self.works)

    def publish(self, *, is_last: bool, before_encoding: Callable[[], None]) -> None:
        """Until this ends, the home answers as it did.

        Only the last stage adds the encoder. An earlier one would encode links that are about to change.
        """
        home = self.plan.home
        with home.edit() as edit:
            self._store(edit, afresh=is_last and self._has_everything(edit))
            if is_last and self.plan.encoder and KEY not in edit:
                self.network.attempt(ENCODER.name, partial(add_encoder, home, self.plan.encoder))
            if KEY in edit:
                before_encoding()
            self.plan.record(edit)
            build(home)

    def _store(self, edit: Edit, *, afresh: bool) -> None:
        wanted = self._inherited(edit) | {recipe.name: recipe for recipe in self.plan.recipes}
        recipes = [recipe for name, recipe in wanted.items() if not is_users_own(edit, name)]
        vocabulary = self._save_vocabulary(edit, recipes, afresh=afresh)
        for recipe in recipes:
            self._add(edit, recipe, vocabulary)

    def _inherited(self, snapshot: Snapshot) -> dict[str, Recipe]:
        """The starter answers only while there are no domains, so its own have to become the home's."""
        if self.language != "en":
            return {}
        held = snapshot.under("domain")
        return {name: recipe for name, recipe in USUAL.items() if name in held or not held}

    def _has_everything(self, snapshot: Snapshot) -> bool:
        """Whether this run has heard from Wikipedia about every domain that setup has listed."""
        listed = (name for name in snapshot.under("domain") if has_most_read(snapshot, name))
        return WIKIPEDIA.name not in self.network.failures and self.works.keys() >= set(listed)

    def _has_starter(self, recipe: Recipe) -> bool:
        return self.language == "en" and recipe.name in starter.KINDS

    def _save_vocabulary(self, edit: Edit, recipes: list[Recipe], *, afresh: bool) -> Vocabulary:
        """Made `afresh`, it keeps nothing that Wikipedia has dropped since an earlier run."""
        assembly, works = Assembly(self.language), self._listed()
        known = [recipe.name for recipe in recipes if self._has_starter(recipe)]
        month, self.clickstream = self.clickstream, None
        if afresh and month is None:
            month = _month_held(edit)

        assembly.add_texts(works["title"], descriptions=works["description"], kinds=works["kinds"])
        unflagged = np.zeros(works.height, bool)
        assembly.add_articles(works["title"], disambiguation=unflagged, wikidata=works["wikidata"].to_numpy())
        starter_titles = lists.links(known)["source"].unique() if known else ()
        self.wikipedia.add_to(assembly, self.chosen_leads(), starter_titles)
        with layer_over(edit, afresh=afresh):
            if known:
                _add_starter(assembly, known, stored_vocabulary(edit), month)
            if month:
                month.add_to(assembly)
            del month  # it is 400 MB, and saving needs the room
            return assembly.save(self.plan.home, whole_stays=True)

    def _listed(self) -> pl.DataFrame:
        """Every work with its `kinds`. Only a musician may be described as something else: Will Smith is."""
        tables = [NO_WORKS.with_columns(kind=pl.lit(""))]
        for recipe in self.plan.recipes:
            works, kind = self.works.get(recipe.name, NO_WORKS), recipe.item_kind
            fitting = works if kind == "music" else items.of_its_kind(works, kind)
            tables += [
                fitting.with_columns(kind=pl.lit(kind)),
                works.with_columns(kind=pl.lit(None, pl.String)),
            ]
        kinds = pl.col("kind").drop_nulls().unique().sort().str.join("|")
        return pl.concat(tables).group_by("title").agg(pl.first("description", "wikidata"), kinds=kinds)

    def _add(self, snapshot: Snapshot, recipe: Recipe, vocabulary: Vocabulary) -> None:
        home, name, before = self.plan.home, recipe.name, about(snapshot, recipe.name)
        ratings, path = ratings_for(recipe), self.ratings.get(name)
        loses_works = name not in self.chosen and has_most_read(snapshot, name)
        if loses_works or (before and before.ratings and ratings and not path):
            return
        listed = self.chosen.get(name, NO_WORKS)
        table = items.as_items(listed, self.wikipedia.leads(listed["title"]))
        credits = {MOST_READ: WIKIPEDIA.terms} if table.height else {}
        if self._has_starter(recipe):
            table = items.with_starter(table, name, vocabulary)
            credits[f"The starter's items, tags and descriptions: {starter.CREDIT}"] = "MIT"
        if ratings and path:
            credits = {ratings.credit: ratings.terms} | credits
        if not credits:
            return
        credit, terms = (
            ". ".join(text.rstrip(".") for text in texts) for texts in (credits, credits.values())
        )
        add = partial(add_domain, home, name, kind=recipe.item_kind, credit=credit, terms=terms)
        if not (ratings and path):
            self.reports[name] = add(items=table)
            return
        artists = path.with_name(listenbrainz.ITEMS) if ratings is LISTENBRAINZ else None
        try:
            self.reports[name] = add(path, items=artists, beside=table if table.height else None)
        except SegueError as error:
            if self._is_sound(path, artists):
                raise
            home.discard(ratings.folder(home))
            problem = f"The download of {ratings.name} was unusable and is discarded ({error})"
            self.network.fail(ratings.name, SegueError(problem, "try-later"))
            del self.ratings[name]
            self._add(snapshot, recipe, vocabulary)

    def _is_sound(self, ratings: Path, artists: Path | None) -> bool:
        """Whether a set can be read by itself, in which case the fault lies elsewhere."""
        with self.plan.home.scratch() as scratch:
            try:
                add_domain(scratch, "trial", ratings, items=artists)
            except SegueError:
                return False
        return True


def _month_held(snapshot: Snapshot) -> Clickstream | None:
    """A whole Wikipedia is never made afresh, so its counts need not be taken out."""
    stored = stored_vocabulary(snapshot)
    return Clickstream.held_by(stored) if stored and not stored.complete else None


def _add_starter(
    assembly: Assembly, domains: list[str], older: Vocabulary | None, month: Clickstream | None
) -> None:
    """Its model-written links serve only the items that are in neither the vocabulary nor the month."""
    for name in domains:
        articles = lists.items(name)["article"]
        assembly.add_texts(articles, kinds=[starter.KINDS[name]] * len(articles))
    links = lists.links(domains)
    held = [title for title in links["source"].unique() if older and older.exact(title) is not None]
    links = links.filter(~pl.col("source").is_in(held))
    if month:
        links = links.join(month.titles.to_frame("source"), on="source", how="anti")
    assembly.add_links(*links)
    # A name is found whatever its qualifier, and with this one `1984` cannot displace the year.
    short: dict[str, str] = {}
    for name, target in lists.redirects().iter_rows():
        short.setdefault(f"{without_qualifier(name)} (short name)", target)
    assembly.add_redirects(short, short.values())
