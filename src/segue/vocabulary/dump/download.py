"""Downloading the tables of one dump, from Wikimedia or a mirror."""

import logging
import os
import re
from pathlib import Path

from segue.errors import SegueError
from segue.vocabulary.dump.files import FILE_NAME, REQUIRED, TABLES
from segue.vocabulary.http import Client, NetworkError, address

log = logging.getLogger(__name__)

DUMPS_URL = "https://dumps.wikimedia.org"


def download_dump(
    client: Client,
    folder: str | os.PathLike[str],
    *,
    wiki: str = "enwiki",
    date: str = "latest",
    url: str | None = None,
) -> list[Path]:
    """Fetch the tables that `import_dump` reads, each checked against its published SHA-1.

    `wiki` is a name such as `dewiki`, or just `de`. `url` defaults to `SEGUE_DUMPS_URL`, then to Wikimedia's.
    """
    wiki = wiki.strip().lower().replace("-", "_").removesuffix("wiki") + "wiki"
    date = date.strip().lower().replace("-", "")
    if not re.fullmatch(r"[a-z0-9_]+wiki", wiki):
        raise SegueError(f"{wiki!r} is not the name of a wiki. Give one such as enwiki, simplewiki or de.")
    if not re.fullmatch(r"latest|\d{8}", date):
        raise SegueError(f"{date!r} is not a dump's date. Give `latest`, or one such as 20260901.")
    base = f"{address(url, 'SEGUE_DUMPS_URL', DUMPS_URL).rstrip('/')}/{wiki}"
    listing = f"{base}/{date}/{wiki}-{date}-sha1sums.txt"
    # The sums name dated files even under `latest`, which pins every table to one run.
    listed = re.findall(
        rf"^([0-9a-f]{{40}})\s+\*?({wiki}-(\d{{8}})-[\w.]+)\s*$", client.text(listing), re.MULTILINE
    )
    files = {
        found["table"]: (name, day, sha1)
        for sha1, name, day in listed
        if (found := FILE_NAME.fullmatch(name))
    }
    if missing := [table for table in REQUIRED if table not in files]:
        raise NetworkError(
            f"{listing} does not list {', '.join(missing)}, so that dump is unfinished.",
            "Choose an earlier --date.",
        )
    paths = []
    for name, day, sha1 in (files[table] for table in TABLES if table in files):
        log.info("Fetching %s", name)
        paths.append(Path(folder).expanduser() / name)
        client.download(f"{base}/{day}/{name}", paths[-1], checksum=sha1)
    return paths
