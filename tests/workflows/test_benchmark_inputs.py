import pytest

from graphshift.cli import main


@pytest.fixture
def command(tmp_path):
    for name in "ab":
        rows = "".join(f"{i},{i % 2},{'pq'[i % 2]}\n" for i in range(12))
        (tmp_path / f"{name}.csv").write_text(f"x,leak,label\n{rows}3,1,N/A\n")
    paths = [str(tmp_path / name) for name in ("a.csv", "b.csv", "out")]
    return ["benchmark", *paths[:2], "--out", paths[2], "--methods", "source-only", "--seeds", "1"]


def test_old_scores_are_not_passed_off_for_other_inputs(command, tmp_path, capsys):
    assert main(command) == main(command) == 0
    assert main([*command, "--ignore", "leak"]) == 2
    capsys.readouterr()
    with (tmp_path / "b.csv").open("a") as file:
        file.write("5,1,q\n")
    assert main(command) == 2
    assert "holds results for 'b.csv' with other content" in capsys.readouterr().err


def test_notes_on_the_files_reach_the_user(command, capsys):
    assert main(command) == 0
    assert "a.csv: 'N/A' in the labels was read as 'no label'" in capsys.readouterr().err
