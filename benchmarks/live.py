"""Time live data: appending a day, finding a user's history, and events over HTTP beside recommendations.

    python benchmarks/live.py                    # 1M generated ratings
    python benchmarks/live.py --millions 100
    SEGUE_STORE=postgresql://... python benchmarks/live.py    # an empty database

The ratings are those of `scale.py`. Events come from random users, each with a random id: first at a steady
rate, and then as fast as the server takes them. Recommendations are for the same users. Needs `wrk`.
"""

import argparse
import json
import random
import subprocess
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl
from processes import run
from scale import USERS_PER_RATING, generate
from serving import cpu_seconds, running

from segue import Home
from segue.domains import Catalogue
from segue.domains.live import Live
from segue.domains.store import load_drafts
from segue.storage.threads import on_threads
from segue.vocabulary.graph import stored_vocabulary
from segue.web.tokens import Tokens

ITEMS = 17_770
BATCH = 100
READERS = 16  # connections that ask for recommendations
SCRIPT = """
wrk.method = "POST"
wrk.headers["Content-Type"] = "application/json"
local ffi = require("ffi")
ffi.cdef("int clock_gettime(int, long*);")
local clock, users, items, batch, due = ffi.new("long[2]")
local function now()
  ffi.C.clock_gettime(0, clock)
  return tonumber(clock[0]) * 1e3 + tonumber(clock[1]) / 1e6
end
function init(args)
  wrk.headers["Authorization"] = "Bearer " .. args[1]
  users, items, batch = tonumber(args[2]), tonumber(args[3]), tonumber(args[4])
  math.randomseed(now())
  if args[5] ~= "0" then
    delay = function()
      due = (due or now()) + 1e3 * batch / tonumber(args[5])
      return math.max(due - now(), 0)
    end
  end
end
function request()
  if batch == 0 then
    local body = '{"domain":"works","user":"works:%d","fallback":true,"explain":false}'
    return wrk.format(nil, nil, nil, body:format(math.random(users) - 1))
  end
  local events, event = {}, '{"domain":"works","user":"%d","item":"%d","id":"%08x%08x"}'
  for n = 1, batch do
    local user, item = math.random(users) - 1, math.random(items) - 1
    events[n] = event:format(user, item, math.random(2^30), math.random(2^30))
  end
  return wrk.format(nil, nil, nil, '{"events":[' .. table.concat(events, ",") .. ']}')
end
function done(summary)
  print(string.format("[%f, %d]", summary.requests / summary.duration * 1e6, summary.errors.status))
end
"""


def write_day(folder: Path, ratings: int) -> None:
    """One rating in a hundred again, of other items and later, with a twentieth of them by new users."""
    day = pl.scan_parquet(folder / "ratings").head(ratings // 100).with_row_index()
    day.select(
        user=pl.col("user") + (pl.col("index") % 20 == 0) * ratings,
        item=(pl.col("item") + 1) % ITEMS,
        rating="rating",
        timestamp=1_136_000_000 + pl.col("index") % 86_400,
    ).sink_parquet(folder / "day.parquet")


def history_times(home: Home, users: int) -> str:
    """Each user is asked for once. The ratings are kept as a build keeps them, but no model is fitted."""
    with home.edit() as edit:
        vocabulary, started = stored_vocabulary(edit), time.perf_counter()
        assert vocabulary is not None
        drafts = load_drafts(edit, vocabulary, mapper=on_threads, keep="benchmark")
        joining = time.perf_counter() - started
        live = Live.open(Catalogue.of(vocabulary, drafts), home, edit, "benchmark")
        edit.drop("benchmark")
    times = []
    for user in map(str, random.Random(0).sample(range(users), 2000)):
        started = time.perf_counter()
        live.history("works", user)
        times.append(1e3 * (time.perf_counter() - started))
    median, p99 = np.percentile(times, [50, 99])
    return f"median {median:.3f} ms, p99 {p99:.3f} ms (a build takes {joining:.1f} s to join the day)"


def measure_http(home: Home, script: Path, users: int, options: argparse.Namespace) -> None:
    token = Tokens(home).add("benchmark", service=True)
    script.write_text(SCRIPT)
    with running(home.path, options.workers) as (url, server):

        def start(batch: int = 0, pace: int = 0, seconds: int = options.seconds) -> subprocess.Popen[str]:
            """Send events in batches or, with a batch of 0, ask for recommendations."""
            route, connections = ("events", options.writers) if batch else ("recommend", READERS)
            command = ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "-s", str(script), f"{url}/{route}"]
            settings = map(str, (token, users, ITEMS, batch, pace))
            return subprocess.Popen([*command, "--", *settings], stdout=subprocess.PIPE, text=True)

        def rate(load: subprocess.Popen[str]) -> float:
            output, _ = load.communicate()
            per_second, refused = json.loads(output.splitlines()[-1])
            assert not refused, f"{refused} requests were refused"
            return float(per_second)

        rate(start(seconds=3))  # every worker has started
        workers = [server, *server.children()]

        def alone(title: str, batch: int = 0) -> float:
            before = cpu_seconds(workers)
            each_second = rate(start(batch)) * max(batch, 1)
            cost = 1e6 * (cpu_seconds(workers) - before) / (each_second * options.seconds)
            print(f"{title:<23}{each_second:,.0f} a second, {cost:.0f} CPU µs each", flush=True)
            return each_second

        usual = alone("Recommendations alone")
        for title, pace in (("Together, steady", options.rate), ("Together, flat out", 0)):
            batches, beside = map(rate, [start(BATCH, pace), start()])
            recommendations = f"{beside:,.0f} recommendations ({beside / usual:.0%})"
            print(f"{title:<23}{batches * BATCH:,.0f} events and {recommendations}", flush=True)
        alone("Recommendations after")
        alone("Events alone", BATCH)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--millions", type=float, default=1, help="of ratings")
    parser.add_argument("--seconds", type=int, default=10, help="of each load; 0 for no build and no server")
    parser.add_argument("--writers", type=int, default=16, help="connections that send events")
    parser.add_argument("--rate", type=int, default=20_000, help="events a second, while they are steady")
    parser.add_argument("--workers", type=int, help="by default, as `segue serve` chooses")
    options = parser.parse_args()
    ratings = int(options.millions * 1e6)
    users = int(ratings * USERS_PER_RATING)
    with tempfile.TemporaryDirectory() as scratch:
        folder, home = Path(scratch), Home(Path(scratch, "home"))
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            pool.submit(generate, folder, ratings, ITEMS, csv=False).result()
        write_day(folder, ratings)
        run(home.path, "vocab", "import", folder / "links.parquet")
        whole = run(
            home.path, "domain", "add", "works", folder / "ratings", "--items", folder / "items.parquet"
        )
        day = run(home.path, "domain", "add", "works", folder / "day.parquet", "--append")
        print(f"Import                 {whole.seconds:.1f} s ({whole.cpu_seconds:.1f} CPU s)")
        share = day.seconds / whole.seconds
        print(
            f"Appending 1%           {day.seconds:.1f} s ({day.cpu_seconds:.1f} CPU s), {share:.0%} of that"
        )
        print(f"A user's history       {history_times(home, users)}", flush=True)
        if options.seconds:
            run(home.path, "build")
            measure_http(home, folder / "load.lua", users, options)


if __name__ == "__main__":
    main()
