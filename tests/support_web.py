"""A real server on a free loopback port, and small exports to give it."""

import re
import subprocess
import sys
import time
from contextlib import contextmanager
from subprocess import DEVNULL, PIPE

import httpx

MARKUP = "<img src=x onerror=alert(1)>"

LETTERBOXD = (
    "ratings.csv",
    "Date,Name,Year,Letterboxd URI,Rating\n"
    "2021-03-05,Pulp Fiction,1994,https://boxd.it/a,5\n"
    "2021-07-09,Trainspotting,1996,https://boxd.it/b,4.5\n"
    "2024-02-01,Spirited Away,2001,https://boxd.it/c,5\n"
    "2024-11-20,Lagaan,2001,https://boxd.it/d,5\n"
    f"2024-12-24,{MARKUP},2020,https://boxd.it/e,4\n".encode(),
)
NETFLIX = (
    "ViewingActivity.csv",
    b"Profile Name,Start Time,Duration,Attributes,Title,Supplemental Video Type,Device Type,Bookmark,"
    b"Latest Bookmark,Country\n"
    b"Sam,2024-03-10 20:05:00,01:50:00,,Blade Runner,,TV,01:50:00,01:50:00,GB (United Kingdom)\n"
    b"Robin,2024-03-11 20:05:00,01:20:00,,Toy Story,,TV,01:20:00,01:20:00,GB (United Kingdom)\n",
)


@contextmanager
def serving(home, *options):
    """Run `segue serve`, and yield its URL and its process."""
    command = [sys.executable, "-m", "segue", "--home", home.path, "serve", "--port", "0", *options]
    with subprocess.Popen(command, stdin=DEVNULL, stdout=PIPE, stderr=PIPE, text=True) as process:
        try:
            url = next(found[0] for line in process.stderr if (found := re.search(r"http://[\d.:]+", line)))
            httpx.get(f"{url}/api/v1/health", timeout=60).raise_for_status()
            yield url, process
        finally:
            process.terminate()


def imported(client, *files, **fields):
    """Upload files, and return the job once it has ended."""
    started = client.post("/log/imports", files=[("files", file) for file in files], data=fields)
    assert started.status_code == 202, started.text
    job = started.json()
    deadline = time.monotonic() + 120
    while job["state"] == "running" and time.monotonic() < deadline:
        time.sleep(0.05)
        job = client.get(f"/log/imports/{job['id']}").json()
    return job
