"""`segue evaluate`: compare strategies, or run one of the thesis's studies."""

import shutil
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

import typer

import segue
from segue.cli.build import Stage, note_if_staged
from segue.cli.common import (
    JsonFlag,
    Scheduler,
    mapper_at,
    new_app,
    note,
    option,
    print_json,
    print_table,
    printable,
)
from segue.errors import CannotServeError, Remedies, SegueError, UnknownNameError
from segue.strategies import DEFAULT_ADVENTURE, Strategy, parse

if TYPE_CHECKING:
    from segue.domains import Catalogue
    from segue.evaluation import Evaluation, Settings
    from segue.storage import Home

app = new_app()

REMEDIES: Remedies = {
    "no-ratings": "Add some with `segue domain add NAME RATINGS`.",
    "no-times": "Add them with a `timestamp` column, or use --protocol leave-out.",
    "no-hits": "Set that with a lower --liked-from.",
    "no-route": "Name one with --via.",
    "no-periods": "Try another --period, or another domain.",
    "no-log": "Add exports with `segue log add`.",
    "no-shared-users": "If their ids are the same people's, add both with one `--community NAME`. "
    "If not, try `--protocol round-trip`.",
}

_CELL_MARGIN = 3
_COMPARING = {"strategies", "tune", "against", "sweep"}
_TAKES = {  # the options that mean something to only some protocols, named as the library names them
    "leave-out": {*_COMPARING, "hold"},
    "time": {*_COMPARING, "hold"},
    "cold": _COMPARING,
    "cross": {*_COMPARING, "source", "via", "shared_users"},
    "round-trip": {*_COMPARING, "via"},
    "adaptability": {"strategies"},
    "coherence": {"strategies"},
    "periods": {"strategies", "period", "log"},
    "confidence": {"strategies", "log"},
    "similarity": {"ways", "sample"},
}
_ABOUT_USERS = {"users", "top", "adventure", "liked_from", "fold"}


_STRATEGY = option("NAME", "NAME, NAME:SETTING=VALUE, a TOML file or all. Repeatable.", "--strategy")
_PROTOCOL = option("NAME", f"One of: {', '.join(_TAKES)}. Default: leave-out.", "--protocol")


@app.command()
def evaluate(
    ctx: typer.Context,
    domain: Annotated[str | None, typer.Argument(help="Default: each domain that has ratings.")] = None,
    strategies: Annotated[list[str] | None, _STRATEGY] = None,
    protocol: Annotated[str | None, _PROTOCOL] = None,
    source: Annotated[str | None, option("DOMAIN", "Recommend from likes in this domain.", "--from")] = None,
    via: Annotated[list[str] | None, option("DOMAIN", "A domain on the way. Repeatable.")] = None,
    shared_users: Annotated[bool, typer.Option("--shared-users", help="Learn from members of both.")] = False,
    hold: Annotated[float | None, option("N", "Ratings to withhold, or a share (0.2).")] = None,
    period: Annotated[Literal["week", "month", "year"] | None, typer.Option(help="Default: month.")] = None,
    log: Annotated[str | None, option("NAME", "Whose log to study, such as me.")] = None,
    ways: Annotated[list[str] | None, option("NAME", "article, name or tags. Repeatable.", "--way")] = None,
    sample: Annotated[int | None, option("N", "Items in the similarity study (1000).")] = None,
    tune: Annotated[list[str] | None, option("GRID", "Such as ease:penalty=30,300.")] = None,
    build: Annotated[bool, typer.Option("--build", help="Then build, with the best settings.")] = False,
    stage: Stage = False,
    against: Annotated[str | None, option("NAME", "The base of differences (popular).")] = None,
    sweep: Annotated[bool, typer.Option("--sweep", help="Measure five adventures, as --html does.")] = False,
    users: Annotated[int, option("N", "The most test users.")] = 1000,
    top: Annotated[int, option("N", "The length of a list.")] = 10,
    adventure: Annotated[float, option("0..1", "As in recommend.")] = DEFAULT_ADVENTURE,
    liked_from: Annotated[float | None, option("RATING", "The lowest hit.", "--liked-from")] = None,
    fold: Annotated[int, option("0..4", "Which fifth of the members to test.")] = 0,
    seed: Annotated[int, option("N", "Another seed gives other folds.")] = 0,
    html: Annotated[Path | None, option("FILE", "Also write a page with plots.")] = None,
    json: JsonFlag = False,
    scheduler: Scheduler = None,
) -> None:
    """Compare strategies on withheld ratings, or run one of the thesis's studies.

    With no arguments: the home's default strategy against popular, inside each rated domain and across each
    pair that shares a community. No build is needed.

    \b
    segue evaluate films --strategy all --html report.html
    segue evaluate music --from films --via books
    segue evaluate films --tune ease:penalty=30,100,300 --build
    segue evaluate music --protocol similarity
    """
    from segue.evaluation import Settings, UntestableError, load_catalogue, write_page
    from segue.evaluation.report.page import check_page

    settings = Settings(seed=seed, **{setting: ctx.params[setting] for setting in _ABOUT_USERS})
    name = protocol or ("cross" if source or shared_users else "round-trip" if via else "leave-out")
    options = _options_of(name, ctx)
    if (build or stage) and not (tune and domain and (source or name != "cross")):
        raise SegueError("To build the best settings, give --tune, one domain and, across domains, --from.")
    if "strategies" in _TAKES[name] and not strategies:
        options["strategies"] = _as_built(ctx.obj, tune or ())
    if html:
        check_page(html)
        options |= dict.fromkeys(_TAKES[name] & {"sweep"}, True)
    reports = []
    with mapper_at(scheduler) as mapper:
        catalogue = load_catalogue(ctx.obj, mapper=mapper)
        if scheduler:  # scoring is mostly Python, so threads would not help it
            settings = replace(settings, mapper=mapper)
        runs = _plan(catalogue, name, domain, source, everything=not (protocol or domain or via or hold))
        for run in runs:
            try:
                reports.append(_report(ctx.obj, catalogue, run, settings, options))
            except (UntestableError, CannotServeError) as error:
                if run is runs[-1] and not reports:
                    raise
                note(f"Skipped: {printable(error)}")
            else:
                if not json:
                    _print(reports[-1])
        if build or stage:
            built = segue.build(ctx.obj, _labelled(reports[0].tuned), live=not stage, mapper=mapper)
            note(built)
            note_if_staged(built)
    if html:
        write_page(html, reports)
        note(f"Wrote {html}")
    if json:
        print_json({"reports": [report.to_json() for report in reports]})


