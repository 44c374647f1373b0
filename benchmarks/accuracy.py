"""Accuracy across domains, by ../shared/tools/holdout.py, through `segue recommend --batch`.

Settings are tuned on fold 0, and fold 1 is reported.
"""

import argparse
import json
import shutil
import subprocess
import sys
from itertools import permutations
from pathlib import Path
from tempfile import TemporaryDirectory

from segue.cli.common import print_table

SHARED = Path(__file__).parents[2] / "shared"
DOMAINS = ("films", "music", "books")
RUNS = {  # by whether users are shared
    False: ["--adventure 0", "", "--adventure 1", "--strategy markov"],
    True: ["--adventure 0", ""],
}


def python(*arguments: str | Path) -> str:
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True).stdout


def measure(folder: Path, options: str) -> list[str]:
    for source, target in permutations(DOMAINS, 2):
        profiles, answers = (folder / part / f"{source}-{target}.tsv" for part in ("profiles", "answers"))
        command = ("recommend", target, "--batch", profiles, "--top", "200", "--output", answers)
        python("-m", "segue", "--home", folder / "home", *command, *options.split())
    *directions, means = python(SHARED / "tools" / "holdout.py", "score", folder).splitlines()
    worst, direction = min((float(line.split()[4]), line.split()[0]) for line in directions)
    figures = json.loads(means)
    ratios = (f"{figures[name]:.3f}" for name in ("vs_popular", "tail_vs_popular"))
    return [*ratios, f"{figures['distinct_top10']:.0f}", f"{worst:.3f} {direction}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fold", choices=["0", "1"], default="1")
    fold, rows = parser.parse_args().fold, []
    with TemporaryDirectory() as scratch:
        wikipedia, vocabulary = SHARED / "data" / "wikipedia", Path(scratch, "vocabulary")
        tables = (wikipedia / "links.parquet", "--categories", wikipedia / "categories.tsv")
        python("-m", "segue", "--home", vocabulary, "vocab", "import", *tables)
        for shared, runs in RUNS.items():
            folder = Path(scratch, str(shared))
            python(
                SHARED / "tools" / "holdout.py", "split", folder, "--fold", fold, *["--shared-users"] * shared
            )
            segue = ("-m", "segue", "--home", shutil.copytree(vocabulary, folder / "home"))
            for name in DOMAINS:
                python(
                    *segue,
                    "domain",
                    "add",
                    name,
                    folder / "train" / f"{name}.tsv",
                    *["--community", "all"] * shared,
                )
            python(*segue, "build", "--strategy", "markov")
            rows += [[run or "default", "yes" if shared else "no", *measure(folder, run)] for run in runs]
    print_table(
        ["Setting", "Shared users", "NDCG@10 vs popular", "Tail vs popular", "Distinct", "Worst"], rows
    )


if __name__ == "__main__":
    main()
