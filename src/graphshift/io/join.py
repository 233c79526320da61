"""Putting a file's chunks back together."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from graphshift.core.data import Dataset, Examples, OpenEnded
from graphshift.core.errors import InputError
from graphshift.core.graphs import GraphSet, Labels, offsets_of
from graphshift.io import frames


def join(parts: list[Dataset]) -> Dataset:
    """Consecutive chunks as one data set."""
    if len(parts) == 1:
        return parts[0]
    labels = [np.full(len(part), None) if part.y is None else part.y for part in parts]
    X = _join_examples([part.X for part in parts])
    smiles = [part.smiles for part in parts if part.smiles is not None]
    return replace(
        parts[-1],
        X=X,
        y=np.concatenate(labels),
        ids=np.concatenate([part.ids for part in parts]),
        skipped=[row for part in parts for row in part.skipped],
        smiles=np.concatenate(smiles) if smiles else None,
        layout=parts[-1].layout | ({"width": int(X.shape[-1])} if sparse.issparse(X) else {}),
    )


def _join_examples(parts: list[Any]) -> Examples:
    if isinstance(parts[0], pd.DataFrame):
        return frames.join_frames(parts)
    if isinstance(parts[0], GraphSet):
        if any(part.attribute_names != parts[0].attribute_names for part in parts):
            raise InputError("some graphs have node fields that the source and the other graphs lack")
        return GraphSet(
            offsets_of(np.concatenate([part.sizes for part in parts])),
            offsets_of(np.concatenate([part.degrees for part in parts])),
            np.concatenate([part.indices for part in parts]),
            np.concatenate([part.attributes for part in parts]),
            parts[0].attribute_names,
            _join_labels([part.node_labels for part in parts], [part.n_nodes for part in parts]),
            _join_labels([part.edge_labels for part in parts], [len(part.indices) for part in parts]),
        )
    for part in parts:
        part.resize(part.shape[0], max(other.shape[1] for other in parts))
    joined = sparse.vstack(parts, format="csr")
    return OpenEnded(joined) if isinstance(parts[0], OpenEnded) else joined


def _join_labels(parts: Sequence[Labels | None], counts: Sequence[int]) -> Labels | None:
    if not any(parts):
        return None
    filled = [part or Labels(np.zeros(n, np.int32), ("",)) for part, n in zip(parts, counts, strict=True)]
    merged = Labels.of([name for part in filled for name in part.names])
    starts = offsets_of(np.array([len(part.names) for part in filled]))
    return merged.take(
        np.concatenate([part.codes + start for part, start in zip(filled, starts, strict=False)])
    )
