"""Which column of a table holds the opinion, and on what scale."""

import re
from dataclasses import dataclass
from math import inf

import polars as pl

from segue.domains.ratings import NO_VERDICT, USUAL_TOPS, Scale, Span, weigh
from segue.storage import Floats, Ints
from segue.storage.tables import ROW, Column, Table, TableError
from segue.text import heading_key, shown

# Headings, as `heading_key` spells them. Of several in one table, the earliest here is taken.
_OUT_OF = r"(?:outof|0|1|0to|1to)?(?P<top>5|10|20|100)"
_RATINGS = [
    re.compile(rf"{heading}(?:{_OUT_OF})?")
    for heading in (
        "(?:my|your|user|personal)(?:rating|score|stars|grade)",
        "(?:book|movie|film|star)?rating",
        "stars",
        "score",
        "(?:grade|bewertung|puntuación|valoración|voto|ocena|оценка|liked?|feedbacktype)",
    )
]
_COUNTS = ("weight", "plays", "playcount", "count", "listens", "scrobbles", "clicks", "views", "hours")
_MEASURES = (*_COUNTS, "value", "label")
_IF_THEY_LOOK_IT = re.compile(  # `Note` is a rating in French and German, and a remark in English
    rf"(?:not[ae]|mark|vote|opinion|feedback|reaction|thumbs|(?:event|action|interaction)(?:type)?)(?:{_OUT_OF})?"
)
_CALENDAR = ("year", "month", "day", "weekday", "hour", "minute", "second")
_QUANTITIES = ("quantity", "qty", "units")  # buying one is no weaker a like, so they count only if chosen
_NO_OPINIONS = (*_CALENDAR, *_QUANTITIES, "price", "unitprice", "amount", "total", "discount", "size")

_LIKES = "like liked love loved star starred favourite favorite thumbsup thumbup up upvote good yes true 👍"
_DISLIKES = "dislike disliked hate hated thumbsdown thumbdown down downvote bad notinterested no false 👎"
_USES = "read view viewed watch watched play played listen click clicked cart addtocart buy purchase share"
_WORDS = {
    **dict.fromkeys(_LIKES.split(), 1.0),
    **dict.fromkeys(_DISLIKES.split(), -1.0),
    **dict.fromkeys(_USES.split(), NO_VERDICT),
}

_MOST_LEVELS = 21  # 0 to 10, in halves
_HIGHEST = 100
_NUMBER = r"^([+-]?\d+(?:[.,]\d+)?)(?: ?(?:/ ?\d+|out of \d+|stars?|%))?$"
_VERDICT = (
    r"^(?:(?:dis|un)?liked?|loved?|hated?|thumbs?[ _-]?(?:up|down)|(?:up|down)vote|good|bad|[★☆⭐½👍👎]+)$"
)
_NUMBERING = re.compile(r"(?i:(?:^|[\W_])(?:id|index|position|rank|row|no|#|unnamed: \d+))\.?$|[a-z]I[Dd]$")

_LOW_MEAN = 0.3  # as a share of the highest: stars lie above it, and counts below
_MANY = 100  # among this many ratings, someone has given the top one


def rating_column(table: Table, chosen: str | None = None) -> Column:
    """The column `rating`, among those that a table does not use. Its `heading` is empty if it has none.

    `chosen` names it, or is empty to say that there is none. Otherwise a column that looks like an
    opinion is never passed over for a weaker one, or for none.
    """
    headings = {heading_key(heading): heading for heading in table.unused}
    if chosen is None:
        chosen = next((headings[key] for sign in _RATINGS for key in headings if sign.fullmatch(key)), None)
    if chosen is None:
        opinions = opinions_in(table)
        opinions = {name: cells for name, cells in opinions.items() if heading_key(name) not in _NO_OPINIONS}
        likely = [name for name in opinions if _IF_THEY_LOOK_IT.fullmatch(heading_key(name))]
        chosen = next(iter([*likely, *(headings[key] for key in _MEASURES if key in headings)]), "")
        others = [name for name in opinions if name != chosen and heading_key(name) not in _MEASURES]
        if others and not likely:
            examples = ", ".join(opinions[others[0]][:5])
            problem = f"The column {shown(others[0])} of {table.name} looks like an opinion: {examples}."
            raise TableError(problem, "unused-opinion", column=others[0])
    return Column(
        "rating", type="text" if _is_worded(table, chosen) else "number", required=False, heading=chosen
    )


def opinions_in(table: Table) -> dict[str, list[str]]:
    """The unused columns that look like an opinion, with their distinct values."""
    return {name: cells.to_list() for name, cells in table.samples().items() if _is_opinion(name, cells)}


