"""The parts of summary.json that describe the data, the outcome and how to repeat the run."""

import ast
import platform
import shlex
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from graphshift.auto.assessment import Assessment
from graphshift.core.data import Dataset
from graphshift.core.estimator import Adapter
from graphshift.core.graphs import Graphs, GraphSet

_LIBRARIES = ("numpy", "scipy", "sklearn", "pandas", "numba", "torch", "rdkit")


def describe_data(data: Dataset, path: str | None, role: str, labelled: int) -> dict[str, Any]:
    X = data.X
    kind = "rows"
    if isinstance(X, Graphs):
        kind = (
            "molecules"
            if data.smiles is not None
            else "ego networks"
            if X.take(np.arange(1)).ego
            else "graphs"
        )
    return {
        "name": f"the {role}" if path is None else Path(path).name or path,
        "path": path,
        "format": data.format,
        "kind": kind,
        "examples": len(data),
        "labelled": labelled,
        "columns": None if isinstance(X, Graphs) else X.shape[1],
        "nodes": X.n_nodes if isinstance(X, GraphSet) else None,
        "edges": len(X.indices) // 2 if isinstance(X, GraphSet) else None,
        "skipped": [{"position": row.position, "id": row.id, "reason": row.reason} for row in data.skipped],
    }


def describe_outcome(model: Adapter, proba: np.ndarray, assessment: Assessment) -> dict[str, Any]:
    predicted = proba.argmax(axis=1)
    shares = {
        "source": assessment.source_shares,
        "target": assessment.target_shares,
        "predicted": np.bincount(predicted, minlength=proba.shape[1]) / len(proba),
    }
    shift = ("separability", "overlap", "barely_overlap", "source_accuracy", "chance")
    return {
        "verdict": assessment.verdict,
        "estimated_accuracy": {name: getattr(assessment, name) for name in ("value", "low", "high")},
        "shift": {name: getattr(assessment, name) for name in shift},
        "classes": model.classes_,
        "class_shares": {
            side: dict(zip(model.classes_, values, strict=True)) for side, values in shares.items()
        },
        "candidates": getattr(model, "candidates_", []),
        "differs_from_source_only": (predicted != assessment.baseline.argmax(axis=1)).sum(),
    }


def layout(source: Dataset, target: Dataset) -> dict[str, Any]:
    """What `evaluate` needs to find ids and labels in a labelled copy of the target."""
    both = source.layout | {key: value for key, value in target.layout.items() if value is not None}
    return {key: both[key] for key in ("id", "label", "width") if key in both}


def versions() -> dict[str, str]:
    """Of Python, graphshift, and those libraries behind the predictions that are loaded."""
    found = {"graphshift": version("graphshift"), "python": platform.python_version()}
    return found | {name: str(sys.modules[name].__version__) for name in _LIBRARIES if name in sys.modules}


def command(
    paths: list[str | None], out: Path, options: dict[str, Any], params: dict[str, Any]
) -> str | None:
    """The shell command that repeats a run; None if the data or a parameter exists only in Python."""
    if paths[0] is None or paths[1] is None:
        return None
    words = [
        "graphshift",
        "adapt",
        *(f"./{path}" if path.startswith("-") else path for path in paths[:2] if path),
    ]
    for name, given in {"out": out, **options}.items():
        for value in given if isinstance(given, list | tuple) else [given]:
            words += [] if value is None else [f"--{name}", str(value)]
    for name, value in params.items():
        text = repr(value.tolist() if isinstance(value, np.ndarray | np.generic) else value)
        try:
            ast.literal_eval(text)
        except (ValueError, SyntaxError):
            return None
        bare = (
            isinstance(value, str)
            and value.isalpha()
            and value.lower() not in ("none", "null", "true", "false")
        )
        words += ["--set", f"{name}={value if bare else text}"]
    return shlex.join([*words, "--overwrite"])


def plain(value: Any) -> Any:
    """The value in the types that strict JSON has."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, float):
        return value if np.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)
