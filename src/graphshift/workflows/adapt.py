"""From a source and a target to a folder of predictions, a model, a summary and a report."""

import json
import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from graphshift.auto.assess import estimate_accuracy
from graphshift.auto.assessment import Assessment
from graphshift.core import labels, model_file
from graphshift.core.data import Dataset
from graphshift.core.errors import InputError, blame, collect_notes, note
from graphshift.core.estimator import Adapter
from graphshift.core.files import whole_folder
from graphshift.core.params import check_params
from graphshift.core.progress import track
from graphshift.core.registry import lookup, make
from graphshift.io.read import read
from graphshift.report.evidence import Evidence, gather
from graphshift.workflows import run_folder, scoring, spot_check, summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_STAGES = ("reading", "fitting", "predicting", "estimating accuracy", "writing the report")


@dataclass(frozen=True, eq=False)
class Run:
    """What `adapt` made.

    Attributes
    ----------
    folder : Path
    model : Adapter
    ids : ndarray of shape (n_target,)
    proba : ndarray of shape (n_target, n_classes)
        Rows that gave no example, and are empty in predictions.csv, are left out.
    assessment : Assessment
    summary : dict
        The content of summary.json.
    evidence : Evidence
        The samples behind the figures.
    """

    folder: Path
    model: Adapter
    ids: np.ndarray
    proba: np.ndarray
    assessment: Assessment
    summary: dict[str, Any]
    evidence: Evidence

    @property
    def predictions(self) -> np.ndarray:
        return self.model.classes_[self.proba.argmax(axis=1)]

    def figures(self) -> dict[str, "Figure"]:
        """The report's plots as new matplotlib figures, by name."""
        from graphshift.report.figures import draw

        return draw(self.evidence)


def adapt(
    source: str | Path | Dataset,
    target: str | Path | Dataset,
    out: str | Path,
    *,
    method: str = "auto",
    params: Mapping[str, Any] | None = None,
    label: str | None = None,
    id: str | None = None,
    ignore: Sequence[str] = (),
    minus_one: labels.MinusOne = None,
    decimal: str | None = None,
    seed: int = 0,
    device: str = "auto",
    overwrite: bool = False,
    resume: bool = False,
) -> Run | None:
    """Do what ``graphshift adapt`` does. The keywords are its options, and `params` is ``--set``.

    Labels in the target only score the finished predictions. Under torchrun every process fits, and all
    but the first then return None.
    """
    started, out, params = time.perf_counter(), Path(out), dict(params or {})
    leader = os.environ.get("RANK", "0") == "0"
    paths = [None if isinstance(data, Dataset) else str(data) for data in (source, target)]
    names = paths[0] or "the source", paths[1] or "the target"
    options: dict[str, Any] = {"method": method, "label": label, "id": id, "ignore": ignore, "seed": seed}
    options |= {"minus-one": minus_one, "decimal": decimal, "device": None if device == "auto" else device}
    stages = iter(track(_STAGES, "Adapting"))

    with _keeping_notes(leader) as notes:
        next(stages)
        model = _build(method, params, seed, device)
        seed = seed if model.random_state is None else model.random_state
        if leader:
            run_folder.check(out, overwrite, paths)
        if not isinstance(source, Dataset):
            source = read(source, label=label, id=id, ignore=ignore, decimal=decimal)
        n_labelled = _count_labels(source, names[0], minus_one)
        if not isinstance(target, Dataset):
            target = read(target, label=label, id=id, ignore=ignore, decimal=decimal, layout=source.layout)
        for message in (*source.notes, *target.notes):
            note(message)

        next(stages)
        checkpoint = run_folder.prepare_checkpoint(out, resume)
        with blame(" and ".join(names)):
            model.fit(source, X_target=target.X, minus_one=minus_one, checkpoint=checkpoint)
        if not leader:
            return None

        with whole_folder(out, overwrite) as folder:
            next(stages)
            model.save(folder / run_folder.MODEL)
            # The saved model makes the predictions, so that `predict` is sure to repeat them.
            with blame(names[1]):
                proba = model_file.load(folder / run_folder.MODEL).predict_proba(target.X)

            next(stages)
            assessment = estimate_accuracy(
                model, source.X, source.y, target.X, minus_one=minus_one, proba=proba
            )
            if method == "source-only":
                assessment = replace(assessment, baseline=proba)
            sample = spot_check.draw(len(target), seed)
            scores = _score(target, names[1], model.classes_, minus_one, proba, assessment.baseline, sample)

            next(stages)
            evidence = gather(model, source, target, proba, assessment, seed)
            run_folder.write_predictions(folder, target, model.classes_, proba, assessment.baseline)
            sample_record = run_folder.write_sample(folder, out, target, sample)
            record = {
                "method": method,
                "description": lookup(method).summary,
                "params": model.get_params(deep=False),
                "seed": seed,
                "minus_one": minus_one,
                "source": summary.describe_data(source, paths[0], "source", n_labelled),
                "target": summary.describe_data(target, paths[1], "target", _count_given(target)),
                **summary.describe_outcome(model, proba, assessment),
                "scores": scores,
                "warnings": notes,
                "spot_check": sample_record,
                "layout": summary.layout(source, target),
                "command": summary.command(paths, out, options, params),
                "versions": summary.versions(),
                "seconds": round(time.perf_counter() - started, 2),
            }
            record = summary.plain(record)
            _write_report(folder, record, evidence)
        if checkpoint is not None:
            checkpoint.unlink(missing_ok=True)
        next(stages, None)
    return Run(out, model, target.ids, proba, assessment, record, evidence)


