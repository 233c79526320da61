"""Predictions as a table, and labelling a file of any length with a saved model."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from graphshift.core import model_file
from graphshift.core.data import Dataset, blocks, take
from graphshift.core.errors import InputError, blame, note
from graphshift.core.estimator import Adapter
from graphshift.core.files import whole_file
from graphshift.io.csv_out import write_csv
from graphshift.io.join import join
from graphshift.io.read import read_chunks
from graphshift.io.streams import split_address

DECIMALS = 8


def all_ids(data: Dataset, first_row: int = 0) -> np.ndarray:
    """The ids in file order, with those of the skipped rows in their places."""
    places = [row.position - first_row - earlier for earlier, row in enumerate(data.skipped)]
    return np.insert(np.asarray(data.ids, object), places, [row.id for row in data.skipped])


def prediction_table(
    data: Dataset, classes: np.ndarray, proba: np.ndarray, first_row: int = 0
) -> pd.DataFrame:
    """id, prediction and p_<class> for every row of a file from `first_row` on; empty for skipped rows."""
    ids = all_ids(data, first_row)
    count = len(ids)
    rows = np.delete(np.arange(count), [row.position - first_row for row in data.skipped])
    predicted = np.full(count, "", dtype=object)
    names = np.array([str(label) for label in classes], dtype=object)
    predicted[rows] = names[proba.argmax(axis=1)]
    chances = np.full((count, len(classes)), np.nan)
    chances[rows] = np.round(proba.astype(float), DECIMALS)
    table = pd.DataFrame(chances, columns=[f"p_{name}" for name in names])
    return pd.concat([pd.DataFrame({"id": ids, "prediction": predicted}), table], axis=1)


def predict(
    model: str | Path,
    data: str | Path,
    out: str | Path,
    *,
    id: str | None = None,
    ignore: Sequence[str] = (),
    decimal: str | None = None,
) -> int:
    """Write predictions for `data` to the CSV file `out`, a piece at a time, and return their number.

    `model` is a model.zip, or a folder that `adapt` wrote.
    """
    model, out = Path(model) / "model.zip" if Path(model).is_dir() else Path(model), Path(out)
    with blame(data):
        data_file = split_address(data)[0]
    if out.exists() and any(file.exists() and out.samefile(file) for file in (model, data_file)):
        raise InputError(f"{out}: is one of the inputs; choose another name for the predictions")
    fitted = model_file.load(model)
    if not isinstance(fitted, Adapter):
        raise InputError(f"{model}: holds a {type(fitted).__name__}, not a model")
    chunks = read_chunks(data, id=id, ignore=ignore, decimal=decimal, layout=fitted.layout_)
    rows = predicted = pieces_with_gaps = 0
    with whole_file(out) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
        for chunk, proba in _predict_chunks(fitted, chunks, data):
            table = prediction_table(chunk, fitted.classes_, proba, rows)
            write_csv(table, stream, header=rows == 0)
            rows, predicted = rows + len(table), predicted + len(chunk)
            pieces_with_gaps += bool(chunk.skipped)
        if not predicted:
            raise InputError(f"{data}: no row holds an example that can be read")
    if pieces_with_gaps > 1:
        note(f"in all, {rows - predicted:,} of {rows:,} rows have an empty prediction")
    return predicted


def _predict_chunks(
    model: Adapter, chunks: Iterable[Dataset], name: object
) -> Iterator[tuple[Dataset, np.ndarray]]:
    """Each chunk with its probabilities.

    Rounding errors depend on how examples are batched. They are therefore regrouped into the blocks that
    `predict_proba` forms from a whole file, so that the output matches `adapt`'s to the last digit.
    """
    waiting: deque[Dataset] = deque()
    unscored: list[Dataset] = []
    scored = np.empty((0, len(model.classes_)))
    for chunk in chain(chunks, [None]):
        if chunk is not None:
            waiting.append(chunk)
            unscored += [chunk] if len(chunk) else []
        count = sum(map(len, unscored))
        if ready := count if chunk is None else blocks(count + 1)[-1].start:
            with blame(name):
                data = join(unscored)
                scored = np.vstack([scored, model.predict_proba(take(data.X, slice(ready)))])
            rest = slice(ready, None)
            unscored = (
                [Dataset(take(data.X, rest), None, data.ids[rest], data.format)] if ready < count else []
            )
        while waiting and len(waiting[0]) <= len(scored):
            done = waiting.popleft()
            yield done, scored[: len(done)]
            scored = scored[len(done) :]
