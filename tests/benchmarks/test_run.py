import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphshift as gs
from graphshift.benchmarks import authors, engines, protocol, suites, tables
from graphshift.cli import main
from graphshift.core.data import as_examples
from graphshift.core.metrics import constant_scores
from tests.examples import shapes

COLUMNS = ["suite", "task", "method", "label_rate", "seed", "accuracy", "macro_f1", "auc", "seconds"]


def test_the_command_writes_results_tables_and_figures(labs, tmp_path, capsys):
    out = tmp_path / "out"
    options = "--methods rls,tca --seeds 2 --label-rate 0.1 --label-rate 1 --sweep lambda1=1,10".split()  # noqa: SIM905
    assert main(["benchmark", *map(str, labs), "--out", str(out), *options]) == 0
    runs = pd.read_csv(out / "results.csv")
    assert list(runs.columns) == COLUMNS
    assert set(runs["method"]) == {"constant", "rls lambda1=1", "rls lambda1=10", "tca"}
    assert len(runs) == 4 * 2 * 2 * 2
    assert runs["task"][0] == "'=a_1.csv-b.csv"
    means = 100 * runs.query("method == 'tca' and label_rate == 0.1").groupby("seed")["accuracy"].mean()
    cell = f"{means.mean():.1f} ± {means.std():.1f}"
    assert cell in capsys.readouterr().out
    assert cell in (out / "results.md").read_text("utf-8")
    assert r"=a\_1.csv" in (out / "results.tex").read_text("utf-8")
    assert {path.name for path in out.glob("*.png")} == {
        "own-label-rates.png",
        "own-10-sweeps.png",
        "own-100-sweeps.png",
    }


def test_it_resumes_after_a_kill_in_mid_line(labs, tmp_path, monkeypatch):
    whole = gs.benchmark(labs, tmp_path, methods=["rls"], seeds=2, label_rates=[1 / 3])
    table = tmp_path / "results.csv"
    table.write_bytes(table.read_bytes()[:-5])
    repeated = []
    monkeypatch.setattr(engines, "run", lambda job: repeated.append(job.key) or protocol.run(job))
    resumed = gs.benchmark(labs, tmp_path, methods=["rls"], seeds=2, label_rates=[1 / 3])
    assert len(repeated) == 1
    pd.testing.assert_frame_equal(resumed.drop(columns="seconds"), whole.drop(columns="seconds"))


def test_a_foreign_results_file_is_left_alone(labs, tmp_path):
    (tmp_path / "results.csv").write_text("my,own")
    with pytest.raises(gs.InputError, match="not a benchmark's"):
        gs.benchmark(labs, tmp_path, methods=["rls"])
    assert (tmp_path / "results.csv").read_text() == "my,own"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"methods": ["dnan"]}, "can only take graphs"),
        ({"methods": ["rls"], "params": {"epochs": 1}}, "none of the methods"),
        ({"methods": ["rls"], "sweeps": {"xi": [1, 0]}}, "xi must be"),
        ({"label_rates": [5]}, "label rate"),
        ({"tasks": ["none"]}, "no task matches"),
    ],
)
def test_bad_options_are_refused_before_any_run(labs, tmp_path, options, message):
    with pytest.raises(gs.InputError, match=message):
        gs.benchmark(labs, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


@given(st.lists(st.integers(1, 50), min_size=1, max_size=5), st.floats(0.01, 1))
def test_a_label_rate_draws_that_share_of_each_class(sizes, rate):
    codes = np.repeat(np.arange(len(sizes)), sizes)
    drawn = np.bincount(codes[suites.draw(codes, rate, np.random.default_rng(0))])
    assert drawn.tolist() == [max(1, round(rate * size)) for size in sizes]


def test_the_skewed_and_unshifted_forms(labs):
    thinned = [
        np.bincount(pair.load(0)[1].y.astype(int)).tolist() for pair in suites.own(labs, {}, "skewed").pairs
    ]
    assert thinned == [[8, 40], [40, 8]] * 2
    source, target = suites.own(labs, {}, "no-shift").pairs[0].load(0)
    assert sorted([*source.X.index, *target.X.index]) == list(range(80))


def test_markup_in_a_name_stays_text():
    table = tables.Table("50% | <b>", [["a|b", r"\x{}"], ["[c]", "1 ± 2"]])
    assert table.markdown().splitlines()[::2] == [r"50% \| \<b\>", r"| a\|b | \\x{} |", r"| \[c\] | 1 ± 2 |"]
    assert r"\textbackslash{}x\{\}" in table.latex()
    assert r"50\%" in table.latex()


def test_the_authors_protocol_is_marked_and_cannot_lose_to_the_constant(labs, tmp_path):
    runs = gs.benchmark(labs, tmp_path, methods=["rls"], seeds=1, authors_protocol=True)
    assert set(runs["suite"]) == {"own (uses target labels)"}
    f1 = runs.pivot(index="task", columns="method", values="binary_f1")
    assert (f1["rls"] >= f1["constant"]).all()


def test_the_authors_split_gives_their_constant(data):
    y = gs.read(data / "tu/IMDB-BINARY.zip").y.astype(int)
    assert constant_scores(y[authors.split(len(y))[2]], 2)["binary_f1"] == pytest.approx(0.718, abs=0.001)


@pytest.mark.parametrize(
    ("suite", "sizes"),
    [
        ("reuters", (1237, 1208)),
        ("digits", (1800, 2000)),
        ("heart", (303, 294)),
        ("tu-density", (2168, 2169)),
    ],
)
def test_suites_load(data, suite, sizes):
    source, target = suites.find(suite).pairs[0].load(0)
    assert (source.X.shape[0], target.X.shape[0]) == (len(source.y), len(target.y)) == sizes


def test_the_example_of_adding_a_method(labs, tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/adding-a-method.md").read_text("utf-8")
    (tmp_path / "nearest_mean.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    monkeypatch.syspath_prepend(tmp_path)
    try:
        runs = gs.benchmark(
            labs, tmp_path / "out", methods=["nearest-mean"], seeds=1, plugins=["nearest_mean"]
        )
        graphs, y = shapes()
        gs.make("nearest-mean").fit(graphs, y, graphs).save(tmp_path / "model.zip")
        assert gs.load(tmp_path / "model.zip").score(as_examples(graphs), y) > 0.9
    finally:
        gs.METHODS.pop("nearest-mean", None)
    assert runs.query("method == 'nearest-mean'")["accuracy"].min() > 0.8
