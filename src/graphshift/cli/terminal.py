"""What the commands print. Nothing here reads its text as markup."""

import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from graphshift.core.progress import tracking

_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def _inert(text: str) -> str:
    """Spell out control characters, with which a file's content could drive the terminal."""
    return _CONTROLS.sub(lambda match: repr(match[0])[1:-1], text)


def say(text: str = "") -> None:
    print(_inert(text))


def paragraph(text: str) -> None:
    """Print prose, wrapped only on a terminal."""
    say(textwrap.fill(text, min(shutil.get_terminal_size().columns, 110)) if sys.stdout.isatty() else text)


def warn(text: str) -> None:
    print(_inert(text), file=sys.stderr)


def show_notes(notes: Iterable[str]) -> None:
    for message in notes:
        warn(f"Note: {message}")


def table(rows: Sequence[Sequence[object]], left: int = 1) -> None:
    """Print rows in columns: the first `left` of them flush left, the others flush right."""
    cells = [[_inert(str(cell)).replace("\n", " ") for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = [cell.ljust(widths[i]) if i < left else cell.rjust(widths[i]) for i, cell in enumerate(row)]
        print(("  " + "  ".join(padded)).rstrip())


@contextmanager
def progress_bars() -> Iterator[None]:
    """Draw the library's progress on standard error, if that is a terminal."""
    if not sys.stderr.isatty() or os.environ.get("RANK", "0") != "0":
        yield
        return

    from rich import progress
    from rich.console import Console

    bars = progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )

    def tracker(steps: Sequence[Any], description: str) -> Iterator[Any]:
        task = bars.add_task(_inert(description), total=len(steps))
        bars.start()
        try:
            for step in steps:
                if isinstance(step, str):
                    bars.update(task, description=_inert(f"{description}: {step}"))
                yield step
                bars.advance(task)
        finally:
            bars.remove_task(task)
            if not bars.tasks:
                bars.stop()

    try:
        with tracking(tracker):
            yield
    finally:
        if bars.live.is_started:
            bars.stop()