def _is_opinion(heading: str, cells: pl.Series) -> bool:
    """Whether some distinct cells are a few small numbers, stars, or words such as `dislike`."""
    if _NUMBERING.search(heading) or len(cells) > _MOST_LEVELS:
        return False
    cells = cells.str.to_lowercase()
    numbers = cells.str.extract(_NUMBER).str.replace(",", ".").cast(pl.Float64, strict=False).drop_nulls()
    is_scale = len(numbers) > max(1, len(cells) / 2) and (numbers.abs() <= _HIGHEST).all()
    return is_scale or cells.str.contains(_VERDICT).any()


def _is_worded(table: Table, heading: str) -> bool:
    key = heading_key(heading)
    if key == "feedbacktype":
        return True
    if not key or key in _MEASURES or any(sign.fullmatch(key) for sign in _RATINGS):
        return False
    samples = (cells for name, cells in opinions_in(table).items() if heading_key(name) == key)
    return any(heading_key(cell) in _WORDS for cell in next(samples, ()))


def rating_values(table: Table, batch: pl.DataFrame) -> pl.Series:
    """A batch's ratings as numbers. A word such as `dislike` is -1."""
    cells = batch["rating"]
    if cells.dtype != pl.String:
        return cells
    meanings = {cell: _WORDS.get(heading_key(cell)) for cell in cells.drop_nulls().unique()}
    words = cells.replace_strict(meanings, default=None, return_dtype=pl.Float64)
    values = words.fill_null(cells.cast(pl.Float64, strict=False).fill_nan(None))
    unread = batch.filter(values.is_null() & cells.is_not_null())
    for row, cell in unread.select(ROW, "rating").head(1).rows():
        problem = f"{shown(cell)} could be a like or a dislike. Write one of those, or delete the row."
        raise TableError.at(table.name, row, problem, "unknown-opinion")
    return values


def names_counts(heading: str) -> bool:
    return heading_key(heading) in (*_COUNTS, *_QUANTITIES)


def _stated_top(heading: str) -> int:
    """The 10 of `rating/10`, or else 0."""
    found = (sign.fullmatch(heading_key(heading)) for sign in (*_RATINGS, _IF_THEY_LOOK_IT))
    return next((int(match["top"] or 0) for match in found if match), 0)


@dataclass(frozen=True)
class RatingStats:
    """What the scale is told from. Those of two batches add up to those of both."""

    count: int = 0
    zeros: int = 0
    total: float = 0.0
    low: float = inf  # leaving zeros aside, which often mean "not rated"
    high: float = -inf
    signs: bool = True  # whether every value is -1, 0, `NO_VERDICT` or 1

    @classmethod
    def of(cls, values: pl.Series) -> "RatingStats":
        given = values.drop_nulls().to_numpy()
        rated = given[given != 0]
        signs = bool(((abs(rated) == 1) | (rated == NO_VERDICT)).all())
        low, high = float(rated.min(initial=inf)), float(given.max(initial=-inf))
        return cls(len(given), len(given) - len(rated), float(rated.sum()), low, high, signs)

    def __add__(self, other: "RatingStats") -> "RatingStats":
        return RatingStats(
            self.count + other.count,
            self.zeros + other.zeros,
            self.total + other.total,
            min(self.low, other.low),
            max(self.high, other.high),
            self.signs and other.signs,
        )

    def scale(self, heading: str) -> Scale:
        """Stars crowd the top of a short scale, and counts crowd the bottom of a long one."""
        if self.count and self.low > 0 and names_counts(heading):
            return "counts"
        if self.count > self.zeros and self.high <= _stated_top(heading):
            return "stars"
        if self.signs or (self.low == self.high and not self.zeros):
            return "likes"
        mean = self.total / (self.count - self.zeros)
        bottom_heavy = self.high > min(USUAL_TOPS) and mean < _LOW_MEAN * self.high
        return "counts" if self.low > 0 and (self.high > _HIGHEST or bottom_heavy) else "stars"

    def zero_is_unrated(self, scale: Scale) -> bool:
        """Goodreads and many a sheet write 0 for no stars. Beside negative ratings it is a rating."""
        return scale == "stars" and 0 < self.zeros < self.count and self.low > 0

    def span(self, scale: Scale, heading: str) -> Span:
        """The ends of the scale. A short list may have no top rating, so it is given a usual top."""
        if self.count == self.zeros:
            return (0.0, 1.0)
        if scale != "stars":
            return (self.low, self.high)
        guess = self.count < _MANY and self.low > 0 and self.high > 1
        tops = [_stated_top(heading), *(USUAL_TOPS if guess else ())]
        return (self.low, next((top for top in tops if top and top >= self.high), self.high))


def rating_weights(values: pl.Series, offsets: Ints, heading: str) -> Floats:
    """The weights of some people's ratings, laid end to end. A blank among stars was only seen: 0."""
    stats = RatingStats.of(values)
    scale = stats.scale(heading)
    weights = weigh(values.fill_null(1).to_numpy(), offsets, scale, stats.span(scale, heading))
    unrated = (values.replace(0, None) if stats.zero_is_unrated(scale) else values).is_null()
    weights[unrated.to_numpy() & (scale == "stars")] = 0
    return weights
