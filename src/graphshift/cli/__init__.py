"""The command line. Commands import what they need when they run, so that --help stays quick."""

import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from types import FrameType
from typing import Annotated

import typer

from graphshift import __version__
from graphshift.cli import adapt, benchmark, demo, ego_nets, evaluate, inspect, methods, predict, terminal
from graphshift.core.errors import InputError, TrainingError, collect_notes

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
app.command("demo")(demo.command)
app.command("adapt")(adapt.command)
app.command("predict")(predict.command)
app.command("evaluate")(evaluate.command)
app.command("inspect")(inspect.command)
app.command("ego-nets")(ego_nets.command)
app.command("benchmark")(benchmark.command)
app.command("methods")(methods.command)


def _show_version(wanted: bool) -> None:
    if wanted:
        terminal.say(f"graphshift {__version__}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Label graphs or feature vectors from a new domain, and know how far to trust the labels."""


@contextmanager
def _unwinding_on_sigterm() -> Iterator[None]:
    """Let SIGTERM unwind the stack as Ctrl-C does, so that unfinished outputs are removed."""

    def stop(number: int, frame: FrameType | None) -> None:
        raise SystemExit(128 + number)

    previous = signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status: 0 if done, 2 if the input is at fault, 1 otherwise."""
    status = 0
    with collect_notes() as notes:
        try:
            with _unwinding_on_sigterm(), terminal.progress_bars():
                app(arguments, prog_name="graphshift")
        except SystemExit as done:
            status = int(done.code or 0)
        except (InputError, TrainingError, OSError, MemoryError) as error:
            terminal.warn(f"Error: {str(error) or 'out of memory'}")
            status = 2 if isinstance(error, InputError) else 1
    if status == 0:
        sys.stdout.flush()
        terminal.show_notes(notes)
    return status
