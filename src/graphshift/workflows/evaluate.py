"""Scoring a saved run against true labels."""

from pathlib import Path
from typing import Any

import numpy as np

from graphshift.core.errors import InputError, blame, listing, note, quote
from graphshift.core.labels import UNLABELLED, MinusOne
from graphshift.io.csv_out import unescape
from graphshift.workflows import run_folder, scoring, summary
from graphshift.workflows.id_matching import NOWHERE, first_number, locate
from graphshift.workflows.true_labels import read_labels


def evaluate(
    run: str | Path,
    labels: str | Path,
    *,
    label: str | None = None,
    id: str | None = None,
    minus_one: MinusOne = None,
) -> dict[str, Any]:
    """Score the run in a folder that `adapt` wrote. The result is what ``evaluate --json`` prints.

    Parameters
    ----------
    labels : path
        to-label.csv filled in; any table of ids and labels; or a copy of the target that has labels.
    label, id : str, optional
        Its columns, where they have neither the usual names nor the run's.
    minus_one : {"class", "unlabelled"}, optional
        What the label -1 means; by default, what it meant in the run.
    """
    saved = run_folder.load(Path(run))
    record = saved.summary
    classes = np.array(record["classes"], dtype=object)
    ids, given = read_labels(labels, label, id, record["layout"], classes)
    with blame(labels):
        codes = scoring.index_truth(given, classes, minus_one or record["minus_one"])
        if not (codes >= 0).any():
            raise InputError(f"there are no labels yet; fill some in with {listing(classes, 12)}")
        truth = _by_row(ids, codes, saved)
        if lost := int((truth[~saved.predicted] >= 0).sum()):
            note(f"labelled rows that have no prediction were left out: {lost:,}")
        if not (truth[saved.predicted] >= 0).any():
            raise InputError("none of the labelled rows has a prediction")
    scores = scoring.score(truth[saved.predicted], saved.proba, saved.baseline, saved.sample)
    about = {name: record[name] for name in ("method", "classes", "estimated_accuracy")}
    return summary.plain(about | {"examples": len(saved.proba)} | scores)


def _by_row(ids: np.ndarray | None, codes: np.ndarray, saved: run_folder.SavedRun) -> np.ndarray:
    """The class of each row of the target."""
    if ids is None:
        if len(codes) != len(saved.ids):
            raise InputError(
                f"there are {len(codes):,} rows and no ids, but the target has {len(saved.ids):,} rows; "
                "add a column called id, or name one with --id"
            )
        if first_number(saved.ids) is None:
            note("the labels have no ids, and were matched to the target by row order")
        return codes
    known = set(saved.ids)
    names = [name if name in known else unescape(name) for name in ids]
    rows = locate(names, saved.ids.tolist(), np.flatnonzero(saved.predicted)[saved.sample].tolist())
    placed, strangers = (rows != NOWHERE) & (codes >= 0), ids[(rows == NOWHERE) & (codes >= 0)]
    if not placed.any():
        raise InputError(
            f"none of its ids ({listing(strangers, 3)}) is among the run's ({listing(saved.ids[:3])}, ...); "
            "choose the column with --id, or if a spreadsheet rewrote them, import that column as text"
        )
    if len(strangers):
        note(f"labels whose id is not in the run were left out: {len(strangers):,}, for {listing(strangers)}")
    truth = np.full(len(saved.ids), UNLABELLED)
    truth[rows[placed]] = codes[placed]
    if (clash := truth[rows[placed]] != codes[placed]).any():
        raise InputError(f"the id {quote(ids[placed][clash][0])} is listed with different labels")
    return truth
