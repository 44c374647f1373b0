"""What a run of setup will make and download. Planning uses no network, so its terms can be shown first."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from segue import starter
from segue.domains import About
from segue.domains.layout import StoredDomain
from segue.domains.store import checked_name
from segue.encoding.store import DEFAULT_MODEL
from segue.errors import Note, SegueError, UnknownNameError
from segue.setup.articles import ITEMS
from segue.setup.recipes import USUAL, Recipe
from segue.setup.sources import CLICKSTREAM, ENCODER, RATING_SETS, WIKIPEDIA, Download, ratings_for
from segue.storage import Edit, Home, HomeLike, Snapshot
from segue.vocabulary.graph import stored_vocabulary

log = logging.getLogger(__name__)

MOST_READ = "The most read articles, by Wikipedia's contributors"
_RECORD = "setup"
_MOVIELENS_SIZES = {"small": False, "32m": True}
_LARGE_MOVIELENS = 10_000_000  # ratings


@dataclass(frozen=True)
class SetupPlan:
    home: Home
    recipes: Sequence[Recipe]
    most_rated: int  # of each rating set's items, how many are looked up by their ids
    refresh: bool
    clickstream: bool  # whether to look for one
    encoder: str | None  # the model to add

    @property
    def downloads(self) -> list[Download]:
        """Whose work will be used, and on what terms."""
        downloads = [WIKIPEDIA, *([CLICKSTREAM] if self.clickstream else [])]
        if self.encoder == DEFAULT_MODEL:
            downloads.append(ENCODER)
        return [*downloads, *filter(None, map(ratings_for, self.recipes))]

    def record(self, edit: Edit) -> None:
        """Keep the recipes of the domains that have been made, so that a later run makes the same."""
        recipes = _recorded(edit) | {r.name: r for r in self.recipes if f"domain/{r.name}" in edit}
        with edit.write(_RECORD) as part:
            part.meta["recipes"] = list(map(asdict, recipes.values()))


def plan_setup(
    home: HomeLike = None,
    *,
    domains: Sequence[str | Recipe] = (),
    movielens: str | None = None,
    limit: int | None = None,
    large: bool | None = None,
    commercial: bool | None = None,
    refresh: bool = False,
    encoder: str | None = DEFAULT_MODEL,
) -> SetupPlan:
    """Plan the usual five domains, or those named or described. A choice left as None stays as last time.

    `limit` is each domain's number of most read articles. `large` chooses the larger rating sets, and
    `movielens` that of films alone. `commercial` leaves out the sets that forbid such use. `refresh`
    looks for what has changed, by default in all that setup has made. An `encoder` is added if there is none.
    """
    home = Home(home)
    if movielens is not None and movielens.lower() not in _MOVIELENS_SIZES:
        raise UnknownNameError.among("MovieLens set", movielens, _MOVIELENS_SIZES)
    if limit is not None and limit < 1:
        raise SegueError("The limit must be 1 or more.")

    def read(snapshot: Snapshot) -> SetupPlan:
        recorded, recipes = _recorded(snapshot), []
        was_commercial = any(recipe.commercial for recipe in recorded.values())
        for recipe in _chosen(snapshot, recorded, domains, refresh=refresh):
            is_large = _MOVIELENS_SIZES[movielens.lower()] if movielens and recipe.name == "films" else large
            recipe = replace(
                recipe,
                size=limit or recipe.size,
                large=recipe.large if is_large is None else is_large,
                commercial=(was_commercial or recipe.commercial) if commercial is None else commercial,
            )
            recipes.append(recipe)
        vocabulary = stored_vocabulary(snapshot)
        needs_views = refresh or vocabulary is None or vocabulary.views is None
        model = None if "encoder" in snapshot else encoder
        return SetupPlan(home, recipes, limit or ITEMS, refresh, needs_views, model)

    return home.read(read)


def about(snapshot: Snapshot, domain: str) -> About | None:
    return StoredDomain(snapshot, domain).about if f"domain/{domain}" in snapshot else None


def has_most_read(snapshot: Snapshot, domain: str) -> bool:
    described = about(snapshot, domain)
    return described is not None and MOST_READ in described.credit


def _recorded(snapshot: Snapshot) -> dict[str, Recipe]:
    stored: list[dict[str, Any]] = snapshot.open(_RECORD).meta["recipes"] if _RECORD in snapshot else []
    return {fields["name"]: Recipe(**fields) for fields in stored}


def _chosen(
    snapshot: Snapshot, recorded: dict[str, Recipe], domains: Sequence[str | Recipe], *, refresh: bool
) -> list[Recipe]:
    offered = USUAL | recorded
    if not refresh:  # a limit may have been for a trial
        offered |= {name: replace(offered[name], size=usual.size) for name, usual in USUAL.items()}
    if "films" not in recorded and (films := about(snapshot, "films")) and films.ratings > _LARGE_MOVIELENS:
        offered["films"] = replace(offered["films"], large=True)
    if domains:
        recipes = list({recipe.name: recipe for recipe in (_recipe(d, offered) for d in domains)}.values())
    else:
        made = [r for name, r in offered.items() if name in recorded and f"domain/{name}" in snapshot]
        recipes = made if refresh and made else [offered[name] for name in USUAL]
    own = [recipe.name for recipe in recipes if is_users_own(snapshot, recipe.name)]
    for name in own:
        problem = f"You already have a domain of your own named {name!r}."
        if domains or len(own) == len(recipes):
            raise SegueError(problem, "own-domain", domain=name)
        log.warning(Note(f"{problem} It stays as it is."))
    return [recipe for recipe in recipes if recipe.name not in own]


def _recipe(domain: str | Recipe, offered: dict[str, Recipe]) -> Recipe:
    if isinstance(domain, str):
        if domain.strip().lower() not in offered:
            raise UnknownNameError.among("domain to set up", domain, offered)
        return offered[domain.strip().lower()]
    if not (domain.infoboxes or domain.category):
        raise SegueError(f"The recipe for {domain.name!r} needs an infobox or a category.")
    return replace(domain, name=checked_name(domain.name))


def is_users_own(snapshot: Snapshot, domain: str) -> bool:
    """Setup's domains are known by their credit. Version 0.1 gave them that of their rating set alone."""
    described = about(snapshot, domain)
    if described is None or MOST_READ in described.credit or starter.CREDIT in described.credit:
        return False
    return all(described.credit != ratings.credit for ratings in RATING_SETS.get(domain, ()))
