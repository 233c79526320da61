"""The papers' figures: score by label rate, parameter sweeps, and UMAP views of the embeddings."""

import re
import warnings
from collections.abc import Sequence
from itertools import cycle, groupby, product
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from graphshift.benchmarks.protocol import CONSTANT, Key
from graphshift.benchmarks.results import Results
from graphshift.benchmarks.tables import SCORES, lead_score, seed_means
from graphshift.core.errors import require

_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")


def write(runs: pd.DataFrame, folder: Path) -> None:
    """Draw whichever figures the runs allow."""
    for suite, own in runs.groupby("suite"):
        if own["label_rate"].nunique() > 1:
            _save(label_rates(own), folder, f"{suite} label rates")
        for rate, part in own.groupby("label_rate"):
            if (figure := sweeps(part)) is not None:
                _save(figure, folder, f"{suite} {100 * rate:g} sweeps")


def _save(figure: Figure, folder: Path, name: str) -> None:
    figure.savefig(folder / (re.sub(r"\W+", "-", name).strip("-") + ".png"), dpi=100)


def _plot(axes: Axes, lines: dict[str, pd.Series], score: str) -> None:
    """Each line at evenly spaced positions, since the values tried are rarely on one scale."""
    steps = sorted({step for line in lines.values() for step in line.index})
    for (name, line), (marker, colour) in zip(lines.items(), cycle(product("os^", _COLOURS)), strict=False):
        colour, style = ("grey", ":") if name == CONSTANT else (colour, f"-{marker}")
        axes.plot(
            [steps.index(step) for step in line.index], 100 * line, style, color=colour, label=name, ms=4
        )
    axes.set_xticks(range(len(steps)), [f"{step:g}" for step in steps], fontsize=8)
    axes.set_ylabel(f"{SCORES[score]}, %")
    axes.spines[["top", "right"]].set_visible(False)


def _means(runs: pd.DataFrame, by: pd.Series, score: str) -> pd.Series:
    tasks = runs["task"].nunique()
    return pd.Series({step: seed_means(part, score, tasks).mean() for step, part in runs.groupby(by)})


def label_rates(runs: pd.DataFrame) -> Figure:
    figure, score = Figure((7, 4.2), layout="constrained"), lead_score(runs)
    axes = figure.subplots()
    methods = runs.groupby("method", sort=False)
    _plot(axes, {str(name): _means(own, 100 * own["label_rate"], score) for name, own in methods}, score)
    axes.set(xlabel="labelled share of the source, %", title=runs["suite"].iloc[0])
    figure.legend(loc="outside right upper", frameon=False)
    return figure


def sweeps(runs: pd.DataFrame) -> Figure | None:
    """A panel for each parameter that was run at several values; None if there is none."""
    parts = runs["method"].str.extract(r"^(?P<method>.+) (?P<name>\w+)=(?P<value>[\d.e+-]+)$")
    parts["value"] = pd.to_numeric(parts["value"], errors="coerce")
    parts = parts[parts.groupby(["method", "name"])["value"].transform("nunique") > 1]
    if parts.empty:
        return None
    panels, score = parts.groupby("name", sort=False), lead_score(runs)
    figure = Figure((3.8 * len(panels), 3.2), layout="constrained")
    all_axes = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (name, panel) in zip(all_axes, panels, strict=True):
        methods = panel.groupby("method")
        _plot(axes, {str(m): _means(runs.loc[own.index], own["value"], score) for m, own in methods}, score)
        axes.set_xlabel(str(name))
        axes.label_outer()
        axes.legend(frameon=False, fontsize=8)
    figure.suptitle(f"{runs['suite'].iloc[0]}, {100 * runs['label_rate'].iloc[0]:g}% labels")
    return figure


def write_umaps(keys: Sequence[Key], results: Results) -> None:
    """For each task, a column per method: both domains above, and the target's true classes below."""
    stored = [key for key in keys if results.embedding_path(key).exists()]
    for (suite, task, rate), group in groupby(stored, lambda key: (key[0], key[1], key[3])):
        own = list(group)
        figure = Figure((3.4 * len(own), 6.4), layout="constrained")
        for column, key in zip(figure.subplots(2, len(own), squeeze=False).T, own, strict=True):
            with np.load(results.embedding_path(key)) as arrays:
                _umap_column(column, key[2], arrays["source"], arrays["target"], arrays["target_classes"])
        figure.suptitle(task, parse_math=False)
        _save(figure, results.folder, f"{suite} {task} {100 * rate:g} umap")


def _umap_column(
    column: np.ndarray, title: str, source: np.ndarray, target: np.ndarray, y: np.ndarray
) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        points = (
            require("umap", "bench").UMAP(random_state=0, n_jobs=1).fit_transform(np.vstack([source, target]))
        )
    ours, theirs = points[: len(source)], points[len(source) :]
    classes = {f"target, class {c}": theirs[y == c] for c in np.unique(y[y >= 0])}
    for axes, groups, first in zip(
        column, ({"source": ours, "target": theirs}, classes), (0, 2), strict=True
    ):
        for i, (name, part) in enumerate(groups.items(), first):
            colour, marker = _COLOURS[i % len(_COLOURS)], "o^s"[i // len(_COLOURS) % 3]
            axes.scatter(*part.T, s=5, color=colour, marker=marker, alpha=0.6, linewidths=0, label=name)
        axes.set(xticks=[], yticks=[])
        if len(groups) <= 4:
            axes.legend(fontsize=8, markerscale=2)
    column[1].set(xlim=column[0].get_xlim(), ylim=column[0].get_ylim())
    column[0].set_title(title)
