"""graphshift inspect"""

from typing import Annotated

import typer

from graphshift.cli import options, terminal
from graphshift.core.errors import listing


def command(
    data: Annotated[str, typer.Argument(metavar="DATA", help="A file or folder.")],
    other: Annotated[
        str | None, typer.Argument(metavar="[OTHER_DATA]", help="A target to compare with it.")
    ] = None,
    label: options.Label = None,
    id: options.Id = None,
    ignore: options.Ignore = None,
    decimal: options.Decimal = None,
) -> None:
    """Say what a file holds, and whether two files fit together."""
    from graphshift.workflows.inspect import inspect

    found = inspect(data, other, label=label, id=id, ignore=ignore or (), decimal=decimal)
    for i, file in enumerate(found.files):
        terminal.say("\n" * i + file.path)
        terminal.table(list(file.facts.items()), left=2)
    if (comparison := found.comparison) is None:
        return
    terminal.say()
    if comparison.problem:
        terminal.say(f"They do not fit together: {comparison.problem}")
    else:
        terminal.say("They fit together.")
        terminal.say(
            f"They share {comparison.shared:,} of the second's {found.files[1].examples:,} examples."
        )
    if comparison.new_classes:
        terminal.say(f"Only the second has the classes {listing(comparison.new_classes)}.")
