"""Telling from its cells that a column looks like an opinion, so that it is never passed over."""

import re

import polars as pl

_MOST_LEVELS = 21  # 0 to 10, in halves
_HIGHEST = 100
_NUMBER = r"^([+-]?\d+(?:[.,]\d+)?)(?: ?(?:/ ?\d+|out of \d+|stars?|%))?$"
_WORDS = (
    r"^(?:(?:dis|un)?liked?|loved?|hated?|thumbs?[ _-]?(?:up|down)|(?:up|down)vote|good|bad|[★☆⭐½👍👎]+)$"
)
_NUMBERING = re.compile(r"(?i:(?:^|[\W_])(?:id|index|position|rank|row|no|#|unnamed: \d+))\.?$|[a-z]I[Dd]$")


def looks_like_opinion(heading: str, cells: pl.Series) -> bool:
    """Whether some distinct cells are a few small numbers, stars, or words such as `dislike`."""
    if _NUMBERING.search(heading) or len(cells) > _MOST_LEVELS:
        return False
    cells = cells.str.to_lowercase()
    numbers = cells.str.extract(_NUMBER).str.replace(",", ".").cast(pl.Float64, strict=False).drop_nulls()
    is_scale = len(numbers) > max(1, len(cells) / 2) and (numbers.abs() <= _HIGHEST).all()
    return is_scale or cells.str.contains(_WORDS).any()
