"""What the caller says about a file."""

from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Options:
    """The arguments of `graphshift.read`. `part` is what follows the colon in ``file:part``."""

    label: str | None = None
    id: str | None = None
    ignore: tuple[str, ...] = ()
    decimal: str | None = None
    layout: dict[str, Any] = field(default_factory=dict)
    part: str | None = None
