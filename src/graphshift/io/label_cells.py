"""Labels as files spell them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from graphshift.core import columns, labels
from graphshift.core.columns import GAPS
from graphshift.core.errors import listing, note

_ALWAYS_GAPS = {"n/a", "#n/a", "<na>"}


def parse_labels(texts: Sequence[str] | np.ndarray) -> np.ndarray:
    """Typed labels as plain values, with None for a missing one."""
    codes, distinct = pd.factorize(np.asarray(texts, dtype=object))
    return np.array([_parse(text) for text in distinct], dtype=object)[codes]


def _parse(text: str) -> Any:
    text = " ".join(text.split())
    if re.fullmatch(r"[-+\u2212]?\d+([.,]0{1,2})?", text):
        text = unicodedata.normalize("NFKC", text).replace("\u2212", "-").replace(",", ".")
    return labels.parse(text)


def tidy_labels(y: np.ndarray | None) -> np.ndarray | None:
    """Merge spellings that differ in letter case, and blank other programs' marks for "no value"."""
    if y is None:
        return None
    counts = Counter(y.tolist())
    words = [label for label, _ in counts.most_common() if isinstance(label, str)]
    real = [word for word in words if word.lower() not in GAPS]
    if not real and any(isinstance(label, int | float) for label in counts):
        gaps = words
    else:
        # NA is a class among codes such as EU and AS; None and "-" are classes among any words.
        codes = bool(real) and all(word.isupper() and len(word) <= 5 for word in real)
        gaps = [w for w in words if w.lower() in _ALWAYS_GAPS or w == "NULL" or (w == "NA" and not codes)]
    if gaps:
        note(f"{listing(gaps)} in the labels was read as 'no label'")
    changes: dict[Any, Any] = dict.fromkeys(gaps)
    commonest: dict[str, str] = {}
    for word in real:
        # Case can be all that tells classes apart: a and A, or the genotypes Aa and aa.
        folded = columns.key(word).removesuffix(".")
        if len(set(folded)) > 1 and (usual := commonest.setdefault(folded, word)) != word:
            changes[word] = usual
    if merged := [word for word, usual in changes.items() if usual]:
        note(f"labels were merged with a commoner spelling (letter case, full stop): {listing(merged)}")
    if changes:
        y = np.array([changes.get(label, label) for label in y], dtype=object)
    return y if any(changes.get(label, label) is not None for label in counts) else None
