"""graphshift ego-nets"""

from pathlib import Path
from typing import Annotated

import typer

from graphshift.cli import options, terminal


def command(
    edges: Annotated[
        Path, typer.Argument(metavar="EDGES", help="A table of links: source, target.", show_default=False)
    ],
    out: options.Out,
    actions: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A table of user, item, time. An example is a user and an item."),
    ] = None,
    nodes: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A table with a row per user. An example is a user."),
    ] = None,
    label: options.Label = None,
    id: Annotated[
        str | None,
        typer.Option(metavar="COL", help="The node table's column of users. By default, user, node or id."),
    ] = None,
    ignore: options.Ignore = None,
    pending: Annotated[
        bool, typer.Option("--pending", help="Build unlabelled examples of the users who have yet to act.")
    ] = False,
    min_active: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="How many neighbours must have acted. By default, 3."),
    ] = None,
    max_samples: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Keep a random N examples at most.")
    ] = None,
    deepwalk: Annotated[
        bool, typer.Option("--deepwalk", help="Add a DeepWalk embedding. Needs the 'ego' extra.")
    ] = False,
    seed: options.Seed = 0,
    overwrite: options.Overwrite = False,
) -> None:
    """Sample ego networks from a social network, for adapt and predict."""
    from graphshift.workflows.ego_nets import ego_nets

    built = ego_nets(
        edges,
        out,
        actions=actions,
        nodes=nodes,
        label=label,
        id=id,
        ignore=ignore or (),
        pending=pending,
        min_active=min_active,
        max_samples=max_samples,
        deepwalk=deepwalk,
        seed=seed,
        overwrite=overwrite,
    )
    terminal.say(
        f"Wrote {len(built.examples):,} ego networks to {built.folder}, "
        f"from {built.n_users:,} users and {built.n_links:,} links."
    )
    labels = built.examples["label"]
    rows = [(f"label {name}", f"{count:,}") for name, count in labels.value_counts().head(10).items()]
    if labels.isna().any():
        rows.append(("unlabelled", f"{labels.isna().sum():,}"))
    terminal.table(rows)
