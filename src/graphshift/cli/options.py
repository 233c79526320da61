"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write.", show_default=False)]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace earlier results in the output folder.")]
Seed = Annotated[
    int, typer.Option("--seed", metavar="N", min=0, max=2**32 - 1, help="Seed for every random choice.")
]
Label = Annotated[
    str | None,
    typer.Option(
        "--label",
        metavar="COL",
        help="The label column, by name or position. By default, the one called label, class, target or y.",
    ),
]
Id = Annotated[
    str | None,
    typer.Option("--id", metavar="COL", help="The id column. By default, the one called id, or row numbers."),
]
Ignore = Annotated[
    list[str] | None, typer.Option("--ignore", metavar="COL", help="A column to leave out. Repeat for more.")
]
Decimal = Annotated[
    str | None,
    typer.Option(
        "--decimal", metavar="MARK", help="The decimal mark, '.' or ',', where a file leaves doubt."
    ),
]
MinusOne = Annotated[
    Literal["class", "unlabelled"] | None,
    typer.Option("--minus-one", help="What the label -1 means, where it stands beside other labels than 1."),
]
Device = Annotated[
    Literal["auto", "cpu", "cuda"], typer.Option("--device", help="Where neural methods train.")
]
