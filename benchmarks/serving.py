"""The HTTP API under load: wrk with varied real profiles, type-ahead, an import alongside, and memory.

Needs wrk on the PATH. It shares the machine's cores with the server.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import httpx
import numpy as np
import polars as pl
import psutil
from accuracy_home import DATA, add_wikipedia

import segue
from segue.domains.store import add_domain
from segue.storage.tables import read_table
from segue.web.tokens import Tokens

DOMAINS = {"films": "film", "music": "music", "books": "book"}
WRK_SCRIPT = """
local requests, turn = {}, 0
function init(arguments)
  for body in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("POST", nil, {["Content-Type"] = "application/json"}, body)
  end
end
function request()
  turn = turn % #requests + 1
  return requests[turn]
end
function done(summary, latency)
  local e = summary.errors
  print(string.format("[%d, %f, %f, %f, %d]", summary.requests, summary.duration / 1e6,
    latency:percentile(50) / 1e3, latency:percentile(99) / 1e3,
    e.connect + e.read + e.write + e.status + e.timeout))
end
"""


class Load(NamedTuple):
    requests: int
    seconds: float
    median: float
    p99: float
    failed: int
    cpu_seconds: float  # of the server: unlike the rest, this holds on a busy machine

    def __str__(self) -> str:
        rate, cpu = self.requests / self.seconds, 1e3 * self.cpu_seconds / self.requests
        latency = f"median {self.median:.1f} ms, p99 {self.p99:.1f} ms"
        return f"{rate:,.0f} a second, {latency}, {self.failed} failed, {cpu:.2f} ms of CPU each"


def build_home(home: Path) -> None:
    if "build/catalogue" not in segue.Home(home).snapshot():
        add_wikipedia(segue.Home(home))
        for name, kind in DOMAINS.items():
            add_domain(home, name, DATA / f"likes/{name}.tsv.gz", kind=kind)
        segue.build(home)


def real_profiles(count: int) -> list[dict[str, object]]:
    """Members' whole lists of likes in one domain, each asking about another."""
    chance, profiles = random.Random(0), []
    for name in DOMAINS:
        likes = read_table(DATA / f"likes/{name}.tsv.gz", ["user", "article"])
        lists = likes.group_by("user", maintain_order=True).agg(pl.col("article"))["article"].head(count // 3)
        others = [other for other in DOMAINS if other != name]
        profiles += [{"domain": chance.choice(others), "like": like, "top": 10} for like in lists.to_list()]
    chance.shuffle(profiles)
    return profiles


@contextmanager
def running(home: Path, workers: int | None) -> Iterator[tuple[str, psutil.Process]]:
    command = [sys.executable, "-m", "segue", "--home", str(home), "serve", "--port", "0"]
    command += ["--workers", str(workers)] if workers else []
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr is not None
            url = re.findall(r"http\S+/api/v1", server.stderr.readline())[0]
            httpx.get(f"{url}/health", timeout=60)
            yield url, psutil.Process(server.pid)
        finally:
            server.terminate()


def cpu_seconds(processes: list[psutil.Process]) -> float:
    return sum(times.user + times.system for times in map(psutil.Process.cpu_times, processes))


def wrk(url: str, workers: list[psutil.Process], bodies: Path, seconds: int, connections: int) -> Load:
    script = bodies.with_name("varied.lua")
    script.write_text(WRK_SCRIPT)
    command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "-s", str(script)]
    command += [f"{url}/recommend", "--", str(bodies)]
    before = cpu_seconds(workers)
    output = subprocess.run(command, capture_output=True, text=True, check=True, timeout=seconds + 30).stdout
    return Load._make([*json.loads(output.splitlines()[-1]), cpu_seconds(workers) - before])


def type_ahead(client: httpx.Client, home: Path) -> str:
    """Every keystroke of the first 12 of 100 titles, drawn from the whole vocabulary."""
    vocabulary = segue.Vocabulary.open(home)
    titles = map(vocabulary.title, random.Random(0).sample(range(len(vocabulary)), 100))
    client.get("/search")
    times = [
        client.get("/search", params={"q": title[:length]}).raise_for_status().elapsed.total_seconds() * 1e3
        for title in titles
        for length in range(1, min(len(title), 12) + 1)
    ]
    median, p99 = np.percentile(times, [50, 99])
    return f"median {median:.1f} ms, p99 {p99:.1f} ms over {len(vocabulary):,} titles"


def listening_history(plays: int) -> bytes:
    """A Last.fm export of real artists' names."""
    artists = read_table(DATA / "likes/music.tsv.gz", ["article"])["article"].head(plays)
    when = pl.from_epoch(1_300_000_000 + 240 * pl.int_range(pl.len())).dt.strftime("%d %b %Y %H:%M")
    rows = artists.to_frame().with_columns(album=pl.lit("Album"), track=pl.lit("Track"), when=when)
    return rows.write_csv(include_header=False).encode()


def private_megabytes(server: psutil.Process) -> float:
    """Resident memory less mapped files, which the workers share."""
    processes = [server, *server.children(recursive=True)]
    return sum(p.memory_info().rss - p.memory_info().shared for p in processes) / 1e6


def measure(home: Path, scratch: Path, options: argparse.Namespace) -> Iterator[tuple[str, object]]:
    profiles = real_profiles(6000)
    plain, explained = scratch / "plain.jsonl", scratch / "explained.jsonl"
    for path in (plain, explained):
        path.write_text("".join(json.dumps(p | {"explain": path == explained}) + "\n" for p in profiles))
    with running(home, options.workers) as (url, server), httpx.Client(base_url=url, timeout=120) as client:
        workers = [server, *server.children()]

        def load(bodies: Path, seconds: int = options.seconds) -> Load:
            return wrk(url, workers, bodies, seconds, options.connections)

        load(plain, 3)  # every worker has started, and has read the model's pages
        yield "Without reasons", load(plain)
        yield "With reasons", load(explained)
        yield "Type-ahead", type_ahead(client, home)

        before, sent = private_megabytes(server), 0
        while sent < options.requests:
            sent += load(plain).requests
        yield (
            "Private memory",
            f"{before:.1f} MB, then {private_megabytes(server):.1f} MB after {sent:,} requests",
        )

        client.headers["Authorization"] = f"Bearer {Tokens(segue.Home(home)).add('benchmark')}"
        files = {"files": ("scrobbles.csv", listening_history(options.plays))}
        job = f"/log/imports/{client.post('/log/imports', files=files).raise_for_status().json()['id']}"
        during = load(plain)
        yield "During an import", f"{during} (the import was then {client.get(job).json()['state']})"
        while (state := client.get(job).json())["state"] == "running":
            time.sleep(0.5)
        assert state["state"] == "done", state
        client.delete("/log/sources/lastfm").raise_for_status()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path, help="keep the built data here, for the next run to reuse")
    parser.add_argument("--seconds", type=int, default=10, help="of each load")
    parser.add_argument("--connections", type=int, default=16)
    parser.add_argument("--workers", type=int, help="by default, as `segue serve` chooses")
    parser.add_argument("--requests", type=int, default=100_000, help="to watch memory over")
    parser.add_argument("--plays", type=int, default=500_000, help="in the import")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        home = options.home or Path(scratch) / "home"
        build_home(home)
        for name, figure in measure(home, Path(scratch), options):
            print(f"{name:18}{figure}", flush=True)


if __name__ == "__main__":
    main()
