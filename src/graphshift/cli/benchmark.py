"""graphshift benchmark"""

from typing import Annotated, Any, Literal

import typer

from graphshift.cli import options, terminal
from graphshift.cli.adapt import parse_settings


def _option(flag: str, metavar: str | None, help: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=help)


def command(
    suite: Annotated[
        list[str],
        typer.Argument(
            metavar="SUITE",
            help="office-caltech, reuters, digits, amazon-reviews, heart, imdb-reddit, tu-density, herg, "
            "influence, twitch or deepinf; or the paths of two or more labelled domains of your own.",
        ),
    ],
    out: options.Out,
    methods: Annotated[
        str, _option("--methods", "A,B", "Methods, or the groups dgl-paper, dnan-paper and skada.")
    ] = "source-only,auto",
    seeds: Annotated[int, _option("--seeds", "N", "How many seeds to run.")] = 5,
    label_rate: Annotated[
        list[float] | None,
        _option("--label-rate", "R", "The share of source labels to keep. Repeat for more."),
    ] = None,
    task: Annotated[
        list[str] | None, _option("--task", "TEXT", "Only tasks with this in their name. Repeat for more.")
    ] = None,
    form: Annotated[
        Literal["skewed", "no-shift"] | None,
        _option("--form", None, "Thin every second target class, or cut each source domain in two."),
    ] = None,
    settings: Annotated[
        list[str] | None, _option("--set", "NAME=VALUE", "A parameter, for the methods that have it.")
    ] = None,
    sweep: Annotated[
        list[str] | None, _option("--sweep", "NAME=A,B", "Try each value in turn, and plot the result.")
    ] = None,
    authors_protocol: Annotated[
        bool,
        _option(
            "--authors-protocol", None, "Let target labels choose epoch and threshold, as DNAN's authors do."
        ),
    ] = False,
    umap: Annotated[bool, _option("--umap", None, "Draw each method's embedding at the first seed.")] = False,
    jobs: Annotated[int, _option("--jobs", "N", "Run in this many local processes.")] = 1,
    scheduler: Annotated[str | None, _option("--scheduler", "ADDRESS", "Run on this Dask cluster.")] = None,
    plugin: Annotated[
        list[str] | None, _option("--plugin", "MODULE", "Import a module that registers methods of your own.")
    ] = None,
    label: options.Label = None,
    id: options.Id = None,
    ignore: options.Ignore = None,
    decimal: options.Decimal = None,
    minus_one: options.MinusOne = None,
) -> None:
    """Compare methods on a suite of tasks. Run it again to resume."""
    from graphshift.benchmarks import tables
    from graphshift.benchmarks.run import benchmark
    from graphshift.workflows.benchmark_inputs import register_inputs

    sweeps = {
        name: list(values) if isinstance(values, tuple | list) else str(values).split(",")
        for name, values in parse_settings(
            [f"{text}," if "," not in text else text for text in sweep or []]
        ).items()
    }
    reading: dict[str, Any] = {"label": label, "id": id, "ignore": tuple(ignore or ()), "decimal": decimal}
    if len(suite) > 1:
        register_inputs(suite, out, reading, minus_one)
    runs = benchmark(
        suite[0] if len(suite) == 1 else suite,
        out,
        methods=[name.strip() for name in methods.split(",")],
        seeds=seeds,
        label_rates=label_rate or [1.0],
        tasks=task or (),
        form=form,
        params=parse_settings(settings or []),
        sweeps={name: [value for value in values if value != ""] for name, values in sweeps.items()},
        authors_protocol=authors_protocol,
        umap=umap,
        jobs=jobs,
        scheduler=scheduler,
        plugins=plugin or (),
        minus_one=minus_one,
        **reading,
    )
    for table in tables.all_tables(runs):
        terminal.say(table.markdown() + "\n")
    terminal.say(f"Results, tables and figures are in {out}")
