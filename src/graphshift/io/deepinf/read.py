"""A DeepInf folder as a data set."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from graphshift.core.data import Dataset, row_ids
from graphshift.core.errors import InputError, blame
from graphshift.core.labels import UNLABELLED, canonical
from graphshift.io.csv_out import unescape
from graphshift.io.deepinf import layout
from graphshift.io.deepinf.arrays import Arrays, expect_shape, open_array
from graphshift.io.deepinf.graphs import EgoNetworks
from graphshift.io.frames import read_frame


def read_deepinf(path: str | Path, deepwalk: bool | None = None) -> Dataset:
    """Open a folder of ego networks, in DeepInf's naming or the DNAN authors', without loading them.

    Parameters
    ----------
    path : path
    deepwalk : bool, optional
        Whether the DeepWalk embedding is among the features. By default, only if the folder's manifest says
        so: the embeddings of two networks lie in unrelated coordinates.
    """
    folder, notes = Path(path), []
    with blame(folder):
        manifest = layout.Manifest.load(folder)
        if deepwalk is not None:
            manifest = replace(manifest, deepwalk=deepwalk)
        elif not manifest.deepwalk and (embedding := layout.find(folder, layout.EMBEDDING)):
            notes.append(
                f"{embedding.name} was set aside, since embeddings of two networks do not line up; "
                f'to use it, put {{"deepwalk": true}} in the folder\'s {layout.MANIFEST}'
            )
        arrays = Arrays(folder, manifest)
        count = len(arrays.adjacency)
        y = _labels(folder, count, manifest.classes)
    return Dataset(EgoNetworks(arrays, np.arange(count)), y, _ids(folder, count), "DeepInf", notes=notes)


def _labels(folder: Path, count: int, classes: list[Any] | None) -> np.ndarray | None:
    if not (folder / layout.LABEL).exists():
        return None
    stored = open_array(folder / layout.LABEL)
    stored = expect_shape(layout.LABEL, stored[:, 0] if stored.shape == (count, 1) else stored, (count,))
    values, codes = np.unique(stored.astype(float), return_inverse=True)
    names = [canonical(value) for value in values]
    if classes is not None:
        known = {None: None, UNLABELLED: None} | dict(enumerate(classes))
        if odd := [name for name in names if name not in known]:
            raise InputError(
                f"{layout.LABEL} holds {odd[0]}, but {layout.MANIFEST} lists {len(classes)} classes"
            )
        names = [known[name] for name in names]
    return None if all(name is None for name in names) else np.array(names, dtype=object)[codes]


def _ids(folder: Path, count: int) -> np.ndarray:
    path = folder / layout.EXAMPLES
    if not path.exists():
        return row_ids(count)
    table = read_frame(path, text=True, header=True)
    if "id" not in table or len(table) != count:
        raise InputError(f"{path}: must have an id column, with a row for each of the {count:,} examples")
    return np.array([unescape(text) for text in table["id"].fillna("").tolist()], dtype=object)
