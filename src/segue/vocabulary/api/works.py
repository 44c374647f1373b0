"""Every article that has an infobox or is in a category, 500 a request, each with its description."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

import polars as pl

from segue.progress import Advance
from segue.vocabulary.api.queries import Work
from segue.vocabulary.api.wikipedia import Wikipedia
from segue.vocabulary.api.wikitext import stored_title
from segue.vocabulary.http import NetworkError
from segue.vocabulary.titles import clean_title

WORKS_AT_ONCE = 500
LISTINGS = "|works|"  # what their keys in the cache start with
NO_WORKS = pl.DataFrame(schema=Work.__annotations__)


def with_infobox(wikipedia: Wikipedia, name: str, advance: Advance) -> pl.DataFrame:
    """A table of `Work`. The name is as in `Template:Infobox film`, `Infobox film` or `film`."""
    name = clean_title(name).removeprefix("Template:")
    name = stored_title(name if "box" in name.lower() else f"Infobox {name}")
    template = wikipedia.cache.remember(f"{LISTINGS}{name}", partial(wikipedia.queries.template, name))
    generator = {"generator": "embeddedin", "geititle": template, "geinamespace": "0", "geilimit": "max"}
    return pl.concat([NO_WORKS, *map(_table, _replies(wikipedia, generator, advance))]).unique("title")


def in_category(wikipedia: Wikipedia, name: str, advance: Advance, *, depth: int, most: int) -> pl.DataFrame:
    """The same, down to `depth` levels of subcategories. None is opened once there are `most` articles."""
    levels, tables, found = {wikipedia.category_named(name): 0}, [NO_WORKS], 0
    for category in (queue := list(levels)):
        generator = {"generator": "categorymembers", "gcmtitle": f"Category:{category}", "gcmlimit": "max"}
        for reply in _replies(wikipedia, generator, advance) if found < most else ():
            tables.append(_table(reply))
            found += len(reply["works"])
            if levels[category] < depth:
                queue += (children := [child for child in reply["subcategories"] if child not in levels])
                levels |= dict.fromkeys(children, levels[category] + 1)
    return pl.concat(tables).unique("title")


def _table(reply: dict[str, Any]) -> pl.DataFrame:
    return pl.DataFrame(reply["works"], NO_WORKS.schema, orient="row")


def _replies(wikipedia: Wikipedia, generator: dict[str, str], advance: Advance) -> Iterator[dict[str, Any]]:
    """Each reply is cached by itself, so that a list of hundreds resumes where it stopped."""
    asked, parameters = set(), generator
    while (key := LISTINGS + json.dumps(parameters)) not in asked:
        asked.add(key)
        yield (reply := wikipedia.cache.remember(key, partial(wikipedia.queries.works, parameters)))
        advance(1)
        if not reply["continue"]:
            return
        parameters = generator | reply["continue"]
    raise NetworkError(f"{wikipedia.url} keeps sending the same part of its answer. Try again later.")
