"""What the library raises and warns about."""

import importlib
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import ModuleType


class InputError(ValueError):
    """The data or the options are at fault. The message names the cause."""


class TrainingError(RuntimeError):
    """Training broke down, and no model was made."""


class DataWarning(UserWarning):
    """Something in the input was set aside, or needs a second look."""


_notes: ContextVar[list[str] | None] = ContextVar("notes", default=None)


def note(message: str) -> None:
    """Tell the user about their data: through `collect_notes` if active, else as a `DataWarning`."""
    notes = _notes.get()
    if notes is None:
        warnings.warn(message, DataWarning, stacklevel=3)
    elif message not in notes:
        notes.append(message)


@contextmanager
def collect_notes() -> Iterator[list[str]]:
    """Gather the notes raised inside the block instead of warning."""
    notes: list[str] = []
    token = _notes.set(notes)
    try:
        yield notes
    finally:
        _notes.reset(token)


@contextmanager
def blame(subject: object) -> Iterator[None]:
    """Put `subject`, usually a file, in front of any input error raised inside the block."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from error.__cause__


def quote(value: object) -> str:
    """A user's value, cut to fit in a one-line message."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listing(values: Iterable[object], limit: int = 6) -> str:
    """The first few values, quoted, and a count of the rest."""
    items = list(values)
    shown = ", ".join(map(quote, items[:limit]))
    return shown if len(items) <= limit else f"{shown} and {len(items) - limit:,} more"


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"this needs {module.partition('.')[0]}, from the '{extra}' extra: "
            f'run pip install ".[{extra}]" in the graphshift checkout'
        ) from error
