"""Progress reporting that stays silent unless a front end listens."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")
Tracker = Callable[[Sequence[Any], str], Iterable[Any]]

_tracker: ContextVar[Tracker | None] = ContextVar("tracker", default=None)


def track(steps: Sequence[T], description: str) -> Iterable[T]:
    """Iterate over `steps`, showing progress if a tracker is installed."""
    tracker = _tracker.get()
    return steps if tracker is None or len(steps) < 2 else tracker(steps, description)


@contextmanager
def tracking(tracker: Tracker) -> Iterator[None]:
    """Send all progress inside the block to `tracker`."""
    token = _tracker.set(tracker)
    try:
        yield
    finally:
        _tracker.reset(token)
