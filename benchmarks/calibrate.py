"""Fit the constants of the accuracy estimate, and validate them by leaving whole suites out.

Reads the `auto` runs that accuracy.sh records. With --write, replaces the package's calibration.json.
"""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd

from graphshift.auto.signals import Signals, estimate
from graphshift.benchmarks.results import Results
from graphshift.benchmarks.tables import Table

HERE = Path(__file__).parent
COVERAGE = 0.9


def load() -> pd.DataFrame:
    """Each suite weighs the same, and within it the plain form as much as the other two together."""
    runs = pd.concat([Results(HERE / "results" / name).read() for name in ("auto-vectors", "auto-graphs")])
    runs = runs[runs["method"] == "auto"].reset_index(drop=True)
    runs["signals"] = [Signals(**numbers) for numbers in runs["signals"]]
    runs["family"] = runs["suite"].str.split().str[0]
    runs["plain"] = runs["family"] == runs["suite"]
    runs["weight"] = np.where(runs["plain"], 1, 0.5) / runs.groupby(["suite", "label_rate"])[
        "seed"
    ].transform("size")
    return runs


def fit_weights(runs: pd.DataFrame) -> dict[str, float]:
    runs = runs[[not signals.barely_overlap for signals in runs["signals"]]]
    terms, root = (
        pd.DataFrame([signals.terms() for signals in runs["signals"]]),
        np.sqrt(runs["weight"].to_numpy()),
    )
    skill = np.array([signals.skill(a) for signals, a in zip(runs["signals"], runs["accuracy"], strict=True)])
    solution = np.linalg.lstsq(terms.to_numpy() * root[:, None], skill * root)[0]
    return dict(zip(terms, solution.round(3).tolist(), strict=True))


def estimates(runs: pd.DataFrame, calibration: dict) -> pd.DataFrame:
    found = [estimate(signals, calibration) for signals in runs["signals"]]
    return runs.join(pd.DataFrame(found, runs.index, ["value", "low", "high"]))


def fit(runs: pd.DataFrame) -> dict:
    """The reach is the least that covers nine runs in ten, each judged by the other suites' weights."""
    weights = {family: fit_weights(runs[runs["family"] != family]) for family in set(runs["family"])}
    for reach in np.arange(0.05, 0.3, 0.005).round(3).tolist():
        judged = pd.concat(
            estimates(part, {"weights": weights[family], "reach": reach})
            for family, part in runs.groupby("family")
        )
        if (
            np.average(judged["accuracy"].between(judged["low"], judged["high"]), weights=judged["weight"])
            >= COVERAGE
        ):
            break
    return {"weights": fit_weights(runs), "reach": reach}


def validate(runs: pd.DataFrame) -> Table:
    judged = pd.concat(
        estimates(part, fit(runs[runs["family"] != name])) for name, part in runs.groupby("family")
    )
    judged["error"] = (judged["value"] - judged["accuracy"]).abs()
    judged["within range"] = judged["accuracy"].between(judged["low"], judged["high"])
    judged["width"] = judged["high"] - judged["low"]
    measures = ["error", "within range", "width"]
    means = 100 * judged.groupby(["plain", "suite", "label_rate"])[measures].mean().unstack().swaplevel(
        axis=1
    )
    means = means[[(rate, name) for rate in (0.05, 1.0) for name in measures]]
    lines = means.loc[True].copy()
    lines.loc["mean"], lines.loc["skewed and no-shift forms"] = lines.mean(), means.loc[False].mean()
    header = ["left-out suite", *(f"{name}, {'5%' if rate < 1 else 'all'} labels" for rate, name in means)]
    cells = lines.map(lambda value: "" if pd.isna(value) else f"{value:.1f}")
    return Table("", [header, *([name, *row] for name, row in cells.iterrows())])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true")
    runs = load()
    calibration = json.dumps(fit(runs), indent=2)
    if parser.parse_args().write:
        (HERE.parent / "src/graphshift/auto/calibration.json").write_text(calibration + "\n")
    print(calibration, validate(runs).markdown(), sep="\n")


if __name__ == "__main__":
    main()
