"""Rewrite the generated tables and figures in the docs from the files in benchmarks/results.

A table stands between `<!-- table NAME -->` and `<!-- end -->`, where NAME is a function below.
"""

import re
from pathlib import Path

import calibrate
import pandas as pd

from graphshift.benchmarks import authors, figures
from graphshift.benchmarks.results import Results
from graphshift.benchmarks.run import GROUPS
from graphshift.benchmarks.tables import Table, by_task, seed_means, spread

ROOT = Path(__file__).parents[1]
VECTORS = ["office-caltech", "reuters", "digits", "amazon-reviews", "heart"]
GRAPHS = ["tu-density", "herg", "influence", "twitch", "imdb-reddit"]
RATES = {0.05: "5% labels", 1.0: "all labels"}
NEURAL = GROUPS["dnan-paper"]

# Binary F1 as Wu and Rostami (2024) report it in their Tables 5 to 8, in the order of NEURAL.
PAPER_IMDB_REDDIT = (63.4, 63.9, 63.7, 63.6, 63.6, 64.0, 63.3, 63.8, 64.0, 64.2)
PAPER_REDDIT_IMDB = (72.3, 72.0, 73.6, 71.1, 74.1, 71.4, 73.4, 72.3, 74.2, 74.9)
PAPER_EGO = (41.8, 43.6, 42.1, 43.4, 41.0, 43.2, 43.4, 45.4, 45.6, 45.9)
PAPER_MINUTES = {"dann": 10, "mdd": 260, "diva": 14, "sdat": 12, "biwaa": 899, "toalign": 10, "dnan": 10}
PAPER_OFFICE = {"tca": 46.2, "gfk": 42.95, "tkl": 51.12, "tjm": 46.33, "jgsa": 50.0, "bda": 47.15}


def load(*names):
    """The runs, with `score` as macro-F1 on graph suites and accuracy on the others."""
    runs = pd.concat(
        [Results(ROOT / "benchmarks/results" / name).read() for name in names], ignore_index=True
    )
    on_graphs = runs["suite"].str.split().str[0].isin(GRAPHS)
    return runs.assign(score=runs["macro_f1"].where(on_graphs, runs["accuracy"]))


def means(runs, suite, rate, method, column="score"):
    """The suite's mean for each seed on which the method ran all tasks."""
    own = runs[(runs["suite"] == suite) & (runs["label_rate"] == rate)]
    return seed_means(own[own["method"] == method], column, own["task"].nunique())


def gains(runs, suite, rate, method="auto", over="source-only"):
    return (means(runs, suite, rate, method) - means(runs, suite, rate, over)).dropna()


def signed(value):
    return "" if pd.isna(value) else f"{100 * value:+.1f}"


def plain(value):
    return "" if pd.isna(value) else f"{100 * value:.1f}"


def headline():
    runs = load("auto-vectors", "auto-graphs")
    rows = [["suite", "data", *(f"{rate}: source-only → auto" for rate in RATES.values())]]
    kinds = ["photographs", "news", "handwriting", "reviews", "patients", "molecules, proteins", "molecules"]
    for suite, kind in zip(VECTORS + GRAPHS, [*kinds, "ego networks"], strict=False):
        ends = [
            [plain(means(runs, suite, rate, m).mean()) for m in ("source-only", "auto")] for rate in RATES
        ]
        rows.append([suite, kind, *(" → ".join(pair) for pair in ends)])
    return Table("", rows)


