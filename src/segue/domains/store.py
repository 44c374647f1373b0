"""The domains in a home: adding, listing, correcting and removing them, and loading them for a build."""

from dataclasses import dataclass

import polars as pl

from segue.domains.domain import About, Draft
from segue.domains.importing.adding import add_domain
from segue.domains.importing.inputs import Input
from segue.domains.importing.items import NO_ARTICLE
from segue.domains.importing.matches import count_matches, queries_of
from segue.domains.importing.report import MatchCounts, Report
from segue.domains.layout import StoredDomain, known_name, vocabulary_in
from segue.domains.review import correct_domain, review_domain
from segue.matching import Query
from segue.storage import Home, HomeLike, Snapshot
from segue.vocabulary import Vocabulary

__all__ = [
    "Input",
    "Report",
    "Summary",
    "add_domain",
    "correct_domain",
    "domain_queries",
    "list_domains",
    "load_drafts",
    "remove_domain",
    "review_domain",
]


@dataclass(frozen=True)
class Summary:
    name: str
    about: About
    matches: MatchCounts


def load_drafts(snapshot: Snapshot, vocabulary: Vocabulary) -> list[Draft]:
    """Every domain, matched to this vocabulary. The ratings stay on disk until a shard is loaded."""
    return [StoredDomain(snapshot, name).draft(vocabulary) for name in snapshot.under("domain")]


def list_domains(home: HomeLike = None) -> list[Summary]:
    def read(snapshot: Snapshot) -> list[Summary]:
        vocabulary = vocabulary_in(snapshot)
        domains = [StoredDomain(snapshot, name) for name in snapshot.under("domain")]
        return [Summary(d.name, d.about, count_matches(d.matches(vocabulary))) for d in domains]

    return Home(home).read(read)


def remove_domain(home: HomeLike, name: str) -> None:
    with Home(home).edit() as edit:
        edit.drop(f"domain/{known_name(edit, name)}")


def domain_queries(home: HomeLike, name: str) -> tuple[str, list[Query]]:
    """A domain's kind and its items, most rated first: what is needed to fetch their ids and articles."""
    domain = Home(home).read(lambda snapshot: StoredDomain(snapshot, name))
    items = domain.items.filter(pl.col("correction").ne_missing(NO_ARTICLE))
    return domain.about.kind, queries_of(items.sort("ratings", descending=True, maintain_order=True))
