"""`segue evaluate`: compare strategies, or run one of the thesis's studies."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

import typer

from segue.cli.common import JsonFlag, Scheduler, mapper_at, new_app, note, print_json, print_table, printable
from segue.errors import CannotServeError, SegueError
from segue.strategies import DEFAULT_ADVENTURE

if TYPE_CHECKING:
    from segue.domains import Catalogue
    from segue.evaluation import Protocol, Report, Settings
    from segue.log import Log
    from segue.storage import Home

app = new_app()

Name = Literal[
    "leave-out", "time", "cold", "cross", "round-trip",
    "adaptability", "coherence", "periods", "confidence", "similarity",
]  # fmt: skip

_CELL_MARGIN = 3
_COMPARING = {"--strategy", "--tune", "--against", "--sweep"}
_TAKES: dict[Name, set[str]] = {  # the options that mean something to only some protocols
    "leave-out": {*_COMPARING, "--hold"},
    "time": {*_COMPARING, "--hold"},
    "cold": _COMPARING,
    "cross": {*_COMPARING, "--from", "--via", "--shared-users"},
    "round-trip": {*_COMPARING, "--via"},
    "adaptability": {"--strategy"},
    "coherence": {"--strategy"},
    "periods": {"--strategy", "--period", "--log"},
    "confidence": {"--strategy", "--log"},
    "similarity": {"--way", "--sample"},
}


def _option(flag: str, metavar: str, text: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=text, show_default=False)


@app.command()
def evaluate(
    ctx: typer.Context,
    domain: Annotated[str | None, typer.Argument(help="Default: each domain that has ratings.")] = None,
    strategy: Annotated[
        list[str] | None,
        _option("--strategy", "NAME", "NAME, NAME:SETTING=VALUE, a TOML file or all. Repeatable."),
    ] = None,
    protocol: Annotated[
        Name | None, _option("--protocol", "NAME", f"One of: {', '.join(_TAKES)}. Default: leave-out.")
    ] = None,
    source: Annotated[str | None, _option("--from", "DOMAIN", "Recommend from likes in this domain.")] = None,
    via: Annotated[
        list[str] | None, _option("--via", "DOMAIN", "Go through this domain. Repeatable.")
    ] = None,
    shared_users: Annotated[
        bool, typer.Option("--shared-users", help="Learn from members of both domains.")
    ] = False,
    hold: Annotated[
        float | None, _option("--hold", "N", "Ratings to withhold, or a share. Default: 0.2.")
    ] = None,
    period: Annotated[Literal["week", "month", "year"] | None, typer.Option(help="Default: month.")] = None,
    log: Annotated[str | None, _option("--log", "NAME", "Whose log to study, such as me.")] = None,
    way: Annotated[
        list[str] | None, _option("--way", "NAME", "article, name or tags. Default: each.")
    ] = None,
    sample: Annotated[
        int | None, _option("--sample", "N", "Items in the similarity study. Default: 1000.")
    ] = None,
    tune: Annotated[
        list[str] | None,
        _option("--tune", "GRID", "Values to choose among: ease:penalty=30,300. Repeatable."),
    ] = None,
    against: Annotated[
        str | None, _option("--against", "NAME", "The base of differences. Default: popular.")
    ] = None,
    sweep: Annotated[
        bool, typer.Option("--sweep", help="Also measure at five adventures, as --html does.")
    ] = False,
    users: Annotated[int, typer.Option(metavar="N", help="The most test users.")] = 1000,
    top: Annotated[int, typer.Option(metavar="N", help="The length of a list.")] = 10,
    adventure: Annotated[float, typer.Option(metavar="0..1", help="As in recommend.")] = DEFAULT_ADVENTURE,
    liked_from: Annotated[
        float | None, _option("--liked-from", "RATING", "The lowest rating that is a hit.")
    ] = None,
    fold: Annotated[int, typer.Option(metavar="0..4", help="Which fifth of the members to test.")] = 0,
    seed: Annotated[int, typer.Option(metavar="N", help="Another seed gives other folds.")] = 0,
    html: Annotated[Path | None, _option("--html", "FILE", "Also write a page with plots.")] = None,
    json: JsonFlag = False,
    scheduler: Scheduler = None,
) -> None:
    """Compare strategies on withheld ratings, or run one of the thesis's studies.

    With no arguments: the default strategy against popular, inside each rated domain and across each pair
    that shares a community. No build is needed.

    \b
    segue evaluate films --strategy all --html report.html
    segue evaluate music --from films --via books
    segue evaluate films --tune ease:penalty=30,100,300
    segue evaluate music --protocol similarity
    """
    from segue.evaluation import Settings, load_catalogue, write_page
    from segue.evaluation.page import check_page

    settings = Settings(
        users=users, top=top, adventure=adventure, liked_from=liked_from, fold=fold, seed=seed
    )
    name: Name = protocol or ("cross" if source or shared_users else "round-trip" if via else "leave-out")
    given = {
        "--strategy": strategy, "--tune": tune, "--against": against, "--sweep": sweep, "--hold": hold,
        "--from": source, "--via": via, "--shared-users": shared_users,
        "--period": period, "--log": log, "--way": way, "--sample": sample,
    }  # fmt: skip
    for flag, value in given.items():
        if value is not None and value is not False and flag not in _TAKES[name]:
            takers = " or ".join(other for other, flags in _TAKES.items() if flag in flags)
            raise SegueError(f"{flag} means nothing to {name}. Leave it out, or use --protocol {takers}.")
    if html:
        check_page(html)
    reports = []
    with mapper_at(scheduler) as mapper:
        catalogue = load_catalogue(ctx.obj, mapper=mapper)
        if scheduler:  # scoring is mostly Python, so threads would not help it
            settings = replace(settings, mapper=mapper)
        request = _Request(ctx.obj, catalogue, settings, given | {"--sweep": sweep or bool(html)})
        runs = _plan(catalogue, name, domain, source, everything=not (protocol or domain or via or hold))
        for report in request.reports(runs):
            reports.append(report)
            if not json:
                _print(report)
    if html:
        write_page(html, reports)
        note(f"Wrote {html}")
    if json:
        print_json({"reports": [report.to_json() for report in reports]})


class _Run(NamedTuple):
    name: Name
    domain: str
    source: str = ""


def _plan(
    catalogue: Catalogue, name: Name, domain: str | None, source: str | None, *, everything: bool
) -> list[_Run]:
    """What to run: just what was named, and otherwise every domain or pair that it can be run on."""
    rated = [each for each in catalogue.domains.values() if each.ratings is not None]
    if not rated:
        raise SegueError(
            "No domain has ratings to test against. Add some with `segue domain add NAME RATINGS`."
        )
    targets = [catalogue.domain(domain)] if domain else rated
    pairs = [
        _Run("cross", target.name, origin.name)
        for target in targets
        for origin in ([catalogue.domain(source)] if source else rated)
        if (domain and source)
        or (origin is not target and "" != origin.about.community == target.about.community)
    ]
    if name != "cross":
        return [_Run(name, target.name) for target in targets] + pairs * everything
    if not pairs:
        raise SegueError(
            "No such two domains share users. If their ids are the same people's, add both with one "
            "`--community NAME`. If not, try `--protocol round-trip`."
        )
    return pairs


@dataclass(frozen=True)
class _Request:
    home: Home
    catalogue: Catalogue
    settings: Settings
    given: Mapping[str, Any]  # by flag

    def option(self, flag: str, default: Any) -> Any:
        return default if self.given[flag] is None else self.given[flag]

    def reports(self, runs: Sequence[_Run]) -> Iterator[Report]:
        """A run that the data does not allow is skipped with a note, unless no other could be made."""
        from segue.evaluation import UntestableError

        skipped = 0
        for run in runs:
            try:
                yield self.run(*run)
            except (UntestableError, CannotServeError) as error:
                if (skipped := skipped + 1) == len(runs):
                    raise
                note(f"Skipped: {error}")

    def run(self, name: Name, domain: str, source: str) -> Report:
        from segue import evaluation
        from segue.evaluation.projection import SAMPLE
        from segue.evaluation.tuning import parse_grids

        catalogue, strategies, settings = self.catalogue, self.option("--strategy", ()), self.settings
        match name:
            case "adaptability":
                return evaluation.adaptability(catalogue, domain, strategies, settings)
            case "coherence":
                return evaluation.coherence(catalogue, domain, strategies, settings)
            case "similarity":
                ways, sample = self.option("--way", ()), self.option("--sample", SAMPLE)
                return evaluation.similarity(catalogue, domain, ways=ways, sample=sample, seed=settings.seed)
            case "confidence":
                log = self.log(by_default=True)
                sources = log.profiles_by_source(catalogue) if log else {}
                return evaluation.confidence(catalogue, domain, strategies, settings, sources=sources)
            case "periods":
                log, period = self.log(by_default=False), self.option("--period", "month")
                histories = {"": list(log.profiles_by_period(catalogue, period).values())} if log else None
                return evaluation.periods(
                    catalogue, domain, strategies, settings, period=period, histories=histories
                )
        return evaluation.evaluate(
            catalogue,
            self.protocol(name, domain, source),
            strategies,
            settings,
            tune=parse_grids(self.option("--tune", ())),
            against=self.option("--against", "popular"),
            sweep=self.given["--sweep"],
        )

    def protocol(self, name: Name, domain: str, source: str) -> Protocol:
        from segue.evaluation.protocols import HOLD, Across, ByTime, ColdItems, LeaveOut, RoundTrip

        match name:
            case "cross":
                return Across(domain, source, self.option("--via", ()), self.given["--shared-users"])
            case "round-trip":
                others = [other for other in self.catalogue.domains if other != domain]
                return RoundTrip(domain, self.option("--via", others))
            case "cold":
                return ColdItems(domain)
        return (ByTime if name == "time" else LeaveOut)(domain, self.option("--hold", HOLD))

    def log(self, *, by_default: bool) -> Log | None:
        """The log that was named or, `by_default`, the person's own if they have one."""
        from segue.log import DEFAULT_PERSON, Log

        log, named = Log(self.home, person=self.option("--log", DEFAULT_PERSON)), self.given["--log"]
        if named and not log.exists():
            raise SegueError(f"{named} has no log. Add exports with `segue log add`.")
        return log if named or (by_default and log.exists()) else None


def _print(report: Report) -> None:
    print(printable(f"{report.title}\n{report.describe()}\n"))
    for table in [*report.tables.values(), *[report.refusals()] * bool(report.unserved)]:
        headings, rows = table.as_text()
        for part, columns in enumerate(_fitting([headings, *rows])):
            headings_shown, *shown = ([row[column] for column in columns] for row in (headings, *rows))
            print_table(headings_shown, shown, title=" " if part else table.title)
        print(f"{table.note}\n" if table.note else "")


def _fitting(rows: Sequence[Sequence[str]]) -> Iterator[list[int]]:
    """The columns in groups that fit the terminal, each with the first, so that no figure is folded."""
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    widths = [max(map(len, column)) + _CELL_MARGIN for column in zip(*rows, strict=True)]
    group = [0]
    for column in range(1, len(widths)):
        if group[1:] and sum(widths[each] for each in (*group, column)) > room:
            yield group
            group = [0]
        group.append(column)
    yield group
