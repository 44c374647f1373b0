"""What a domain is made of: the articles that it chooses among, how many it takes, and its ratings."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from segue.domains.importing.categories import DEPTH
from segue.matching import kind_name


@dataclass(frozen=True)
class Recipe:
    """A domain of the `size` most read articles that have one of some infoboxes, or are in a category."""

    name: str
    _: KW_ONLY
    infoboxes: Sequence[str] = ()  # such as `Infobox film`, or just `film`
    category: str = ""
    depth: int = DEPTH  # levels of its subcategories
    kind: str = ""  # by default what the name says
    size: int = 5_000
    expected: int = 10_000  # about how many articles it chooses among, to tell the time left
    large: bool = False  # whether to take the larger rating set, where there are two
    commercial: bool = False  # whether to leave out a rating set that forbids commercial use

    @property
    def item_kind(self) -> str:
        return kind_name(self.kind or self.name)


# Those with ratings come first, so that the first stage has them. Anime and manga share one infobox.
USUAL = {
    recipe.name: recipe
    for recipe in (
        Recipe("films", infoboxes=["film"], size=10_000, expected=170_000),
        Recipe("music", infoboxes=["musical artist", "classical composer"], size=15_000, expected=132_000),
        Recipe("books", infoboxes=["book", "animanga/Header"], size=8_000, expected=64_000),
        Recipe("tv", infoboxes=["television", "animanga/Header"], size=5_000, expected=68_000),
        Recipe("games", infoboxes=["video game", "game"], size=4_000, expected=33_000),
    )
}
