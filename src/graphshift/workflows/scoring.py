"""Finished predictions against true labels, beside source-only and the best constant."""

import difflib
import re
from collections import Counter
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from graphshift.core import labels, metrics
from graphshift.core.errors import InputError, listing, note, quote
from graphshift.workflows import spot_check


def index_truth(given: np.ndarray, classes: np.ndarray, minus_one: labels.MinusOne) -> np.ndarray:
    """True labels as indices into `classes`: negative if missing, ``len(classes)`` for a class it lacks."""
    codes, distinct = pd.factorize(np.asarray(given, object))
    texts = np.array([*map(labels.as_text, distinct), ""], dtype=object)
    known = [labels.as_text(label) for label in classes]
    if minus_one == "unlabelled":
        texts[texts == "-1"] = ""
    found = set(texts) - {""}
    for ours, theirs in (("0", "-1"), ("-1", "0")):
        if set(known) == {ours, "1"} and found == {theirs, "1"}:
            note(f"the source has classes {ours} and 1, so the true label {theirs} was scored as {ours}")
            texts[texts == theirs] = ours
    truth, texts = labels.match(texts, classes)[codes], texts[codes]
    strange = sorted(set(texts[truth == len(classes)]))
    if not strange:
        return truth
    if "-1" in strange and minus_one is None:
        raise InputError(
            "-1 is not one of the source's classes, so it could be a new class or mean 'no label'; "
            "say which with --minus-one class or --minus-one unlabelled"
        )
    if len(strange) == len(found) or _renumbered(found, known):
        raise InputError(
            f"the labels ({listing(sorted(found))}) are not named like the source's classes "
            f"({listing(known)}); rename them to match"
        )
    for text, times in Counter(texts[truth == len(classes)]).items():
        if times <= 2 and _looks_mistyped(text, known):
            raise InputError(
                f"the label {quote(text)} looks like a slip, as the classes are {listing(known, 12)}; "
                "correct it, or leave it empty if it is unknown"
            )
    count = int((truth == len(classes)).sum())
    note(f"true labels that the source lacks count as errors: {count:,} in all, of {listing(strange)}")
    return truth


def _looks_mistyped(text: str, known: list[str]) -> bool:
    """Whether it is a word among numbers, or a near miss of a class that differs in more than a number."""
    if all(isinstance(labels.parse(name), int) for name in known):
        return not isinstance(labels.parse(text), int)
    word, *names = (re.sub(r"\d+", "", name.casefold()) for name in (text, *known))
    return word not in names and bool(difflib.get_close_matches(word, names, cutoff=0.8))


def _renumbered(found: set[str], known: list[str]) -> bool:
    """Whether one set counts from another start, as 1 and 2 do against 0 and 1."""
    numbers = [[labels.parse(text) for text in side] for side in (found, known)]
    if len(found) != len(known) or not all(isinstance(value, int) for side in numbers for value in side):
        return False
    return len({a - b for a, b in zip(*map(sorted, numbers), strict=True)}) == 1


def score(truth: np.ndarray, proba: np.ndarray, baseline: np.ndarray, sample: np.ndarray) -> dict[str, Any]:
    """Scores on the examples that have a label, of which there must be one.

    `baseline` is source-only's prediction, and `sample` the positions drawn for the spot check.
    """
    labelled, n_classes = truth >= 0, proba.shape[1]
    ours, theirs = (p.argmax(axis=1) == truth for p in (proba, baseline))
    interval = asdict(spot_check.interval(labelled, ours, sample))
    truth, proba, baseline = truth[labelled], proba[labelled], baseline[labelled]
    matrix = metrics.confusion(truth, proba.argmax(axis=1), n_classes)
    main, constant = _scores(truth, proba), metrics.constant_scores(truth, n_classes)
    return {
        "labelled": len(truth),
        **main,
        "statement": interval.pop("statement"),
        "interval": interval,
        "source_only": _scores(truth, baseline),
        "constant": {name: constant[name] for name in main} | {"auc": None if main["auc"] is None else 0.5},
        "gained": int((ours & ~theirs).sum()),
        "lost": int((theirs & ~ours).sum()),
        "confusion": (matrix if matrix[-1].any() else matrix[:-1]).tolist(),
    }


def _scores(truth: np.ndarray, proba: np.ndarray) -> dict[str, float | None]:
    """Beyond two classes, AUC is the mean over the classes present of each against the rest."""
    found, present = metrics.scores(truth, proba), np.unique(truth)
    if found["auc"] is None and len(present) > 1:
        areas = [roc_auc_score(truth == code, proba[:, code]) for code in present[present < proba.shape[1]]]
        found["auc"] = float(np.mean(areas))
    return {name: found[name] for name in ("accuracy", "macro_f1", "auc")}
