"""Results as Markdown and LaTeX tables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from graphshift.benchmarks import authors, suites

SCORES = {"accuracy": "accuracy", "macro_f1": "macro-F1", "auc": "ROC AUC", "binary_f1": "binary F1"}
_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "±": r"$\pm$"}
_LATEX |= {mark: f"${mark}$" for mark in "<>|"} | {mark: f"\\{mark}" for mark in "&%$#_{}"}
_LATEX |= {"[": "{[}", "*": "{*}"}


@dataclass(frozen=True)
class Table:
    caption: str
    rows: Sequence[Sequence[str]]

    def markdown(self) -> str:
        header, *body = [[_markdown(cell) for cell in row] for row in self.rows]
        lines = [f"| {' | '.join(row)} |" for row in [header, ["---"] + ["---:"] * (len(header) - 1), *body]]
        return "\n".join([_markdown(self.caption), "", *lines] if self.caption else lines)

    def latex(self) -> str:
        header, *body = [" & ".join(map(_latex, row)) + r" \\" for row in self.rows]
        opening = rf"\begin{{tabular}}{{l{'r' * (len(self.rows[0]) - 1)}}}"
        table = [opening, r"\hline", header, r"\hline", *body, r"\hline", r"\end{tabular}"]
        return "\n".join([r"\begin{table}", rf"\caption{{{_latex(self.caption)}}}", *table, r"\end{table}"])


def _markdown(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&]|\b_|_\b", r"\\\g<0>", " ".join(text.split()))


def _latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in " ".join(text.split()))


def lead_score(runs: pd.DataFrame) -> str:
    """Binary F1 under the DNAN authors' protocol; otherwise macro-F1 for graphs and accuracy for vectors."""
    if "graphs" not in runs:
        return "accuracy"
    if runs["suite"].str.endswith(authors.MARK).all():
        return "binary_f1"
    return "macro_f1" if runs["graphs"].any() else "accuracy"


def seed_means(runs: pd.DataFrame, column: str, tasks: int) -> pd.Series:
    """The mean over the tasks for each seed that has all of them, so that rows can be compared."""
    by_seed = runs.groupby("seed")[column]
    return by_seed.mean()[by_seed.count() == tasks]


def spread(values: pd.Series) -> str:
    """Mean and standard deviation, in percent."""
    values = 100 * values.dropna()
    if len(values) < 2:
        return f"{values.iloc[0]:.1f}" if len(values) else ""
    return f"{values.mean():.1f} ± {values.std():.1f}"


def _task_order(runs: pd.DataFrame) -> list[str]:
    suite = suites.SUITES.get(runs["suite"].iloc[0].split()[0])
    order = [pair.name for pair in suite.pairs] if suite else []
    return sorted(set(runs["task"]), key=lambda task: (order.index(task) if task in order else 0, task))


def by_task(runs: pd.DataFrame) -> Table:
    """For one suite at one label rate: the lead score on each task, then each score's mean over them."""
    lead, tasks = lead_score(runs), _task_order(runs)
    scores = [lead] + [name for name in SCORES if name != lead and name in runs and runs[name].notna().any()]
    costs = [name for name in ("seconds", "parameters") if name in runs]
    rows = [["method", *tasks, *(f"mean {SCORES[name]}" for name in scores), *costs, "seeds"]]
    for method, own in runs.groupby("method", sort=False):
        cells = [spread(own.loc[own["task"] == task, lead]) for task in tasks]
        cells += [spread(seed_means(own, name, len(tasks))) for name in scores]
        means = own[costs].mean()
        cells += [f"{means[n]:,.{2 if n == 'seconds' else 0}f}" if means[n] > 0 else "" for n in costs]
        rows.append([str(method), *cells, str(own["seed"].nunique())])
    suite, rate = runs.iloc[0][["suite", "label_rate"]]
    return Table(f"{suite}, {100 * rate:g}% labels: {SCORES[lead]} in %, mean ± deviation over seeds", rows)


def all_tables(runs: pd.DataFrame) -> Iterator[Table]:
    return (by_task(part) for _, part in runs.groupby(["suite", "label_rate"]))


def write(runs: pd.DataFrame, folder: Path) -> None:
    made = list(all_tables(runs))
    (folder / "results.md").write_text("".join(f"{table.markdown()}\n\n" for table in made), "utf-8")
    (folder / "results.tex").write_text("".join(f"{table.latex()}\n\n" for table in made), "utf-8")
