"""graphshift predict"""

from pathlib import Path
from typing import Annotated

import typer

from graphshift.cli import options, terminal


def command(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A model.zip, or the folder that holds it.")],
    data: Annotated[str, typer.Argument(metavar="DATA", help="Examples from the target domain.")],
    out: Annotated[Path, typer.Option("--out", metavar="FILE.csv", help="The file to write.")],
    id: options.Id = None,
    ignore: options.Ignore = None,
    decimal: options.Decimal = None,
) -> None:
    """Label more examples with a saved model."""
    from graphshift.workflows.predict import predict

    count = predict(model, data, out, id=id, ignore=ignore or (), decimal=decimal)
    terminal.say(f"Wrote {count:,} prediction{'s' * (count != 1)} to {out}")
