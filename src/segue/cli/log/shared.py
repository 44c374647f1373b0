"""What the log's commands share."""

import typer

import segue
from segue.domains import Catalogue
from segue.log import Log


def open_log(ctx: typer.Context, whose: str, audience: str = "private") -> tuple[Log, Catalogue]:
    return Log(ctx.obj, person=whose, audience=audience), segue.load(ctx.obj).catalogue
