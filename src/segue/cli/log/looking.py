"""The commands that show what a log holds."""

from dataclasses import asdict
from typing import Annotated

import typer

from segue.cli.common import JsonFlag, note, option, print_json, print_table, printable
from segue.cli.contexts import Whose, open_log, takes_context
from segue.cli.log.tastes import as_fields, map_of, print_map
from segue.log import DEFAULT_PERSON, Context, Log, Precision, people
from segue.log.events import iso_time
from segue.text import counted

_VALUES_SHOWN = 15
_EMPTY = "The log is empty. Fill it with `segue log add FILE`."


@takes_context
def show(
    ctx: typer.Context,
    context: Context,
    top: Annotated[int, option("N", "For each source and taste.", min=1)] = 10,
    whose: Whose = DEFAULT_PERSON,
    as_json: JsonFlag = False,
) -> None:
    """Show your distinct tastes, how they have changed, and the top interests by source.

    \b
    segue log show --since 2024 --weekday weekend
    """
    from segue.recommender.builds import load_quietly

    log, recommender = Log(ctx.obj, person=whose), load_quietly(ctx.obj)
    interests = log.interests(recommender.catalogue, context=context, top=top)
    mapped = map_of(log, recommender, context, top) if interests else None
    summaries = [summary for summary in log.sources() if summary.name in interests or not context]
    if as_json:
        found = {name: list(map(asdict, strongest)) for name, strongest in interests.items()}
        print_json({"sources": list(map(asdict, summaries)), "interests": found} | as_fields(mapped))
        return
    if mapped:
        print_map(mapped)
    if not summaries:
        note("Nothing in this context is matched to an article." if context else _EMPTY)
    for summary in summaries:
        title = summary.name if context else f"{summary.name} ({counted(summary.events, 'event')})"
        strongest = interests.get(summary.name, ())
        if rows := [(one.article, f"{one.weight:.2f}", one.events) for one in strongest]:
            print_table(["Interest", "Weight", "Events"], rows, title=title)
        else:
            print(f"{title}: no like is matched to an article")
        print()


def sources(ctx: typer.Context, whose: Whose = DEFAULT_PERSON, as_json: JsonFlag = False) -> None:
    """List the sources, who may see them, and what is synced.

    \b
    segue log sources
    """
    log = Log(ctx.obj, person=whose)
    summaries, remembered = log.sources(), log.remembered()
    if as_json:
        print_json(
            {"sources": list(map(asdict, summaries)), "remembered": remembered, "logs": people(ctx.obj)}
        )
        return
    if summaries:
        rows = ((one.name, one.events, _day(one.first), _day(one.last), one.visibility) for one in summaries)
        print_table(["Source", "Events", "First", "Last", "Visibility"], rows)
    else:
        note(_EMPTY)
    for path in remembered:
        print(printable(f"Synced: {path}"))
    if others := [name for name in people(ctx.obj) if name != log.person]:
        print(f"Other logs in this home: {', '.join(others)}")


def contexts(ctx: typer.Context, whose: Whose = DEFAULT_PERSON, as_json: JsonFlag = False) -> None:
    """List the places, people, entries and categories that a context can name.

    \b
    segue log contexts
    """
    log, catalogue = open_log(ctx, whose)
    values = log.context_values(catalogue)
    if as_json:
        print_json(values)
    else:
        rows = ((f"--{option}", "; ".join(commonest[:_VALUES_SHOWN])) for option, commonest in values.items())
        print_table(["Option", "Commonest values"], rows)


def query(
    ctx: typer.Context,
    sparql: Annotated[str, typer.Argument(metavar="QUERY", help="The usual prefixes are declared.")],
    whose: Whose = DEFAULT_PERSON,
    as_json: JsonFlag = False,
) -> None:
    """Query the log in SPARQL.

    \b
    segue log query 'SELECT ?name { ?film a schema:Movie ; schema:name ?name }'
    """
    log, catalogue = open_log(ctx, whose)
    rows = log.query(sparql, catalogue)
    if as_json:
        print_json(rows)
    elif rows:
        print_table(list(rows[0]), ([cell or "" for cell in row.values()] for row in rows))
    else:
        note("The query has no results.")


def _day(seconds: int | None) -> str:
    return "" if seconds is None else iso_time(seconds, Precision.DAY)