@contextmanager
def _keeping_notes(pass_on: bool) -> Iterator[list[str]]:
    """Collect notes for the summary, and hand them on to the caller once the work is done."""
    with collect_notes() as notes:
        yield notes
    for message in notes if pass_on else ():
        note(message)


def _build(method: str, params: dict[str, Any], seed: int, device: str) -> Adapter:
    known = make(method).get_params()
    if device == "cuda" and "device" not in known:
        note(f"{method} runs on the CPU, so --device cuda made no difference")
    shared = {name: value for name, value in (("random_state", seed), ("device", device)) if name in known}
    model = make(method, **shared | params)
    check_params(model)
    return model


def _count_labels(source: Dataset, name: str, minus_one: labels.MinusOne) -> int:
    with blame(name):
        if source.y is None:
            hint = "name the column or variable that holds them with --label, or swap SOURCE and TARGET"
            raise InputError(f"no labels were found, and the source needs some; {hint}")
        return int((labels.encode(source.y, minus_one).codes >= 0).sum())


def _count_given(target: Dataset) -> int:
    return 0 if target.y is None else int(pd.notna(target.y).sum())


def _score(
    target: Dataset,
    name: str,
    classes: np.ndarray,
    minus_one: labels.MinusOne,
    proba: np.ndarray,
    baseline: np.ndarray,
    sample: np.ndarray,
) -> dict[str, Any] | None:
    """Scores against the target's own labels. Labels that cannot be scored never cost the user the run."""
    if target.y is None:
        return None
    try:
        truth = scoring.index_truth(target.y, classes, minus_one)
    except InputError as error:
        note(f"{name} was not scored: {error}")
        return None
    return scoring.score(truth, proba, baseline, sample) if (truth >= 0).any() else None


def _write_report(folder: Path, record: dict[str, Any], evidence: Evidence) -> None:
    # Imported late, so that a mistake in the input is reported without waiting for matplotlib.
    from graphshift.report.page import render

    (folder / run_folder.SUMMARY).write_text(json.dumps(record, indent=2) + "\n", encoding="utf-8")
    (folder / run_folder.REPORT).write_text(render(record, evidence), encoding="utf-8")
