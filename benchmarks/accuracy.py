"""Lists across domains, by holdout.py and themes.py of ../shared/tools.

Settings are tuned on fold 0 and on probes.tsv, which is model-written.
Fold 1 and the shared probes are reported.
"""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from accuracy_home import DATA, add_home_option, add_wikipedia
from sentences import WEIGHTS, Sentences

import segue
from segue.cli.common import print_table
from segue.evaluation import load_catalogue
from segue.recommender import Recommender
from segue.strategies import strategy_named

DOMAINS = ("films", "music", "books")
BOTH: dict[str, dict[str, Any]] = {"default": {}, "adventure 0": {"adventure": 0}}
PEER = Sentences(2)  # the best weight on fold 0: see --tune
SETUPS: dict[str, dict[str, bool]] = {
    "links and texts": {},
    "links alone": {"texts": False},
    "texts alone": {"links": False},
}


def tool(name: str, *arguments: str | Path) -> list[str]:
    command = [sys.executable, DATA.parent / "tools" / name, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()


def without_domains(home: segue.Home) -> None:
    with home.edit() as edit:
        edit.drop("domain")


def holdout(
    home: segue.Home, fold: str, runs: dict[str, dict[str, Any]], *, shared: bool
) -> Iterator[list[str]]:
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        tool("holdout.py", "split", folder, "--fold", fold, *["--shared-users"] * shared)
        without_domains(home)
        for name in DOMAINS:
            segue.add_domain(home, name, folder / "train" / f"{name}.tsv", community="all" * shared)
        strategies = {str(each): each for run in runs.values() if (each := run.get("strategy"))}
        recommender = Recommender.fit(load_catalogue(home), strategies | {"bridge": strategy_named("bridge")})
        for label, run in runs.items():
            options = run | {"strategy": str(run.get("strategy", "")), "top": 200}
            for source, target in permutations(DOMAINS, 2):
                files = (folder / part / f"{source}-{target}.tsv" for part in ("profiles", "answers"))
                segue.recommend_batch(recommender, target, *files, **options)
            *directions, means = tool("holdout.py", "score", folder)
            found = (re.match(r"(\S+).*? vs_popular (\S+)", line).groups() for line in directions)
            worst, direction = min((float(ratio), pair) for pair, ratio in found)
            figures = json.loads(means)
            ratios = (f"{figures[name]:.3f}" for name in ("vs_popular", "tail_vs_popular"))
            yield [
                label + ", shared users" * shared,
                *ratios,
                f"{figures['distinct_top10']:.0f}",
                f"{worst:.3f} {direction}",
            ]


def themes(home: segue.Home, *, tuning: bool) -> list[str]:
    without_domains(home)
    segue.add_domain(home, "films", DATA / "movielens-small")
    segue.add_domain(home, "music", DATA / "lastfm-2k")
    segue.build(home, ["bridge"])  # named, so that a reused home gets the default settings
    probes = Path(__file__).with_name("probes.tsv") if tuning else DATA / "themes.tsv"
    return list(map(str, json.loads(tool("themes.py", home.path, "--probes", probes)[-1]).values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fold", choices=["0", "1"], default="1", help="0 also takes the tuning probes")
    parser.add_argument("--setups", nargs="+", choices=SETUPS, default=SETUPS)
    parser.add_argument("--tune", action="store_true", help="only try each weight of the peer, on fold 0")
    add_home_option(parser)
    options, held_out, themed = parser.parse_args(), [], []
    with TemporaryDirectory() as scratch:
        for setup in ["links and texts"] if options.tune else options.setups:
            home = segue.Home(Path(options.home or scratch, setup))
            add_wikipedia(home, **SETUPS[setup])
            if options.tune:
                runs = {f"weight {weight}": {"strategy": Sentences(weight)} for weight in WEIGHTS}
                held_out += [[setup, *row] for row in holdout(home, "0", runs, shared=False)]
                break
            runs = BOTH
            if setup == "links and texts":
                runs = BOTH | {"adventure 1": {"adventure": 1}, "peer": {"strategy": PEER}}
            held_out += [[setup, *row] for row in holdout(home, options.fold, runs, shared=False)]
            if setup != "texts alone":
                held_out += [[setup, *row] for row in holdout(home, options.fold, BOTH, shared=True)]
                themed.append([setup, *themes(home, tuning=options.fold == "0")])
    print_table(["Home", "Setting", "NDCG@10 vs popular", "Tail vs popular", "Distinct", "Worst"], held_out)
    print_table(["Home", "On theme", "Charts", "Obscure", "Repeats"], themed)


if __name__ == "__main__":
    main()
