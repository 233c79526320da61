import json
import shlex
from pathlib import Path

import pandas as pd
import pytest

from graphshift import METHODS, InputError
from graphshift.cli.adapt import parse_settings, parse_shares

PAIR = ("table-source.csv", "table-target.csv")


def test_adapt_predict_and_evaluate(graphshift, inputs):
    options = ("--method", "dgl-rls", "--set", "lambda1=2.5", "--ignore", "noise", "--seed", "3")
    status, out, err = graphshift("adapt", *PAIR, "--out", "my run", *options)
    assert (status, err) == (0, "") and "Estimated accuracy" in out
    written = Path("my run/predictions.csv").read_bytes()
    summary = json.loads(Path("my run/summary.json").read_text())
    assert (summary["params"]["lambda1"], summary["seed"], summary["source"]["columns"]) == (2.5, 3, 5)

    assert graphshift("predict", "my run/model.zip", PAIR[1], "--out", "again.csv")[0] == 0
    assert Path("again.csv").read_bytes() == written

    status, out, _ = graphshift("evaluate", "my run", PAIR[1], "--json")
    assert json.loads(out)["accuracy"] == summary["scores"]["accuracy"]
    out = graphshift("evaluate", "my run", PAIR[1])[1]
    assert all(
        word in out for word in (f"{summary['scores']['accuracy']:.1%}", "source-only", "constant", "worn")
    )

    Path("my run/predictions.csv").unlink()
    assert graphshift(*shlex.split(summary["command"])[1:])[0] == 0
    assert Path("my run/predictions.csv").read_bytes() == written


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("adapt absent.csv table-target.csv", "absent.csv: no such file"),
        ("adapt table-source.csv absent.csv", "absent.csv: no such file"),
        ("adapt one-class.csv table-target.csv", "one-class.csv: there is only one class"),
        ("adapt no-labels.csv table-target.csv", "no-labels.csv: no labels were found"),
        ("adapt minus.csv table-target.csv", "--minus-one"),
        ("adapt table-source.csv narrow.csv", "narrow.csv: the columns do not match"),
        ("adapt table-source.csv graphs-target.jsonl", "the source holds vectors"),
        ("adapt table-source.csv table-target.csv --method dgl-rsl", "did you mean 'dgl-rls'"),
        ("adapt table-source.csv table-target.csv --set nothing=1", "no parameter 'nothing'"),
        ("adapt table-source.csv table-target.csv --method rls --set lambda1=x", "lambda1 must be"),
        ("adapt table-source.csv table-target.csv --out full", "full: the output folder is not empty"),
        ("adapt table-source.csv table-target.csv --out minus.csv/run", "is not a folder"),
        ("predict cut.zip table-target.csv", "cut.zip: not a graphshift model"),
        ("evaluate full table-target.csv", "full: has no summary.json"),
        ("demo --out full", "full: the output folder is not empty"),
        ("methods [bold]x", "'[bold]x'"),
    ],
)
def test_bad_input_exits_2_with_one_line_and_writes_nothing(line, expected, graphshift, inputs):
    table = pd.read_csv(PAIR[0])
    table.assign(label="worn").to_csv("one-class.csv", index=False)
    table.assign(label=table.index % 3 - 1).to_csv("minus.csv", index=False)
    table.drop(columns="label").to_csv("no-labels.csv", index=False)
    table.drop(columns="noise").to_csv("narrow.csv", index=False)
    Path("cut.zip").write_bytes(b"PK\x03\x04")
    Path("full").mkdir()
    Path("full/mine.txt").touch()
    before = sorted(inputs.rglob("*"))
    needs_out = line.startswith(("adapt", "predict")) and "--out" not in line
    status, _, err = graphshift(*line.split(), *["--out", "new"] * needs_out)
    assert status == 2 and expected in err and err.count("\n") == 1
    assert sorted(inputs.rglob("*")) == before


def test_a_usage_error_exits_2(graphshift):
    status, _, err = graphshift("adapt", *PAIR, "--out", "run", "--device", "abacus")
    assert status == 2 and "abacus" in err


def test_class_names_are_printed_as_they_are_and_cannot_drive_the_terminal(graphshift, inputs):
    for name in PAIR:
        Path(name).write_text(Path(name).read_text().replace("worn", "[/red]").replace("healthy", "\x1b[2Jx"))
    assert graphshift("adapt", *PAIR, "--out", "run", "--method", "source-only")[0] == 0
    out = graphshift("evaluate", "run", PAIR[1])[1]
    assert "[/red]" in out and r"\x1b[2Jx" in out and "\x1b" not in out


def test_methods_lists_them_all(graphshift):
    assert {line.split()[0] for line in graphshift("methods")[1].splitlines() if line} >= set(METHODS)
    assert "lambda1" in graphshift("methods", "dgl-rls")[1]


def test_the_demo_shows_a_gain_and_runs_again(graphshift, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, out, _ = graphshift("demo")
    assert status == 0 and "generated" in out
    for name in ("table", "graphs"):
        scores = json.loads(Path(f"graphshift-demo/{name}-run/summary.json").read_text())["scores"]
        assert scores["accuracy"] > scores["source_only"]["accuracy"]
        assert f"{scores['accuracy']:.1%}" in out and f"{scores['source_only']['accuracy']:.1%}" in out

    from graphshift.workflows.demo import demo

    name, run = next(demo("graphshift-demo"))
    assert f"{run.summary['scores']['accuracy']:.1%}" in out


def test_settings_are_literals_or_text():
    given = ["a=1", "b = 1e-3", "c=false", "d=None", "batch-size=8", "e=rbf", "f=[1, 2]", "g=x=y"]
    expected = {
        "a": 1,
        "b": 0.001,
        "c": False,
        "d": None,
        "batch_size": 8,
        "e": "rbf",
        "f": [1, 2],
        "g": "x=y",
    }
    assert parse_settings(given) == expected
    with pytest.raises(InputError, match="NAME=VALUE"):
        parse_settings(["epochs"])


def test_class_shares_by_name_or_in_order():
    assert parse_shares("-1=0.3, pIC50>=5=0.7") == {-1: 0.3, "pIC50>=5": 0.7}
    assert parse_shares("0.3,0.7") == [0.3, 0.7]
    assert parse_shares("source") == "source"
    for text in ("a=0,3,b=0,7", "a=0.5,a=0.5", "a,b"):
        with pytest.raises(InputError, match="--class-shares"):
            parse_shares(text)
