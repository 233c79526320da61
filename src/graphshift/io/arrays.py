"""Matrices in NumPy and MATLAB files."""

import math
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from graphshift.core import labels
from graphshift.core.data import Dataset, Matrix, row_ids
from graphshift.core.errors import InputError, listing, note, quote
from graphshift.io.label_cells import parse_labels
from graphshift.io.limits import check_columns, check_unpacked
from graphshift.io.mat_check import check_variable
from graphshift.io.options import Options
from graphshift.io.streams import open_zip, parsing

_FEATURES = r"features?|feas?|fts|data|x"
_LABELS = r"labels?|class(?:es)?|targets?|gnd|y"
_SPARSE_PARTS = {
    "data",
    "indices",
    "indptr",
    "format",
    "shape",
    "row",
    "col",
    "coords",
    "offsets",
    "_is_array",
}

Shapes = Mapping[str, tuple[int, ...]]


def read_npy(path: Path, options: Options) -> Dataset:
    with parsing("a NumPy array"):
        X = np.asarray(np.load(path, mmap_mode="r", allow_pickle=False))
        return _dataset("npy", {"X": X.shape}, lambda name: X, options)


def read_npz(path: Path, options: Options) -> Dataset:
    with parsing("an npz file"), open_zip(path), np.load(path, allow_pickle=False) as archive:
        variables = {}
        if {"format", "shape", "data"} <= set(archive):
            variables["X"] = sparse.load_npz(path)
        for name in [name for name in archive if not variables or name not in _SPARSE_PARTS]:
            with parsing(f"plain numbers or text in {quote(name)}"):
                variables[name] = np.asarray(archive[name])
        return _dataset("npz", {k: v.shape for k, v in variables.items()}, variables.__getitem__, options)


def read_mat(path: Path, options: Options) -> Dataset:
    from scipy.io import matlab

    with parsing("a MATLAB file"), path.open("rb") as stream:
        if (version := matlab.matfile_version(stream)[0]) == 2:
            raise InputError("this is a MATLAB 7.3 file; save it again with save(..., '-v7')")
        listed = matlab.whosmat(stream)
        cells = sum(shape[-1] if kind == "sparse" else math.prod(shape) for _, shape, kind in listed)
        check_unpacked(cells, path.stat().st_size)

        def load(name: str) -> Any:
            if version == 1:
                check_variable(stream, [entry[0] for entry in listed].index(name))
            return matlab.loadmat(stream, variable_names=[name])[name]

        return _dataset("mat", {name: shape for name, shape, _ in listed}, load, options)


def _dataset(kind: str, shapes: Shapes, load: Callable[[str], Any], options: Options) -> Dataset:
    name = _features(shapes, options.part)
    label = _partner(shapes, name, _LABELS, options.label, options)
    id_ = _partner(shapes, name, "ids?", options.id, options)
    if options.part is None and (unused := [other for other in shapes if other not in (name, label, id_)]):
        note(f"variables were set aside: {listing(unused)}")
    X = _matrix(name, load(name))
    y = None if label is None else _vector(label, load(label))
    if _samples_are_columns(name, shapes, y, options.layout.get("width")):
        X = X.T
        note(f"{quote(name)} holds an example in each column")
    check_columns(X.shape[1])
    if X.shape[0] > 2**20 + 64 * X.size:
        raise InputError(f"{quote(name)} claims {X.shape[0]:,} examples, but holds only {X.size:,} values")
    ids = row_ids(X.shape[0]) if id_ is None else _vector(id_, load(id_)).astype(str).astype(object)
    for other, values in ((label, y), (id_, ids)):
        if values is not None and len(values) != X.shape[0]:
            raise InputError(
                f"{quote(name)} has shape {X.shape}, but {quote(other)} has {len(values):,} values"
            )
    if y is not None and all(isinstance(value, str | None) for value in y):
        y = parse_labels([value or "" for value in y])
    X = sparse.csr_array(X) if sparse.issparse(X) else X
    return Dataset(X, y, ids, kind, layout={"width": int(X.shape[1])})


