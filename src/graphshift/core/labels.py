"""Class labels: which are missing, which are the same, and what -1 means."""

import re
import unicodedata
from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal

import numpy as np
import pandas as pd

from graphshift.core.errors import InputError, listing, quote

UNLABELLED = -1
MAX_CLASSES = 1000
MinusOne = Literal["class", "unlabelled"] | None

_MISSING = {"", "?", "nan"}
_NUMBER = re.compile(r"[+-]?(0|[1-9]\d{0,17})(\.\d+)?([eE][+-]\d\d)?", re.ASCII)


def canonical(value: Any) -> Any:
    """A label as a plain Python value: None if missing, and an int for a whole float."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str):
        return None if value.strip().lower() in _MISSING else value
    if value is None or value is pd.NA or value is pd.NaT or (isinstance(value, float) and np.isnan(value)):
        return None
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, int | float) else str(value)


def parse(text: str) -> Any:
    """A label typed as text. Plain numbers become numbers; 007 stays text."""
    text = unicodedata.normalize("NFC", text.strip())
    if match := _NUMBER.fullmatch(text):
        return canonical(float(text)) if match[2] or match[3] else int(text)
    return canonical(text)


def as_text(value: Any) -> str:
    """One spelling for 1, 1.0 and "1.0"; empty if missing."""
    value = parse(value) if isinstance(value, str) else canonical(value)
    return "" if value is None else str(value)


def as_labels(y: Any) -> np.ndarray:
    """A one-dimensional object array of canonical labels."""
    if hasattr(y, "detach") or (isinstance(y, list | tuple) and y and hasattr(y[0], "detach")):
        y = [item.tolist() for item in y]
    values = np.asarray(y, dtype=object)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise InputError(f"y must hold one label per example, but has shape {values.shape}")
    return np.array([canonical(value) for value in values], dtype=object)


@dataclass(frozen=True)
class Encoded:
    """Sorted classes, and each example's index among them (`UNLABELLED` if it has no label)."""

    classes: np.ndarray
    codes: np.ndarray


def encode(y: Any, minus_one: MinusOne = None) -> Encoded:
    """Find the classes in `y`, which needs at least two."""
    labels = as_labels(y)
    found = set(labels) - {None}
    found -= _unlabelled_marks(found, minus_one)
    if not found:
        raise InputError("no example has a label")
    if not all(isinstance(label, Real) for label in found):
        labels = np.array([str(label) if label in found else None for label in labels], dtype=object)
        found = set(labels) - {None}
    classes = sorted(found)
    if len(classes) == 1:
        raise InputError(f"there is only one class, {quote(classes[0])}; at least two are needed")
    fractional = any(isinstance(label, float) for label in classes)
    if len(classes) > MAX_CLASSES or (fractional and len(classes) > 20) or not _finite(classes):
        raise InputError(
            f"the labels take {len(classes):,} values ({listing(classes, 3)}), like measurements or ids; "
            "choose another column, or group them into classes"
        )
    index = {label: i for i, label in enumerate(classes)}
    return Encoded(np.array(classes), np.array([index.get(label, UNLABELLED) for label in labels]))


def _finite(classes: list[Any]) -> bool:
    return all(isinstance(label, str) or abs(label) < 2**63 for label in classes)


def _unlabelled_marks(found: set[Any], minus_one: MinusOne) -> set[Any]:
    if minus_one not in (None, "class", "unlabelled"):
        raise InputError("minus_one must be 'class' or 'unlabelled'")
    if minus_one == "unlabelled":
        return {-1, "-1"}
    signed_scale = 0 not in found and any(isinstance(label, Real) and label < -1 for label in found)
    if minus_one is None and -1 in found and not found <= {-1, 1} and not signed_scale:
        raise InputError(
            f"-1 stands beside {listing(sorted(map(str, found - {-1})), 3)}, so it could be a class or mean "
            "'no label'; say which with --minus-one class or --minus-one unlabelled "
            "(in Python, fit(..., minus_one=...)), or leave missing labels empty"
        )
    return set()


def match(labels: Any, classes: np.ndarray) -> np.ndarray:
    """Index true labels into `classes`: `UNLABELLED` if missing, ``len(classes)`` if never seen.

    Spelling is forgiven where that leaves no doubt: 1.0 is 1, and YES is yes.
    """
    exact = {as_text(label): i for i, label in enumerate(classes)}
    folded = {text.casefold(): i for text, i in exact.items()}
    if len(folded) < len(exact):
        folded = {}
    codes, distinct = pd.factorize(as_labels(labels))
    texts = map(as_text, distinct)
    found = [exact.get(text, folded.get(text.casefold(), len(classes))) for text in texts]
    return np.array([*found, UNLABELLED])[codes]
