import numpy as np
import pandas as pd
import pytest

from graphshift import InputError
from graphshift.features.fingerprints import Fingerprints


@pytest.fixture
def users():
    return pd.DataFrame(
        {
            "user": ["fay", "eve", "ann", "bob", "cat", "dan", "solo"],
            "age": [31, 25, None, 40, 52, 19, 60],
            "town": ["Oslo", "Rome", "Oslo", None, "Rome", "Lima", "Oslo"],
            "plan": ["paid", "free", "paid", None, "free", "?", "free"],
        }
    )


def test_one_example_per_user_in_the_tables_order(build, links, users):
    folder = build(links, nodes=users, label="plan")
    assert list(folder.data.ids) == [*users["user"], "gus", "xia", "yan"]
    assert list(folder.data.y) == ["paid", "free", "paid", None, "free", None, "free", None, None, None]
    assert folder.graphs.sizes.tolist() == [7, 7, 7, 7, 7, 7, 1, 7, 2, 2]
    ages = folder.nodes("eve")["age"]
    assert ages.dropna().to_dict() == {"fay": 31, "eve": 25, "bob": 40, "cat": 52, "dan": 19}


def test_no_label_reaches_the_features(build, links, users):
    labelled = build(links, nodes=users, label="plan", max_samples=6)
    for other in (
        build(links, nodes=users.assign(plan=list("abcabca")), label="plan", max_samples=6),
        build(links, nodes=users.drop(columns="plan"), max_samples=6),
    ):
        assert [other.content(id) for id in other.data.ids] == [
            labelled.content(id) for id in labelled.data.ids
        ]
    assert other.data.y is None


def test_two_networks_fit_together_by_name(build, links, users):
    other = users.replace({"Lima": "Bern", "Rome": "ROME"}).rename(columns={"age": "AGE", "town": "Town"})
    source, target = (
        build(links, nodes=users, label="plan"),
        build(links, nodes=other.iloc[:, ::-1], label="plan"),
    )
    fingerprints = Fingerprints().fit(source.data.X, X_target=target.data.X)
    assert fingerprints.transform(source.data.X).shape == fingerprints.transform(target.data.X).shape
    ours, theirs = (folder.nodes("eve").filter(like="town") for folder in (source, target))
    pd.testing.assert_frame_equal(ours.drop("dan"), theirs.drop("dan"))
    assert ours.loc["fay"].equals(ours.loc["ann"]) and not ours.loc["bob"].any()
    assert np.linalg.matrix_rank([ours.loc["fay"], ours.loc["eve"], ours.loc["dan"], theirs.loc["dan"]]) == 4


def test_a_table_of_labels_alone(build, links, users):
    folder = build(links, nodes=users[["user", "plan"]].rename(columns={"plan": "Label"}))
    assert folder.labels["eve"] == "free" and folder.graphs.attribute_names[7:] == (
        "shared neighbours",
        "overlap",
    )


def test_minus_one_stays_a_class(build, links, users):
    folder = build(links, nodes=users.assign(plan=[-1, 1, None, 1, 1, -1, 1]), label="plan")
    assert list(folder.data.y[:3]) == [-1, 1, None]


def test_a_repeated_user_is_one_example(build, links, users):
    folder = build(links, nodes=pd.concat([users, users[:1].assign(age=32)]), label="plan")
    assert folder.files() == build(links, nodes=users, label="plan").files() and "'fay'" in folder.notes
    with pytest.raises(InputError, match=r"'fay'.*different labels"):
        build(links, nodes=pd.concat([users, users[:1].assign(plan="free")]), label="plan")


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"label": "tier"}, "no column 'tier'"),
        ({"user": range(7)}, {}, "--id"),
        ({"age": [1, 2, 3, 4, 5, 6, np.inf]}, {}, "'age' holds an infinite"),
        ({}, {"pending": True}, "go with --actions"),
    ],
)
def test_bad_input_is_named(build, links, users, change, options, message):
    with pytest.raises(InputError, match=message):
        build(links, nodes=users.assign(**change), **{"label": "plan"} | options)


def test_an_input_is_never_overwritten(build, links, users, tmp_path):
    users.to_csv(tmp_path / "users.csv", index=False)
    with pytest.raises(InputError, match="would replace it"):
        build(links, tmp_path, nodes=tmp_path / "users.csv", label="plan", overwrite=True)


def test_deepwalk_is_seeded_and_goes_when_overwritten(build, links, users):
    pytest.importorskip("gensim")
    one, again = (build(links, nodes=users, label="plan", deepwalk=True) for _ in range(2))
    assert one.files() == again.files()
    vectors = one.nodes("eve").filter(like="deepwalk")
    assert vectors.shape == (7, 64) and vectors.any(axis=1).all()
    assert not one.nodes("solo").filter(like="deepwalk").any(axis=None)
    plain = build(links, one.path, nodes=users, label="plan", overwrite=True)
    assert plain.nodes("eve").filter(like="deepwalk").empty
