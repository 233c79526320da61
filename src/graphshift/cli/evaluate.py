"""graphshift evaluate"""

import json
from pathlib import Path
from typing import Annotated

import typer

from graphshift.cli import options, results


def command(
    run: Annotated[Path, typer.Argument(metavar="RUN_DIR", help="A folder that adapt wrote.")],
    labels: Annotated[
        str, typer.Argument(metavar="LABELS", help="to-label.csv filled in, or any true labels with ids.")
    ],
    label: options.Label = None,
    id: options.Id = None,
    minus_one: options.MinusOne = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
) -> None:
    """Score a run against true labels for some or all of the target."""
    from graphshift.workflows.evaluate import evaluate

    scores = evaluate(run, labels, label=label, id=id, minus_one=minus_one)
    if as_json:
        print(json.dumps(scores, indent=2))
    else:
        results.show_evaluation(scores)