def _named(shapes: Shapes, pattern: str) -> list[str]:
    return [name for name in shapes if re.fullmatch(pattern, name, re.IGNORECASE)]


def _features(shapes: Shapes, wanted: str | None) -> str:
    if wanted is not None:
        if wanted in shapes or len(_named(shapes, re.escape(wanted))) == 1:
            return wanted if wanted in shapes else _named(shapes, re.escape(wanted))[0]
        raise InputError(f"there is no variable {quote(wanted)}, only {listing(shapes)}")
    matrices = [name for name, shape in shapes.items() if len(shape) == 2 and min(shape) > 1]
    found = _named(shapes, _FEATURES) or matrices
    if not found:
        raise InputError(f"there is no matrix of features, such as X; found {listing(shapes) or 'nothing'}")
    if len(found) > 1:
        raise InputError(
            f"it holds several matrices ({listing(found)}); add one to the file's name, as in FILE:{found[0]}"
        )
    return found[0]


def _partner(shapes: Shapes, name: str, usual: str, wanted: str | None, options: Options) -> str | None:
    """The variable that goes with the features: y for X, Ys for Xs, train_labels for train_data.

    A name given for the source may be missing from a target, or be the other domain's in the same file.
    """
    found = []
    for pattern in (rf"()(?:{_FEATURES})(.*)", rf"(.*?)(?:{_FEATURES})()"):
        if parts := re.fullmatch(pattern, name, re.IGNORECASE):
            found += _named(shapes, f"{re.escape(parts[1])}(?:{usual}){re.escape(parts[2])}")
    if wanted is not None and not (options.layout and found and options.part):
        if named := _named(shapes, re.escape(wanted)):
            return named[0]
        if not options.layout:
            raise InputError(f"there is no variable {quote(wanted)}, only {listing(shapes)}")
    found = sorted({*(found or _named(shapes, usual))} - {name})
    if len(found) > 1:
        raise InputError(f"{listing(found)} could each go with {quote(name)}; choose with --label or --id")
    return found[0] if found else None


def _samples_are_columns(name: str, shapes: Shapes, y: np.ndarray | None, width: int | None) -> bool:
    """Told by the source's width, else by the number of labels, else by the other domain's matrix."""
    rows, columns = shapes[name]
    if rows == columns:
        note(f"{quote(name)} is square, and was read with an example in each row")
        return False
    if width in (rows, columns):
        return width == rows
    if y is not None:
        return len(y) == columns
    others = [shapes[other] for other in _named(shapes, f"(?:{_FEATURES}).+") if len(shapes[other]) == 2]
    return any(shape[0] == rows and shape[1] not in (columns, 1) for shape in others)


def _matrix(name: str, X: Any) -> Matrix:
    if X.ndim != 2 or 0 in X.shape or X.dtype.kind not in "biuf":
        raise InputError(f"{quote(name)} must be a matrix of real numbers, not {X.dtype} of shape {X.shape}")
    if hasattr(X, "check_format"):
        X.check_format(full_check=True)
        if (np.diff(X.indptr) < 0).any():  # which SciPy overlooks if the last offset is 0
            raise InputError(f"the sparse matrix {quote(name)} is damaged")
    return X if X.dtype.isnative else X.astype(X.dtype.newbyteorder())


def _vector(name: str, values: Any) -> np.ndarray:
    if sum(length > 1 for length in values.shape) > 1:
        raise InputError(f"{quote(name)} must hold one value per example, but has shape {values.shape}")
    if sparse.issparse(values):
        check_unpacked(max(values.shape), values.nnz)
        values = sparse.coo_array(_matrix(name, values)).toarray()
    if values.dtype == object:  # a MATLAB cell array
        return labels.as_labels([cell.item() if cell.size else None for cell in values.ravel()])
    return labels.as_labels(values.ravel().astype(str) if values.dtype.kind == "S" else values.ravel())
