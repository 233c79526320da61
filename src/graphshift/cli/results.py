"""Runs and scores as text for the terminal."""

import shlex
from pathlib import Path
from typing import Any

from graphshift.cli.terminal import paragraph, say, table

_MAX_CONFUSION = 20


def show_run(summary: dict[str, Any], out: Path) -> None:
    source, target, scores = summary["source"], summary["target"], summary["scores"]
    say(
        f"Labelled {target['examples']:,} {target['kind']} with {summary['method']}, from "
        f"{source['labelled']:,} source labels in {len(summary['classes'])} classes "
        f"({summary['seconds']:.1f} s).\n"
    )
    paragraph(summary["verdict"])
    say(_estimate(summary["estimated_accuracy"]))
    if scores:
        say(f"\nAgainst the target's own {scores['labelled']:,} labels, which training never saw:")
        _show_scores(summary["method"], scores)
    say(f"\nPredictions: {out / 'predictions.csv'}\nReport:      {out / 'report.html'}")
    if not scores or scores["interval"]["basis"] == "unknown":
        sample = out / summary["spot_check"]["file"]
        say(f"\nTo measure the accuracy, fill in the labels in {sample} and run:")
        say(f"  {shlex.join(['graphshift', 'evaluate', str(out), str(sample)])}")
        if (first := summary["spot_check"]["counted_from"]) is not None:
            say(f"Its ids count the target's examples in file order: the first is {first}.")


def show_evaluation(scores: dict[str, Any]) -> None:
    say(f"Against {scores['labelled']:,} true labels:")
    _show_scores(scores["method"], scores)
    say(_estimate(scores["estimated_accuracy"]))
    if scores["method"] != "source-only":
        say(f"Right where source-only is wrong: {scores['gained']:,}. The reverse: {scores['lost']:,}.")
    names = [str(name)[:20] for name in scores["classes"]]
    if len(names) > _MAX_CONFUSION:
        say(f"\nThe confusion matrix has {len(names)} classes; --json prints it.")
        return
    say("\nConfusion matrix (rows are true classes, columns are predictions):")
    rows = zip([*names, "(not in the source)"], scores["confusion"], strict=False)
    table([("", *names), *((name, *counts) for name, counts in rows)])


def _estimate(estimate: dict[str, float]) -> str:
    return "Estimated accuracy, without target labels: {value:.0%} ({low:.0%} to {high:.0%})".format(
        **estimate
    )


def _show_scores(method: str, scores: dict[str, Any]) -> None:
    named = {"source-only": scores["source_only"], "constant": scores["constant"]}
    rows = [("", "accuracy", "macro-F1", "AUC")]
    for name, row in ({method: scores} | {key: row for key, row in named.items() if key != method}).items():
        auc = "-" if row["auc"] is None else f"{row['auc']:.3f}"
        rows.append((name, f"{row['accuracy']:.1%}", f"{row['macro_f1']:.1%}", auc))
    table(rows)
    if scores["interval"]["basis"] != "all":
        say()
        paragraph(scores["statement"])
