"""The log's speed targets, each as a whole `segue` process on generated exports.

    python benchmarks/log.py               # 1M plays and a 1 GB mailbox
    python benchmarks/log.py --size 0.1    # a tenth of each

Artists are the real names of the Last.fm data, played with a long tail. Mail is Wikipedia's prose on
musicians, which holds far more names than real mail does. The catalogue is the whole link table with the
music and film likes, unless `--home` names a built home to copy.
"""

import argparse
import base64
import csv
import json
import lzma
import re
import shutil
import tempfile
import textwrap
from collections.abc import Iterator
from datetime import UTC, datetime
from email.utils import format_datetime
from itertools import cycle, islice
from pathlib import Path
from random import Random

from processes import Cost, run

DATA = Path(__file__).parents[2] / "shared" / "data"
MENTIONS = Path(__file__).parents[1] / "tests" / "matching" / "mentions" / "test.txt"
LABEL = re.compile(r"\[\[(?P<article>[^\]|]+)(?:\|(?P<words>[^\]]+))?\]\]")
START, YEARS = 1_420_070_400, 10 * 365 * 86_400
PLAYS_A_FILE = 16_000
Play = tuple[datetime, str, str]


def plays(count: int) -> Iterator[Play]:
    random = Random(0)
    with (DATA / "lastfm-2k" / "artists.dat").open(encoding="utf-8") as file:
        artists = [line.split("\t")[1] for line in file][1:]
    for number in range(count):
        when = datetime.fromtimestamp(START + number * YEARS // count, UTC)
        yield when, artists[int(len(artists) ** random.random()) - 1], f"Track {int(60 ** random.random())}"


def write_lastfm(path: Path, count: int) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file, quoting=csv.QUOTE_ALL)
        table.writerow(
            ["uts", "utc_time", "artist", "artist_mbid", "album", "album_mbid", "track", "track_mbid"]
        )
        for when, artist, track in plays(count):
            table.writerow(
                [int(when.timestamp()), f"{when:%d %b %Y, %H:%M}", artist, "", "Album", "", track, ""]
            )
    return path


def write_spotify(folder: Path, count: int) -> Path:
    """In files of the size that Spotify sends."""
    sample = DATA / "exports" / "spotify" / "Streaming_History_Audio_2023-2025_0.json"
    model, remaining = json.loads(sample.read_bytes())[0], plays(count)
    folder.mkdir()
    for start in range(0, count, PLAYS_A_FILE):
        records = [
            model
            | {"ts": f"{when:%Y-%m-%dT%H:%M:%SZ}"}
            | {"master_metadata_album_artist_name": artist, "master_metadata_track_name": track}
            for when, artist, track in islice(remaining, PLAYS_A_FILE)
        ]
        text = json.dumps(records, ensure_ascii=False, separators=(",\n", ": "))
        (folder / f"Streaming_History_Audio_{start}.json").write_text(text, "utf-8")
    return folder


def write_mailbox(path: Path, size: int) -> Path:
    """Two thirds of the messages count, and one in twenty has an attachment."""
    random = Random(0)
    with lzma.open(DATA / "wikipedia" / "wikitext.jsonl.xz", "rt") as file:
        text = "\n".join(json.loads(line)["text"] for line in file)
    text = re.sub(r"<ref.*?(?:</ref>|/>)|\{\{.*?\}\}|\[\[[^\]|]*\||[\[\]]|''+", "", text)
    paragraphs = [textwrap.fill(line) for line in text.splitlines() if len(line) > 400 and line[0].isupper()]
    attachment = base64.encodebytes(random.randbytes(75_000)).decode()
    with path.open("w", encoding="utf-8") as file:
        number = 0
        while file.tell() < size:
            number += 1
            when, other = datetime.fromtimestamp(START + 600 * number, UTC), random.randrange(2000)
            people = ["Sam Example <sam@example.com>", f"Friend {other} <friend{other}@example.com>"]
            sender, recipient = people if number % 3 == 0 else reversed(people)
            extra = ("X-Gmail-Labels: Sent", "List-Id: <news.example.com>", "X-Gmail-Labels: Inbox")[
                number % 3
            ]
            written, quoted = random.sample(paragraphs, 2)
            attached = f"--b\nContent-Type: image/jpeg\n\n{attachment}" * (number % 20 == 0)
            file.write(
                f"From {number}@xxx {when:%a %b %d %H:%M:%S +0000 %Y}\n{extra}\n"
                f"Message-ID: <{number}@example.com>\nDate: {format_datetime(when)}\nFrom: {sender}\n"
                f"To: {recipient}\nSubject: {written[:40]}\nContent-Type: multipart/mixed; boundary=b\n\n"
                f"--b\nContent-Type: text/plain; charset=utf-8\n\n{written}\n\n"
                f"{textwrap.indent(quoted, '> ')}\n{attached}--b--\n\n"
            )
    return path


