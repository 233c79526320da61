import pytest

from graphshift.cli import main
from graphshift.workflows.demo_data import write_inputs


@pytest.fixture
def inputs(tmp_path, monkeypatch):
    """The working folder, holding a short form of the demo's inputs."""
    write_inputs(tmp_path, 0)
    for file in tmp_path.iterdir():
        file.write_text("".join(file.read_text().splitlines(keepends=True)[:90]))
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def graphshift(capsys):
    """Run a command line in this process, giving its status, output and error output."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run
