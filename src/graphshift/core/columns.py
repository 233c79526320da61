"""Column names, which match whatever their case or padding, and the marks for an empty cell."""

import unicodedata
from collections.abc import Iterable

from graphshift.core.errors import InputError, quote

ID_NAMES = ("id", "unnamed: 0")
LABEL_NAMES = ("label", "class", "target", "y")
# These are gaps among numbers and dates. Among categories most are kept: NA is also a country.
GAPS = frozenset({"", "?", "nan", "na", "n/a", "null", "none", "<na>", "#n/a", "#div/0!", "-", "--", "."})


def key(name: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(name)).split()).casefold()


def positions(names: Iterable[object]) -> dict[str, int]:
    """Each column's position, by key."""
    found: dict[str, int] = {}
    for position, name in enumerate(names):
        if found.setdefault(key(name), position) != position:
            raise InputError(f"two columns are called {quote(name)} (letter case and spaces aside)")
    return found
