"""graphshift adapt"""

import ast
from typing import Annotated, Any

import typer

from graphshift.cli import options, results, terminal
from graphshift.core.errors import InputError, quote

_WORDS = {"none": None, "null": None, "true": True, "false": False}


def command(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="Labelled examples: a file or a folder.")],
    target: Annotated[str, typer.Argument(metavar="TARGET", help="The examples to label.")],
    out: options.Out,
    method: Annotated[
        str, typer.Option("--method", metavar="NAME", help="One of those that 'graphshift methods' lists.")
    ] = "auto",
    label: options.Label = None,
    id: options.Id = None,
    ignore: options.Ignore = None,
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="A parameter of the method. Repeat for more."),
    ] = None,
    class_shares: Annotated[
        str | None,
        typer.Option(
            "--class-shares",
            metavar="A=SHARE,B=SHARE",
            help="The target's class shares if known, or 'source'.",
        ),
    ] = None,
    minus_one: options.MinusOne = None,
    decimal: options.Decimal = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    overwrite: options.Overwrite = False,
    resume: Annotated[
        bool, typer.Option("--resume", help="Continue an interrupted neural run from its last epoch.")
    ] = False,
) -> None:
    """Learn from SOURCE, label TARGET, and estimate the accuracy."""
    params = parse_settings(settings or [])
    if class_shares is not None:
        params["class_shares"] = parse_shares(class_shares)

    from graphshift.workflows.adapt import adapt
    from graphshift.workflows.run_folder import checkpoint_path

    try:
        run = adapt(
            source,
            target,
            out,
            method=method,
            params=params,
            label=label,
            id=id,
            ignore=ignore or (),
            minus_one=minus_one,
            decimal=decimal,
            seed=seed,
            device=device,
            overwrite=overwrite,
            resume=resume,
        )
    except (KeyboardInterrupt, SystemExit):
        if checkpoint_path(out).exists():
            terminal.warn("Stopped. To continue from the last epoch, repeat the command with --resume.")
        raise
    if run is not None:
        results.show_run(run.summary, out)


def parse_settings(settings: list[str]) -> dict[str, Any]:
    """NAME=VALUE pairs. A value is a Python literal, or else plain text."""
    params: dict[str, Any] = {}
    for setting in settings:
        name, equals, text = (part.strip() for part in setting.partition("="))
        if not name or not equals:
            raise InputError(f"--set takes NAME=VALUE, not {quote(setting)}")
        try:
            value = ast.literal_eval(text)
        except (ValueError, TypeError, SyntaxError, RecursionError):
            value = text
        params[name.replace("-", "_")] = _WORDS.get(text.lower(), value)
    return params


def parse_shares(text: str) -> dict[Any, float] | list[float] | str:
    """Shares by class (yes=0.3,no=0.7), in class order (0.7,0.3), or the word source."""
    from graphshift.core.labels import parse

    if text == "source":
        return text
    parts = [part.rpartition("=") for part in text.split(",")]
    names = [parse(name) for name, equals, _ in parts if equals]
    problem = f"--class-shares takes one share for each class, as in yes=0.3,no=0.7, not {quote(text)}"
    try:
        shares = [float(share) for _, _, share in parts]
    except ValueError as error:
        raise InputError(problem) from error
    if names and len(set(names)) != len(shares):
        raise InputError(problem)
    return dict(zip(names, shares, strict=True)) if names else shares
