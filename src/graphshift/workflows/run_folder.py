"""The folder that `adapt` writes and `evaluate` reads."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from graphshift.core.data import Dataset
from graphshift.core.errors import InputError, collect_notes, note
from graphshift.core.files import check_folder
from graphshift.io.csv_out import unescape, write_csv
from graphshift.io.frames import read_frame
from graphshift.workflows.id_matching import first_number
from graphshift.workflows.predict import all_ids, prediction_table

PREDICTIONS, BASELINE = "predictions.csv", "source-only.csv"
MODEL, SUMMARY, REPORT = "model.zip", "summary.json", "report.html"


def check(out: Path, overwrite: bool, inputs: Sequence[str | None]) -> None:
    """Refuse, before any work is spent, a folder that cannot or must not be written."""
    nearest = next(folder for folder in (out, *out.absolute().parents) if os.path.lexists(folder))
    if nearest != out and not nearest.is_dir():
        raise InputError(f"{out}: cannot write there ({nearest} is not a folder)")
    if nearest.is_dir() and not os.access(nearest, os.R_OK | os.W_OK | os.X_OK):
        raise InputError(f"{out}: cannot write there (permission denied)")
    check_folder(out, overwrite)
    outputs = {out.resolve() / name for name in (PREDICTIONS, BASELINE, MODEL, SUMMARY, REPORT)}
    for path in inputs:
        if path is not None and Path(path).resolve() in outputs:
            raise InputError(f"{path}: is an input, and would be overwritten; choose another output folder")


def checkpoint_path(out: Path) -> Path:
    """The hidden file beside `out` in which neural training keeps its state."""
    return out.resolve().parent / f".{out.resolve().name}.graphshift-checkpoint"


def prepare_checkpoint(out: Path, resume: bool) -> Path | None:
    """The checkpoint to pass to `fit`, emptied unless resuming; None if none can be written."""
    path = checkpoint_path(out)
    if resume and not path.exists():
        note("there was no checkpoint to resume from, so the run started afresh")
    path.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(path.parent, os.W_OK):
        return None
    if not resume:
        path.unlink(missing_ok=True)
    return path


def write_predictions(
    folder: Path, target: Dataset, classes: np.ndarray, proba: np.ndarray, baseline: np.ndarray
) -> None:
    for name, values in ((PREDICTIONS, proba), (BASELINE, baseline)):
        write_csv(prediction_table(target, classes, values), folder / name)


def write_sample(folder: Path, out: Path, target: Dataset, sample: np.ndarray) -> dict[str, Any]:
    """Write to-label.csv, and return its record for the summary.

    Labels that someone typed into an earlier run's file in `out` are never overwritten: that file serves
    again if it lists the same sample, and otherwise the new sample takes another name.
    """
    drawn = [str(name) for name in target.ids[sample]]
    for number in count(1):
        name = "to-label.csv" if number == 1 else f"to-label-{number}.csv"
        listed, filled = _earlier_sample(out / name)
        if not filled:
            write_csv(pd.DataFrame({"id": drawn, "label": ""}), folder / name)
            break
        note(f"{out / name} has been edited, so it was kept")
        if listed == drawn:
            break
    return {"file": name, "ids": drawn, "examples": sample, "counted_from": first_number(all_ids(target))}


def _earlier_sample(path: Path) -> tuple[list[str], bool]:
    """The ids in a sample file, and whether it holds anything else."""
    if not path.exists():
        return [], False
    try:
        with collect_notes():
            table = read_frame(path, text=True, header=True)
    except InputError:
        return [], True
    return [unescape(str(name)) for name in table.iloc[:, 0]], bool(table.iloc[:, 1:].notna().any(axis=None))


@dataclass(frozen=True, eq=False)
class SavedRun:
    """`ids` and `predicted` cover every row of the target; the other arrays, the rows that were predicted."""

    summary: dict[str, Any]
    ids: np.ndarray
    predicted: np.ndarray
    proba: np.ndarray
    baseline: np.ndarray
    sample: np.ndarray


def load(folder: Path) -> SavedRun:
    for name in (SUMMARY, PREDICTIONS, BASELINE):
        if not (folder / name).is_file():
            cause = f"has no {name}" if folder.is_dir() else "no such folder"
            raise InputError(f"{folder}: {cause}; name a folder that 'graphshift adapt' wrote")
    try:
        summary = json.loads((folder / SUMMARY).read_text(encoding="utf-8"))
        classes = [str(label) for label in summary["classes"]]
        ids, predicted, proba = _read_predictions(folder / PREDICTIONS, classes)
        other_ids, _, baseline = _read_predictions(folder / BASELINE, classes)
        sample = np.array(summary["spot_check"]["examples"], dtype=np.int64)
        if ids[predicted][sample].tolist() != summary["spot_check"]["ids"] or not (
            np.array_equal(ids, other_ids) and len(proba) == len(baseline) == summary["target"]["examples"]
        ):
            raise ValueError("their rows do not agree")
    except (ValueError, LookupError, TypeError) as error:
        raise InputError(
            f"{folder}: {SUMMARY}, {PREDICTIONS} or {BASELINE} was changed after the run ({error}); "
            "restore it, or run adapt again"
        ) from error
    return SavedRun(summary, ids, predicted, proba, baseline, sample)


def _read_predictions(path: Path, classes: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    table = pd.read_csv(path, dtype=str, na_filter=False)
    for name in ("id", "prediction"):
        escaped = table[name].str.startswith("'")
        table.loc[escaped, name] = [unescape(text) for text in table.loc[escaped, name]]
    predicted = (table["prediction"] != "").to_numpy()
    proba = table.loc[predicted, [f"p_{name}" for name in classes]].to_numpy(float, copy=True)
    choices = pd.Index(classes).get_indexer(table["prediction"][predicted])
    # Rounding can tie the two likeliest classes; the written prediction settles it.
    proba[np.arange(len(proba)), choices] += 1e-12
    if not np.array_equal(proba.argmax(axis=1), choices):
        raise ValueError("a prediction is not the likeliest class")
    return table["id"].to_numpy(object), predicted, proba
