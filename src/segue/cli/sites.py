"""`--for SITE`: wishes or results, as a file that Letterboxd or Goodreads imports."""

from collections.abc import Callable, Sequence
from io import BytesIO
from pathlib import Path
from typing import IO, TYPE_CHECKING, Annotated

from segue.cli.common import note, option, printable
from segue.errors import SegueError
from segue.log import lists
from segue.storage.atomic import atomic_write

if TYPE_CHECKING:
    from segue.recommender import Recommender, Result

Site = Annotated[str | None, option("SITE", "Write a CSV for letterboxd or goodreads.", "--for")]


def write_for(site: str, write: Callable[[IO[bytes]], int], output: Path | None) -> None:
    """`write` returns how many entries it wrote. A list with none replaces nothing."""
    table = BytesIO()
    if not (count := write(table)):
        kind, _ = lists.LAYOUTS[site.lower()]
        raise SegueError(f"{site} takes {kind}s, and this list has none.")
    if output:
        with atomic_write(output) as draft:
            draft.write_bytes(table.getvalue())
    else:
        print(printable(table.getvalue().decode()), end="")
    note(f"Written for {site}: {count:,}.")


def write_results(
    recommender: "Recommender", results: Sequence["Result"], site: str, output: Path | None
) -> None:
    entries = []
    for result in results:
        domain = recommender.domain(result.domain)
        item = domain.item_with_id(result.item)  # one that is new since the build has only its title
        entry = lists.entry_named(result.title, domain) if item is None else lists.entry_for(domain, item)
        entries.append(entry)
    write_for(site, lambda file: lists.write_list(file, site, entries), output)