def auto():
    runs = load("auto-vectors", "auto-graphs")
    rows = [
        [
            "suite",
            "labels",
            "constant",
            "source-only",
            "auto",
            "gain",
            "AUC, source-only",
            "AUC, auto",
            "seeds",
        ]
    ]
    for rate in RATES:
        for suite in VECTORS + GRAPHS:
            if len(gain := gains(runs, suite, rate)):
                scores = [spread(means(runs, suite, rate, method)) for method in ("source-only", "auto")]
                aucs = [plain(means(runs, suite, rate, m, "auc").mean()) for m in ("source-only", "auto")]
                constant = plain(means(runs, suite, rate, "constant").mean())
                rows.append(
                    [suite, f"{rate:.0%}", constant, *scores, signed(gain.mean()), *aucs, str(len(gain))]
                )
            if suite == VECTORS[-1]:
                gain = pd.Series([gains(runs, name, rate).mean() for name in VECTORS]).mean()
                rows.append(["mean of these five", f"{rate:.0%}", "", "", "", signed(gain), "", "", ""])
    return Table("", rows)


def harm():
    runs = load("auto-vectors", "auto-graphs")
    forms = {f"skewed, {half} half": ("skewed", f"thin {half}") for half in ("first", "second")}
    forms["no shift"] = ("no-shift", "")
    found = pd.DataFrame(
        {
            f"{name}, {words}": {
                suite: gains(runs[runs["task"].str.endswith(ending)], f"{suite} {form}", rate).mean()
                for suite in VECTORS + GRAPHS[:3]
            }
            for name, (form, ending) in forms.items()
            for rate, words in RATES.items()
        }
    )
    found.loc["mean"] = found.mean()
    return Table("", [["suite", *found], *([suite, *map(signed, row)] for suite, row in found.iterrows())])


def skada():
    runs, ours = load("skada"), load("auto-vectors")
    cells = [(suite, rate) for rate in RATES for suite in VECTORS]
    rows = [["method", *(f"{suite}, {rate:.0%}" for suite, rate in cells)]]
    for method in ["source-only", *(name for name in runs["method"].unique() if name.startswith("skada"))]:
        title = method.removeprefix("skada-").replace(" classifier=", ", ")
        rows.append([title, *(plain(means(runs, *cell, method).mean()) for cell in cells)])
    return Table("", [*rows, ["auto", *(plain(means(ours, *cell, "auto")[0]) for cell in cells)]])


def ablation():
    runs = load("ablation")
    worth = runs.groupby(["method", "suite"])["score"].mean().unstack()
    worth = (
        (worth.loc["nothing"] - worth)
        .drop("nothing")
        .loc[lambda t: [m for m in runs["method"].unique() if m in t.index]]
    )
    families = worth.T.groupby(lambda suite: suite.split()[0]).mean().T
    left_out = pd.concat([families.drop(columns=suite).mean(axis=1) for suite in families], axis=1)
    columns = {
        "vector suites": worth[VECTORS].mean(axis=1),
        "skewed": worth[[f"{suite} skewed" for suite in VECTORS]].mean(axis=1),
        "easy, skewed": worth["easy skewed"],
        "tu-density": worth["tu-density"],
        "herg, 5% labels": worth["herg"],
        "influence": worth["influence"],
        "best suite": families.max(axis=1),
        "mean of all": families.mean(axis=1),
        "least, one suite left out": left_out.min(axis=1),
    }
    return Table(
        "",
        [["part", *columns], *([part, *map(signed, row)] for part, row in pd.DataFrame(columns).iterrows())],
    )


def estimate():
    return calibrate.validate(calibrate.load())


def dgl_rates(suite):
    runs = load(f"dgl-{suite}")
    rates, methods = sorted(runs["label_rate"].unique()), ["constant", "source-only", *GROUPS["dgl-paper"]]
    rows = [["method", *(f"{rate:.0%}" for rate in rates)]]
    rows += [[m, *(spread(means(runs, suite, rate, m)) for rate in rates)] for m in methods]
    return [*rows, ["seeds", *(str(len(means(runs, suite, rate, "dgl-svm"))) for rate in rates)]]


def dgl_office():
    rows = dgl_rates("office-caltech")
    published = {"method": "published, 100%"} | PAPER_OFFICE
    return Table("", [[*row, str(published.get(row[0], ""))] for row in rows])


def dgl_reuters():
    return Table("", dgl_rates("reuters"))


