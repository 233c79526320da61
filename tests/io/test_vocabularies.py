"""Columns, categories and node labels must mean the same in both domains."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from graphshift import InputError, read
from graphshift.core.errors import collect_notes
from graphshift.features.table import TableEncoder
from graphshift.features.vocabulary import GraphVocabulary, label_hashes


def encode(source, target):
    source, target = pd.DataFrame(source), pd.DataFrame(target)
    encoder = TableEncoder().fit(source, target)
    return encoder, encoder.transform(target)


def test_codes_match_where_one_domain_read_them_as_numbers():
    encoder, X = encode({"ward": ["007", "010", "A1"]}, {"ward": [10, 7]})
    assert encoder.names == ["ward = 007", "ward = 010", "ward = a1"]
    assert X.tolist() == [[0, 1, 0], [1, 0, 0]]


def test_columns_and_categories_match_whatever_their_order_case_or_padding():
    encoder, X = encode(
        {"age": [1, 2], "town": ["Bern", "Oslo"], "ill": [True, False], "id": [1, 2]},
        {"ILL": ["no", "Yes"], " Town": ["OSLO ", None], "Age": ["3.5", "n/a"]},
    )
    assert encoder.names == ["town = bern", "town = oslo", "age", "ill"]
    np.testing.assert_array_equal(X, [[0, 1, 3.5, 0], [0, 0, np.nan, 1]])
    assert encoder.transform(pd.DataFrame({"age": [1], "town": ["Rome"], "ill": [1]})).tolist() == [
        [0, 0, 1, 1]
    ]


def test_none_is_a_category_among_words():
    encoder, X = encode(
        {"pain": ["none", "mild"], "aid": ["yes", "none"]}, {"pain": ["none"], "aid": ["none"]}
    )
    assert [name for name, on in zip(encoder.names, X[0], strict=True) if on] == ["aid = none", "pain = none"]


def test_many_categories_stay_sparse():
    frame = {"shop": [f"shop {i % 600}" for i in range(1200)]}
    X = encode(frame, frame)[1]
    assert sparse.issparse(X) and X.shape == (1200, 600) and X.nnz == 1200


def test_names_are_set_aside_with_a_note():
    frame = {"name": [f"person {i}" for i in range(30)], "x": range(30)}
    with collect_notes() as notes:
        assert encode(frame, frame)[0].names == ["x"]
    assert "'name'" in notes[0]


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ({"a": [1], "b": [1]}, {"a": [1], "c": [1]}, "only the source has 'b'; only the target has 'c'"),
        ({"a": range(20)}, {"a": ["unknown"]}, "holds numbers, but also 'unknown'"),
        ({"a": [f"{i} kg" for i in range(30)]}, {"a": ["1 kg"]}, "units"),
        ({"a": pd.to_datetime(["2024-01-31"])}, {"a": [45322]}, "dates"),
        ({"a": [[1, 2]]}, {"a": [[1, 2]]}, "lists"),
    ],
)
def test_tables_that_do_not_fit(source, target, message):
    with pytest.raises(InputError, match=message):
        encode(source, target)


@pytest.fixture
def ptc(data):
    return [read(data / "tu" / f"{name}.zip").X for name in ("PTC_MR", "PTC_FM")]


def test_carbon_matches_by_name(ptc):
    vocabulary = GraphVocabulary().fit(*ptc)
    hashes = [pd.Series(label_hashes(vocabulary.align(graphs).node_labels)).mode()[0] for graphs in ptc]
    assert hashes[0] == hashes[1]


@pytest.mark.parametrize("stripped", [["PTC_FM"], ["PTC_MR", "PTC_FM"]])
def test_differing_codes_without_names_stop_with_advice(data, tmp_path, stripped):
    graphs = []
    for name in ("PTC_MR", "PTC_FM"):
        shutil.unpack_archive(data / "tu" / f"{name}.zip", tmp_path)
        if name in stripped:
            (tmp_path / name / "README.txt").unlink()
        graphs.append(read(tmp_path / name).X)
    with pytest.raises(InputError, match=r"README\.txt"):
        GraphVocabulary().fit(*graphs)


def test_bare_codes_never_match_in_silence(write_tu):
    graphs = read(write_tu(node_labels="0\n0\n1\n0\n1\n")).X
    with collect_notes() as notes:
        GraphVocabulary().fit(graphs, graphs)
    assert "matched by number" in notes[0]


def test_attributes_match_by_name(write_tu):
    graphs = read(write_tu(node_attributes="1,2\n" * 5)).X
    swapped = replace(graphs, attribute_names=graphs.attribute_names[::-1])
    assert GraphVocabulary().fit(graphs, swapped).align(swapped).attributes[0].tolist() == [2, 1]
