"""What only a real process shows: imports, signals and terminals."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from graphshift.cli import terminal
from graphshift.core.progress import track, tracking

TABLES = ["adapt", "table-source.csv", "table-target.csv", "--out", "run"]
GRAPHS = [
    "adapt",
    "graphs-source.jsonl",
    "graphs-target.jsonl",
    "--method",
    "dnan",
    "--set",
    "batch_size=128",
]


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "graphshift", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_help_imports_nothing_heavy():
    imported = imported_by("--help")
    assert "typer" in imported and not imported & {"torch", "numpy", "pandas", "sklearn", "matplotlib"}


def test_a_run_on_vectors_imports_neither_torch_nor_pyplot(inputs):
    imported = imported_by(*TABLES)
    assert "matplotlib" in imported and not imported & {"torch", "matplotlib.pyplot"}


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_while_writing_leaves_nothing(number, inputs):
    script = (
        "import os, signal, sys, time\n"
        "from graphshift.cli import main\n"
        "from graphshift.workflows import run_folder\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        f"run_folder.write_sample = lambda *_: os.kill(os.getpid(), {int(number)}) or time.sleep(60)\n"
        "sys.exit(main())"
    )
    before = sorted(inputs.iterdir())
    command = [sys.executable, "-c", script, *TABLES, "--method", "source-only"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 128 + number and "Traceback" not in done.stderr
    assert sorted(inputs.iterdir()) == before


@pytest.mark.parametrize("on_terminal", [True, False])
def test_progress_is_drawn_only_on_a_terminal(on_terminal, capsys, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: on_terminal)
    with terminal.progress_bars():
        assert list(track(range(3), "[/odd] work")) == [0, 1, 2]
    out, err = capsys.readouterr()
    assert out == "" and ("[/odd] work" in err if on_terminal else err == "")


def test_resume_continues_to_the_same_predictions(graphshift, inputs):
    def train(*options, stop_after=None):
        epochs = []

        def watch(steps, description):
            for step in steps:
                if description.startswith("Training"):
                    if len(epochs) == stop_after:
                        raise KeyboardInterrupt
                    epochs.append(step)
                yield step

        with tracking(watch):
            status = graphshift(
                *GRAPHS, "--set", "epochs=4", "--set", "hidden=8", "--device", "cpu", *options
            )[0]
        return status, len(epochs)

    assert train("--out", "whole") == (0, 4)
    assert train("--out", "broken", stop_after=2) == (130, 2)
    assert not Path("broken").exists()
    assert train("--out", "broken", stop_after=1) == (130, 1)
    assert train("--out", "broken", "--resume") == (0, 3)
    assert Path("broken/predictions.csv").read_bytes() == Path("whole/predictions.csv").read_bytes()
    assert not list(inputs.glob(".*"))
    assert 'id="training-figure"' in Path("broken/report.html").read_text(encoding="utf-8")
