"""Downloading the tables of one dump, from Wikimedia or a mirror."""

import logging
import os
import re
from pathlib import Path

from segue.errors import Note, SegueError
from segue.vocabulary.dump.files import FILE_NAME, REQUIRED
from segue.vocabulary.http import Client, NetworkError

log = logging.getLogger(__name__)

_LINK_TARGETS_SINCE = "20240701"  # from then on, links mean nothing without the table linktarget


def download_dump(
    client: Client, folder: str | os.PathLike[str], *, wiki: str = "enwiki", date: str = "latest"
) -> list[Path]:
    """Fetch the tables that `import_dump` reads, each checked against its published SHA-1.

    `wiki` is a name such as `dewiki`, or just `de`.
    """
    wiki = wiki.strip().lower().replace("-", "_").removesuffix("wiki") + "wiki"
    date = date.strip().lower().replace("-", "")
    if not re.fullmatch(r"[a-z0-9_]+wiki", wiki):
        raise SegueError(f"{wiki!r} is not the name of a wiki. Give one such as enwiki, simplewiki or de.")
    if not re.fullmatch(r"latest|\d{8}", date):
        raise SegueError(f"{date!r} is not a dump's date. Give `latest`, or one such as 20260901.")
    base = f"{client.addresses['dumps']}/{wiki}"
    listing = f"{base}/{date}/{wiki}-{date}-sha1sums.txt"
    # The sums name dated files even under `latest`, which pins every table to one run.
    listed = re.findall(
        rf"^([0-9a-f]{{40}})\s+\*?({wiki}-(\d{{8}})-[\w.]+)\s*$", client.text(listing), re.MULTILINE
    )
    tables = {found["table"] for _, name, _ in listed if (found := FILE_NAME.fullmatch(name))}
    is_recent = any(day >= _LINK_TARGETS_SINCE for _, _, day in listed)
    needed = (*REQUIRED, "linktarget") if is_recent else REQUIRED
    if missing := [table for table in needed if table not in tables]:
        problem = f"{listing} does not list {', '.join(missing)}, so that dump is unfinished."
        raise NetworkError(problem, "unfinished-dump")
    if "categorylinks" not in tables:
        log.warning(Note("That dump has no categories, so it may be unfinished.", "unfinished-dump"))
    paths = []
    for sha1, name, day in listed:
        if FILE_NAME.fullmatch(name):
            log.info("Fetching %s", name)
            paths.append(Path(folder).expanduser() / name)
            client.download(f"{base}/{day}/{name}", paths[-1], checksum=sha1)
    return paths
