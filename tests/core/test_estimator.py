import numpy as np
import pandas as pd
import pytest

import graphshift as gs
from tests.examples import blobs, shapes

X, Y = blobs(12, classes=2)


@pytest.mark.parametrize("gap", [None, np.nan, "", "?"])
def test_every_spelling_of_a_missing_label(gap):
    assert gs.SourceOnly().fit(X, [1, 2.0, 1.0, 2] + [gap] * 8, X).classes_.tolist() == [1, 2]


def test_minus_one_beside_zero_must_be_explained():
    y = [-1, 0, 1] * 4
    with pytest.raises(gs.InputError, match="minus-one class"):
        gs.SourceOnly().fit(X, y, X)
    assert gs.SourceOnly().fit(X, y, X, minus_one="class").classes_.tolist() == [-1, 0, 1]
    assert gs.SourceOnly().fit(X, y, X, minus_one="unlabelled").classes_.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((X, [1] * 12, X), "only one class"),
        ((X, [None] * 12, X), "no example has a label"),
        ((X, Y[:5], X), "12 examples but 5 labels"),
        ((X, Y, X[:, :2]), "columns do not match"),
        ((X, Y, X[:0]), "no examples"),
        ((X, Y, shapes(3)[0]), "the target holds graphs"),
        ((X * np.inf, Y, X), "infinite"),
    ],
)
def test_bad_input_leaves_no_model(arguments, message):
    model = gs.TCA().fit(X, Y, X)
    with pytest.raises(gs.InputError, match=message):
        model.fit(*arguments)
    assert not hasattr(model, "classes_")


@pytest.mark.parametrize("framed", [0, 1])
def test_columns_match_by_name_when_one_domain_was_an_array(framed):
    frame = pd.DataFrame(X).add_prefix("x")
    source, target = (frame if i == framed else X for i in (0, 1))
    model = gs.SourceOnly().fit(source, Y, target)
    np.testing.assert_allclose(model.predict_proba(frame.iloc[:, ::-1]), model.predict_proba(X))


def test_bad_names_and_parameters_are_explained():
    with pytest.raises(gs.InputError, match="did you mean 'dgl-svm'"):
        gs.make("dglsvm")
    with pytest.raises(gs.InputError, match="has no parameter 'dims'"):
        gs.make("tca", dims=3)
    with pytest.raises(gs.InputError, match="xi must be a number of at least 1"):
        gs.DGL(xi=0.5).fit(X, Y, X)