def _options_of(name: str, ctx: typer.Context) -> dict[str, Any]:
    """The protocol's own options, as far as they were given. Another protocol's are refused."""
    if name not in _TAKES:
        raise UnknownNameError.among("protocol", name, _TAKES)
    options = {}
    for parameter in ctx.command.params:
        own, flag = str(parameter.name), parameter.opts[0]
        if ctx.params.get(own) in (parameter.default, (), []):
            continue
        if own in _TAKES[name]:
            options[own] = ctx.params[own]
        elif takers := " or ".join(other for other, taken in _TAKES.items() if own in taken):
            raise SegueError(f"{flag} means nothing to {name}. Leave it out, or use --protocol {takers}.")
        elif name == "similarity" and own in _ABOUT_USERS:
            note(f"similarity has no test users, so {flag} changes nothing.")
    return options


def _as_built(home: "Home", grids: Sequence[str]) -> dict[str, Strategy]:
    """The strategies to tune, or else the default one, with the settings that the live build gives them."""
    from segue.evaluation.tuning import parse_grids
    from segue.recommender.lineup import built_strategies, default_in

    snapshot = home.snapshot()
    labels = list(parse_grids(grids)) or [default_in(snapshot)]
    return dict(built_strategies(snapshot, but={*snapshot.under("build/model")} - {*labels}))


def _labelled(tuned: Mapping[str, Strategy]) -> dict[str, Strategy]:
    """Under the labels that `segue build --strategy` would give."""
    return {
        parse(text).label if text.lower().endswith(".toml") else text.lower(): each
        for text, each in tuned.items()
    }


class _Run(NamedTuple):
    protocol: str
    domain: str
    source: str = ""


def _plan(
    catalogue: "Catalogue", name: str, domain: str | None, source: str | None, *, everything: bool
) -> list[_Run]:
    """What to run: just what was named, and otherwise every domain or pair that it can be run on."""
    rated = [each for each in catalogue.domains.values() if each.ratings is not None]
    if not rated:
        raise SegueError("No domain has ratings to test against.", "no-ratings")
    targets = [catalogue.domain(domain)] if domain else rated
    pairs = [
        _Run("cross", target.name, origin.name)
        for target in targets
        for origin in ([catalogue.domain(source)] if source else rated)
        if (domain and source)
        or (origin is not target and "" != origin.about.community == target.about.community)
    ]
    if name != "cross":
        return [_Run(name, target.name) for target in targets] + (pairs if everything else [])
    if not pairs:
        raise SegueError("No such two domains share users.", "no-shared-users")
    return pairs


def _report(
    home: "Home", catalogue: "Catalogue", run: _Run, settings: "Settings", given: Mapping[str, Any]
) -> "Evaluation":
    from segue import evaluation
    from segue.evaluation.protocols import PROTOCOLS
    from segue.evaluation.tuning import parse_grids

    options = {**given, "source": run.source} if run.source else dict(given)
    if run.protocol in PROTOCOLS:
        own = {name: options.pop(name) for name in options.keys() - _COMPARING}
        protocol = PROTOCOLS[run.protocol](run.domain, **own)
        options["tune"] = parse_grids(options.get("tune", ()))
        return evaluation.evaluate(catalogue, protocol, settings=settings, **options)
    if run.protocol == "similarity":
        return evaluation.similarity(catalogue, run.domain, seed=settings.seed, **options)
    if run.protocol == "confidence" or "log" in options:
        options |= _from_log(home, catalogue, run.protocol, options.pop("log", None), options.get("period"))
    study: Callable[..., Evaluation] = getattr(evaluation, run.protocol)
    return study(catalogue, run.domain, settings=settings, **options)


def _from_log(
    home: "Home", catalogue: "Catalogue", study: str, person: str | None, period: Any
) -> dict[str, Any]:
    """A study's profiles, from the log that was named, or else from the person's own if they have one."""
    from segue.log import DEFAULT_PERSON, Log

    log = Log(home, person=person or DEFAULT_PERSON)
    if not log.exists():
        if person:
            raise SegueError(f"{person} has no log.", "no-log")
        return {}
    if study == "confidence":
        return {"sources": log.profiles_by_source(catalogue)}
    return {"histories": {"": list(log.profiles_by_period(catalogue, period or "month").values())}}


def _print(report: "Evaluation") -> None:
    print(printable(f"{report.title}\n{report.describe()}\n"))
    for table in report.shown():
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
