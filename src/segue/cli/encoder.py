"""`segue encoder`: the sentence model that lets Segue read what items are about."""

from typing import Annotated

import typer

from segue.cli.common import new_app
from segue.encoding.store import DEFAULT_MODEL, add_encoder, remove_encoder

app = new_app("Add or remove the sentence model that reads what items are about.")


@app.command()
def add(
    ctx: typer.Context,
    model: Annotated[
        str, typer.Argument(help="A name on the Hugging Face hub, which is downloaded, or a folder.")
    ] = DEFAULT_MODEL,
) -> None:
    """Put an ONNX sentence model into the home, in place of any other.

    \b
    segue encoder add
    segue encoder add ~/models/multilingual-minilm
    """
    encoder = add_encoder(ctx.obj, model)
    print(f"Added {encoder.name}, with vectors of {encoder.dimensions} numbers. Run `segue build` to use it.")


@app.command()
def remove(ctx: typer.Context) -> None:
    """Go back to links and words alone."""
    remove_encoder(ctx.obj)
    print("Removed the encoder. Run `segue build` to do without it.")
