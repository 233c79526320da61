"""Single office-caltech tasks against the accuracies that the methods' authors report."""

import pytest

import graphshift as gs

FILES = {"C": "Caltech10", "A": "amazon", "W": "webcam", "D": "dslr"}


@pytest.mark.parametrize(
    ("method", "task", "published"),
    [
        ("tkl", "WD", 83.44),
        ("tkl", "DA", 40.71),
        ("tca", "DW", 87.5),
        ("tca", "AW", 40.0),
        ("gfk", "CW", 40.68),
        ("gfk", "AD", 36.31),
        ("tjm", "WD", 89.17),
        ("tjm", "DW", 85.42),
        ("jgsa", "WD", 90.5),
    ],
)
def test_accuracy(data, method, task, published):
    source, target = (gs.read(data / f"office-caltech/{FILES[name]}_SURF_L10.mat") for name in task)
    predicted = gs.make(method).fit(source, X_target=target).predict(target)
    assert 100 * (predicted == target.y).mean() == pytest.approx(published, abs=0.1)
