"""Putting all that has arrived so far into the home, and building, as one change."""

import logging
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from segue import starter
from segue.domains.importing.report import DomainReport
from segue.domains.store import add_domain
from segue.encoding.store import add_encoder
from segue.errors import SegueError
from segue.recommender import build
from segue.setup import items, listenbrainz
from segue.setup.errands import Errands
from segue.setup.plan import MOST_READ, SetupPlan, about, is_users_own
from segue.setup.recipes import USUAL, Recipe
from segue.setup.sources import ENCODER, LISTENBRAINZ, WIKIPEDIA, ratings_for
from segue.starter import lists
from segue.storage import Snapshot
from segue.vocabulary import Vocabulary, split_qualifier
from segue.vocabulary.api import Wikipedia
from segue.vocabulary.api.works import NO_WORKS
from segue.vocabulary.assembly import Assembly
from segue.vocabulary.clickstream import Clickstream
from segue.vocabulary.writer import stored_vocabulary

log = logging.getLogger(__name__)


@dataclass
class Stock:
    """The tables are by domain. One that lacks its works or its ratings is never made poorer for it."""

    plan: SetupPlan
    wikipedia: Wikipedia
    errands: Errands
    language: str
    clickstream: Clickstream | None = None  # until the vocabulary has it
    works: dict[str, pl.DataFrame] = field(default_factory=dict)
    ratings: dict[str, Path] = field(default_factory=dict)
    reports: dict[str, DomainReport] = field(default_factory=dict)

    def chosen(self, vocabulary: Vocabulary) -> dict[str, pl.DataFrame]:
        recipes = (recipe for recipe in self.plan.recipes if recipe.name in self.works)
        return {r.name: items.most_read(self.works[r.name], r, vocabulary) for r in recipes}

    def is_listed(self, snapshot: Snapshot) -> bool:
        """Whether the home has most read works already, in every domain whose list has arrived."""
        described = [about(snapshot, name) for name in self.works]
        return bool(described) and all(each and MOST_READ in each.credit for each in described)

    def publish(self) -> None:
        """Until this ends, the home answers as it did."""
        home, asked = self.plan.home, {recipe.name: recipe for recipe in self.plan.recipes}
        with home.edit() as edit:
            # The starter answers only while there are no domains, so its own have to become the home's.
            inherited = USUAL if self.language == "en" and not edit.under("domain") else {}
            recipes = [r for name, r in (inherited | asked).items() if not is_users_own(edit, name)]
            vocabulary = self._save_vocabulary(edit, recipes)
            chosen = self.chosen(vocabulary)
            for recipe in recipes:
                self._add(edit, recipe, chosen.get(recipe.name), vocabulary)
            if self.plan.encoder and "encoder" not in edit:
                self.errands.attempt(ENCODER.name, partial(add_encoder, home, self.plan.encoder))
            self.plan.record(edit)
            build(home)

    def _has_starter(self, recipe: Recipe) -> bool:
        return self.language == "en" and recipe.name in starter.KINDS

    def _save_vocabulary(self, snapshot: Snapshot, recipes: list[Recipe]) -> Vocabulary:
        assembly, works = Assembly(self.language), self._listed()
        known = [recipe.name for recipe in recipes if self._has_starter(recipe)]
        titles = [title for name in known for title in lists.items(name)["article"]]
        assembly.add_texts(works["title"], descriptions=works["description"], kinds=works["kinds"])
        unflagged = np.zeros(works.height, bool)
        assembly.add_articles(works["title"], disambiguation=unflagged, wikidata=works["wikidata"].to_numpy())
        self.wikipedia.add_to(assembly, self.wikipedia.leads(works["title"]), titles)
        for name in known:
            articles = lists.items(name)["article"]
            assembly.add_texts(articles, kinds=[starter.KINDS[name]] * len(articles))
        if known:
            self._add_starter(assembly, lists.links(known), stored_vocabulary(snapshot))
        if self.clickstream is not None:
            self.clickstream.add_to(assembly)
            self.clickstream = None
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

    def _add_starter(self, assembly: Assembly, links: pl.DataFrame, older: Vocabulary | None) -> None:
        """Its model-written links serve only the items for which Wikipedia has given none."""
        read = [title for title in links["source"].unique() if older and older.exact(title) is not None]
        links = links.filter(~pl.col("source").is_in(read))
        if self.clickstream is not None:
            links = links.join(self.clickstream.titles.to_frame("source"), on="source", how="anti")
        assembly.add_links(*links)
        # A name is found whatever its qualifier, and with this one `1984` cannot displace the year.
        names, targets = lists.redirects()
        assembly.add_redirects((f"{split_qualifier(name)[0]} (short name)" for name in names), targets)

    def _add(
        self, snapshot: Snapshot, recipe: Recipe, works: pl.DataFrame | None, vocabulary: Vocabulary
    ) -> None:
        home, name, before = self.plan.home, recipe.name, about(snapshot, recipe.name)
        ratings, path = ratings_for(recipe), self.ratings.get(name)
        loses_works = before and works is None and MOST_READ in before.credit
        if loses_works or (before and before.ratings and ratings and not path):
            return
        listed = NO_WORKS if works is None else works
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
            self.errands.fail(ratings.name, SegueError(problem, "try-later"))
            del self.ratings[name]
            self._add(snapshot, recipe, works, vocabulary)

    def _is_sound(self, ratings: Path, artists: Path | None) -> bool:
        """Whether a set can be read by itself, in which case the fault lies elsewhere."""
        with self.plan.home.scratch() as scratch:
            try:
                add_domain(scratch, "trial", ratings, items=artists)
            except SegueError:
                return False
        return True
