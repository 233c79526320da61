"""graphshift methods"""

from typing import Annotated

import typer

from graphshift.cli import terminal
from graphshift.core.registry import METHODS, lookup, make


def command(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Show this method's parameters and defaults.")
    ] = None,
) -> None:
    """List the methods that adapt can use."""
    if name is not None:
        terminal.say(f"{name}: {lookup(name).summary}\n\nParameters, for --set NAME=VALUE:")
        terminal.table(sorted(make(name).get_params().items()), left=2)
        return
    rows = [
        (key, "graphs" if method.graphs_only else "graphs, vectors", method.summary)
        for key, method in METHODS.items()
    ]
    terminal.table([("method", "takes", "what it is"), *rows], left=3)
    terminal.say("\nThe default is auto. 'graphshift methods NAME' shows a method's parameters.")
