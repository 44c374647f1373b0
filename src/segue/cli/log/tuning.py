"""The commands that correct matches and give feedback."""

from dataclasses import asdict
from typing import Annotated

import typer

from segue.cli.common import JsonFlag, note, option, print_json, print_table
from segue.cli.contexts import Whose, open_log
from segue.errors import SegueError
from segue.log import DEFAULT_PERSON, NameMatch
from segue.log.feedback import Opinion
from segue.log.references import read_title

Titles = Annotated[list[str], typer.Argument(metavar="TITLE...")]
Top = Annotated[int, option("N", "How many to list.", min=1)]


def doubtful(
    ctx: typer.Context,
    unmatched: Annotated[
        bool, typer.Option("--unmatched", help="Also names with no likely article.")
    ] = False,
    top: Top = 50,
    whose: Whose = DEFAULT_PERSON,
    as_json: JsonFlag = False,
) -> None:
    """List the names that could not be matched safely. They count once corrected.

    \b
    segue log doubtful
    """
    log, catalogue = open_log(ctx, whose)
    _print_matches(log.doubtful(catalogue, unmatched=unmatched, top=top), as_json, "No name is in doubt.")


def matches(
    ctx: typer.Context,
    text: Annotated[str, typer.Argument(help="Part of a name, a creator or an article.")] = "",
    corrected: Annotated[bool, typer.Option("--corrected", help="Only those that you corrected.")] = False,
    top: Top = 50,
    whose: Whose = DEFAULT_PERSON,
    as_json: JsonFlag = False,
) -> None:
    """Show what names were matched to.

    \b
    segue log matches dune
    """
    log, catalogue = open_log(ctx, whose)
    found = log.matches(catalogue, text, corrected=corrected)
    _print_matches(found[:top], as_json, "The log has no such name.")


def correct(
    ctx: typer.Context,
    name: Annotated[str, typer.Argument(help="A name in the log, or its #number.")],
    article: Annotated[str | None, typer.Argument(help="The article that it means.")] = None,
    nothing: Annotated[bool, typer.Option("--none", help="It means no article.")] = False,
    withdraw: Annotated[bool, typer.Option("--undo", help="Take the correction back.")] = False,
    whose: Whose = DEFAULT_PERSON,
    as_json: JsonFlag = False,
) -> None:
    """Say what a name means. This outlasts later imports and new vocabularies.

    \b
    segue log correct "Dune (1984)" "Dune (1984 film)"
    segue log correct "Michael Jordan" --none
    """
    if bool(article) + nothing + withdraw != 1:
        raise SegueError("Give either the article that the name means, or --none, or --undo.")
    log, catalogue = open_log(ctx, whose)
    which = int(name[1:]) if name.startswith("#") and name[1:].isdecimal() else name
    changed = log.undo_correction(which, catalogue) if withdraw else log.correct(which, article, catalogue)
    _print_matches(changed, as_json, "")


def like(ctx: typer.Context, titles: Titles, whose: Whose = DEFAULT_PERSON) -> None:
    """Say that you like something.

    \b
    segue log like "Pulp Fiction"
    """
    _feedback(ctx, whose, titles, "like")


def dislike(ctx: typer.Context, titles: Titles, whose: Whose = DEFAULT_PERSON) -> None:
    """Say that you dislike something.

    \b
    segue log dislike "Titanic (1997 film)"
    """
    _feedback(ctx, whose, titles, "dislike")


def seen(ctx: typer.Context, titles: Titles, whose: Whose = DEFAULT_PERSON) -> None:
    """Leave something out of recommendations, with no opinion on it.

    \b
    segue log seen "The Matrix"
    """
    _feedback(ctx, whose, titles, "seen")


def undo(ctx: typer.Context, title: str, whose: Whose = DEFAULT_PERSON) -> None:
    """Withdraw a like, dislike or seen.

    \b
    segue log undo "The Matrix"
    """
    log, catalogue = open_log(ctx, whose)
    if not log.undo_feedback(title, catalogue):
        raise SegueError(f"There is no feedback on {title!r}. For imported events, see `segue log forget`.")
    note(f"Withdrawn: {title}")


def _feedback(ctx: typer.Context, whose: str, titles: list[str], opinion: Opinion) -> None:
    log, catalogue = open_log(ctx, whose)
    for match in [read_title(title, catalogue) for title in titles]:  # a mistake in any changes nothing
        name = log.feedback(match.text, opinion, catalogue)
        note(f"{opinion.title()}: {match if match.choices else name}")


def _print_matches(found: list[NameMatch], as_json: bool, if_none: str) -> None:
    if as_json:
        print_json(list(map(asdict, found)))
    elif not found:
        note(if_none)
    else:
        rows = (
            (f"#{m.id}", _label(m), m.kind, m.events, m.status, m.article or " | ".join(m.alternatives))
            for m in found
        )
        print_table(["", "Name", "Kind", "Events", "Status", "Article, or candidates"], rows)


def _label(match: NameMatch) -> str:
    known = ", ".join(str(part) for part in (match.year, match.creator) if part)
    return f"{match.name} ({known})" if known else match.name