def write_trips(path: Path) -> Path:
    """A week in Lisbon each year."""
    days = (f"{year}-06-{day}" for year in range(2015, 2025) for day in range(10, 17))
    points = (
        f'<wpt lat="38.72" lon="-9.14"><time>{day}T{hour}:00:00Z</time></wpt>'
        for day in days
        for hour in (12, 20)
    )
    path.write_text(f"<gpx>{''.join(points)}</gpx>")
    return path


def measure_mentions(home: Path, folder: Path) -> str:
    """Import the linker's model-labelled test texts as mail, and compare the articles with the labels."""
    lines = MENTIONS.read_text("utf-8").splitlines()
    people, *texts = (line.replace("\\n", "\n") for line in lines if not line.startswith("#"))
    senders = cycle(enumerate(people.removeprefix("@ ").split("; ")))
    with (folder / "labelled.mbox").open("w", encoding="utf-8") as file:
        for number, (text, (place, sender)) in enumerate(zip(texts, senders, strict=False)):
            file.write(
                f'From - Sat Mar  2 17:30:00 2024\nFrom: "{sender}" <{place}@example.com>\n'
                f"To: me@example.com\nSubject: {number}\n\n"
                f"{LABEL.sub(lambda label: label['words'] or label['article'], text)}\n\n"
            )
    run(home, "log", "add", folder / "labelled.mbox", "--log", "c")
    run(home, "log", "export", folder / "labelled.jsonl", "--log", "c")
    events = map(json.loads, (folder / "labelled.jsonl").read_bytes().splitlines()[1:])
    given = {(int(event["title"]), article) for event in events for article in event["articles"]}
    right = {
        (number, label["article"]) for number, text in enumerate(texts) for label in LABEL.finditer(text)
    }
    hits = len(given & right)
    return f"{len(right)} mentions in mail: precision {hits / len(given):.1%}, recall {hits / len(right):.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--size", type=float, default=1.0, help="share of the full sizes")
    parser.add_argument("--home", type=Path, help="a built home with a music or films domain")
    options = parser.parse_args()
    count, megabytes = int(1_000_000 * options.size), int(1000 * options.size)
    with tempfile.TemporaryDirectory() as scratch:
        folder, home = Path(scratch), Path(scratch, "home")
        if options.home:
            shutil.copytree(options.home, home, ignore=shutil.ignore_patterns("logs"))
        else:
            run(home, "vocab", "import", DATA / "wikipedia" / "links.parquet")
            for name, kind in (("music", "music"), ("films", "film")):
                run(home, "domain", "add", name, DATA / "likes" / f"{name}.tsv.gz", "--kind", kind)
            run(home, "build")
        run(home, "log", "add", write_trips(folder / "trips.gpx"))

        def show(task: str, target: str, cost: Cost) -> None:
            figures = f"{cost.seconds:9.2f}{cost.cpu_seconds:9.2f}{cost.megabytes:9.0f}"
            print(f"{task:52}{target:>16}{figures}", flush=True)

        print(f"{'Task':52}{'Full-size target':>16}{'Wall s':>9}{'CPU s':>9}{'Peak MB':>9}")
        lastfm = write_lastfm(folder / "lastfm.csv", count)
        show(f"Import {count:,} plays, Last.fm CSV", "10 s", run(home, "log", "add", lastfm))
        for context in ("--near Lisbon", "--since 2020 --weekday weekend --half-life 365"):
            runs = [run(home, "recommend", "films", *context.split()) for _ in range(5)]
            show(f"Recommend {context}"[:51], "1 s", sorted(runs)[2])
        show("Map their tastes, with each year's", "1 s at a tenth", run(home, "log", "show"))
        run(home, "domain", "add", "novels", DATA / "likes" / "books.tsv.gz", "--kind", "book")
        run(home, "build")
        show("Match them again, for a changed catalogue", "5 s", run(home, "log", "show"))
        spotify = write_spotify(folder / "spotify", count)
        show(f"Import {count:,} plays, Spotify JSON", "10 s", run(home, "log", "add", spotify, "--log", "a"))
        shutil.rmtree(spotify)
        mailbox = write_mailbox(folder / "mail.mbox", megabytes * 10**6)
        show(
            f"Import {megabytes:,} MB of mail",
            "120 s, 500 MB",
            run(home, "log", "add", mailbox, "--log", "b"),
        )
        print(measure_mentions(home, folder))


if __name__ == "__main__":
    main()
