"""A node table's columns as features that mean the same in every network."""

import hashlib

import numpy as np
import pandas as pd

from graphshift.core import columns
from graphshift.core.errors import InputError, listing, note, quote
from graphshift.features.table import TableEncoder
from graphshift.features.vectors import dense

CODE_WIDTH = 16


def encode_nodes(frame: pd.DataFrame) -> tuple[np.ndarray, list[str]]:
    """A row of numbers per user, with NaN for a gap, and the names of its columns.

    Each network is encoded without sight of the other, so one column per category would not line up. A
    category becomes a code computed from its name instead: the same everywhere, and zeros for a gap.
    """
    if not any(columns.key(name) not in columns.ID_NAMES for name in frame.columns):
        return np.zeros((len(frame), 0)), []
    encoder = TableEncoder().fit(frame, frame)
    matrix = encoder.transform(frame)
    if encoder.categories:
        note(f"node columns read as categories: {listing(encoder.categories)}")
    parts, names, start = [], [], 0
    for name, categories in encoder.categories.items():
        parts.append(matrix[:, start : start + len(categories)] @ np.array([_code(c) for c in categories]))
        names += [f"{columns.key(name)}[{i}]" for i in range(CODE_WIDTH)]
        start += len(categories)
    numbers = dense(matrix[:, start:])
    if (too_large := (np.abs(numbers) > np.finfo(np.float32).max).any(axis=0)).any():
        name = encoder.numbers[too_large.argmax()]
        raise InputError(f"column {quote(name)} holds an infinite or huge value; leave it empty if unknown")
    return np.hstack([*parts, numbers]), names + [columns.key(name) for name in encoder.numbers]


def _code(category: str) -> np.ndarray:
    """Numbers between -1 and 1. Up to `CODE_WIDTH` such codes are linearly independent, like one-hot ones."""
    digest = hashlib.blake2b(category.encode(), digest_size=CODE_WIDTH).digest()
    return np.frombuffer(digest, np.uint8) / 127.5 - 1
