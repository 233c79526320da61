"""Opening a DeepInf folder's arrays, and checking that they belong together."""

from pathlib import Path

import numpy as np
import pandas as pd

from graphshift.core.data import blocks
from graphshift.core.errors import InputError
from graphshift.io.deepinf import layout

_LARGEST = np.finfo(np.float32).max


def open_array(path: Path) -> np.ndarray:
    """Memory-map an array of numbers. This route cannot unpickle."""
    if not path.is_file():
        raise InputError(f"the DeepInf folder lacks {path.name}")
    try:
        array = np.lib.format.open_memmap(path, mode="r")
    except Exception as error:  # A damaged header can fail anywhere in Python's own parser.
        raise InputError(
            f"{path.name} is damaged, cut short, or holds Python objects, which are never loaded"
        ) from error
    if array.dtype.kind not in "biuf":
        raise InputError(f"{path.name} must hold numbers, not {array.dtype}")
    return np.asarray(array)


def expect_shape(name: str, array: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    if array.shape != shape:
        raise InputError(f"{name} has shape {array.shape}, but the other files call for {shape}")
    return array


class Arrays:
    """The memory-mapped arrays of one folder. A copy sent to another process maps the files anew."""

    def __init__(self, folder: Path, manifest: layout.Manifest) -> None:
        self.folder, self.manifest = folder.resolve(), manifest
        path = layout.find(folder, layout.ADJACENCY) or folder / layout.ADJACENCY[0]
        self.adjacency = open_array(path)
        shape = self.adjacency.shape
        if len(shape) != 3 or shape[1] != shape[2] or 0 in shape:
            raise InputError(f"{path.name} must hold one square matrix per example, but has shape {shape}")
        self.influence = expect_shape(
            layout.INFLUENCE, open_array(folder / layout.INFLUENCE), (*shape[:2], 2)
        )
        self.vertex_id = expect_shape(layout.VERTEX_ID, open_array(folder / layout.VERTEX_ID), shape[:2])
        features = _table(folder / layout.VERTEX_FEATURE)
        self.names = _feature_names(features.shape[1], manifest.features)
        self.tables = [features]
        if manifest.deepwalk:
            self.tables.append(_embedding(folder, len(features)))
            self.names += [f"deepwalk[{i}]" for i in range(self.tables[1].shape[1])]
        self._check_examples(len(features))

    def __reduce__(self) -> tuple[type, tuple[Path, layout.Manifest]]:
        return Arrays, (self.folder, self.manifest)

    def _check_examples(self, n_vertices: int) -> None:
        for rows in blocks(len(self.adjacency), 65536):
            ids = self.vertex_id[rows]
            if ids.dtype.kind == "f" and (ids != np.round(ids)).any():
                raise InputError(f"{layout.VERTEX_ID} must hold whole numbers")
            if ids.max() >= n_vertices:
                raise InputError(
                    f"{layout.VERTEX_ID} refers to vertex {ids.max():.0f}, "
                    f"but {layout.VERTEX_FEATURE} has only {n_vertices:,} rows"
                )
            flags = self.influence[rows]
            if ((flags != 0) & (flags != 1)).any():
                raise InputError(f"{layout.INFLUENCE} must hold only 0 and 1")
            if not flags[:, -1, 1].all() or flags[:, :-1, 1].any():
                raise InputError(f"{layout.INFLUENCE} must mark each example's last node, alone, as the ego")


def _table(path: Path) -> np.ndarray:
    table = open_array(path)
    if table.ndim != 2 or 0 in table.shape:
        raise InputError(f"{path.name} must have a row per vertex, but has shape {table.shape}")
    return _finite(path, table)


def _finite(path: Path, table: np.ndarray) -> np.ndarray:
    if any((np.abs(table[rows]) > _LARGEST).any() for rows in blocks(len(table), 65536)):
        raise InputError(f"{path.name} holds a value that is infinite, or too large for single precision")
    return table


def _feature_names(width: int, given: list[str] | None) -> list[str]:
    if given is None:
        usual = width == len(layout.NETWORK_FEATURES)
        return list(layout.NETWORK_FEATURES) if usual else [f"vertex feature {i + 1}" for i in range(width)]
    if len(set(given)) != width or len(given) != width:
        raise InputError(
            f"{layout.VERTEX_FEATURE} has {width} columns, but {layout.MANIFEST} names {len(set(given))}"
        )
    return list(given)


def _embedding(folder: Path, n_vertices: int) -> np.ndarray:
    """A row per vertex, of zeros for any that the file leaves out."""
    path = layout.find(folder, layout.EMBEDDING)
    if path is None:
        raise InputError(f"the DeepInf folder lacks {' or '.join(layout.EMBEDDING)}")
    if path.suffix == ".npy":
        table = _table(path)
        missing = n_vertices - len(table)
        return np.pad(table, ((0, missing), (0, 0))) if missing > 0 else table
    try:
        with path.open("rb") as file:
            count, width = map(int, file.readline().split())
            lines = pd.read_csv(file, sep=r"\s+", header=None, dtype=float).to_numpy()
    except ValueError as error:
        raise InputError(
            f"{path.name} must start with two counts, then give an id and a vector a line"
        ) from error
    if lines.shape != (count, width + 1) or np.isnan(lines).any():
        raise InputError(f"{path.name} should hold {count:,} vectors of {width} numbers; is it cut short?")
    ids = lines[:, 0]
    if ids.min() < 0 or ids.max() >= n_vertices or (ids != np.round(ids)).any():
        raise InputError(f"{path.name} has an id that is no row of {layout.VERTEX_FEATURE}")
    table = np.zeros((n_vertices, width), np.float32)
    table[ids.astype(np.int64)] = _finite(path, lines[:, 1:])
    return table