def dgl_open_points():
    runs, suites = load("dgl-open-points"), ("office-caltech", "reuters")
    rows = [[m, *(spread(means(runs, suite, 0.05, m)) for suite in suites)] for m in runs["method"].unique()]
    return Table("", [["method", *suites], *rows])


def neural_rows(runs, suite, setting=""):
    """The suite's runs of all ten methods at one setting, under their plain names."""
    own = runs[runs["suite"] == suite].copy()
    own["method"] = own["method"].str.removesuffix(setting)
    order = {name: i for i, name in enumerate(["constant", *NEURAL])}
    return own[own["method"].isin(order)].sort_values("method", key=lambda names: names.map(order))


def by_method(columns):
    table = pd.DataFrame(columns).reindex(["constant", *NEURAL]).dropna(how="all").astype(object).fillna("")
    return Table("", [["method", *table], *([method, *map(str, row)] for method, row in table.iterrows())])


def imdb_reddit():
    runs = load("neural-short")
    honest = neural_rows(runs, "imdb-reddit", " epochs=3").groupby("method", sort=False)
    theirs = neural_rows(runs, f"imdb-reddit {authors.MARK}", " epochs=3")
    theirs = theirs.pivot(index="method", columns="task", values="binary_f1").map(plain)
    return by_method(
        {
            "macro-F1": honest["macro_f1"].mean().map(plain),
            "AUC": honest["auc"].mean().map(plain),
            "I→R, ours †": theirs["IMDB-REDDIT"],
            "I→R, paper †": pd.Series(PAPER_IMDB_REDDIT, NEURAL),
            "R→I, ours †": theirs["REDDIT-IMDB"],
            "R→I, paper †": pd.Series(PAPER_REDDIT_IMDB, NEURAL),
        }
    )


def neural_cost():
    own = (
        neural_rows(load("neural-time"), "imdb-reddit", " epochs=3 hidden=128")
        .set_index("method")
        .loc[[*NEURAL]]
    )
    return by_method(
        {
            "seconds": own["seconds"].round(1),
            "parameters": own["parameters"].map("{:,.0f}".format),
            "paper, minutes": pd.Series(PAPER_MINUTES).astype(str),
        }
    )


def mutagenicity():
    own = neural_rows(load("neural"), "tu-density")
    return Table("", by_task(own.drop(columns=["seconds", "parameters", "binary_f1"])).rows)


def ego(runs, suite, setting=""):
    own = neural_rows(runs, suite, setting)
    scores = {"auc": "AUC", "macro_f1": "macro-F1", "binary_f1": "binary F1"}
    return {
        name: pd.Series({m: plain(means(own, suite, 1.0, m, score).mean()) for m in own["method"].unique()})
        for score, name in scores.items()
    }


def influence():
    paper = {"paper's four networks, binary F1 †": pd.Series(PAPER_EGO, NEURAL)}
    return by_method(ego(load("neural"), "influence") | paper)


def twitch():
    short = ego(load("neural-short"), "twitch", " epochs=1")
    return by_method(ego(load("neural"), "twitch") | {f"{name}, one epoch": c for name, c in short.items()})


def main():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        text = re.sub(
            r"(<!-- table (\w+) -->\n).*?(<!-- end -->)",
            lambda match: f"{match[1]}{globals()[match[2]]().markdown()}\n{match[3]}",
            page.read_text("utf-8"),
            flags=re.DOTALL,
        )
        page.write_text(text, "utf-8")
    pictures = {
        "label-rates": figures.label_rates(
            load("dgl-office-caltech").query("label_rate < 1 and method != 'constant'")
        ),
        "dgl-sweeps": figures.sweeps(load("dgl-sweeps").query("suite == 'office-caltech'")),
        "dnan-sweeps": figures.sweeps(load("neural-sweeps")),
    }
    for name, figure in pictures.items():
        figure.savefig(ROOT / f"docs/figures/{name}.png", dpi=80)


if __name__ == "__main__":
    main()
