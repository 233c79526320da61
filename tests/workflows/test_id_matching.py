import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphshift import DataWarning, InputError
from graphshift.workflows.id_matching import NOWHERE, locate


@pytest.mark.parametrize(
    ("original", "saved"),
    [
        ("007", "7"),
        ("7", "7.0"),
        ("7", "7,00"),
        ("7", "'7"),
        ("1234", "1,234"),
        ("1234", "1\N{NO-BREAK SPACE}234"),
        ("12e3", "1.20E+04"),
        ("true", "TRUE"),
        ("a  b", "A B"),
        ("2024-01-05", "2024-01-05 00:00:00"),
    ],
)
def test_what_a_spreadsheet_did_is_undone(original, saved):
    assert locate([saved, "stranger"], ["x", original, "y"], [0, 1, 2]).tolist() == [1, NOWHERE]


def test_ids_that_look_alike_stay_apart_while_the_file_is_intact():
    assert locate(["7", "A"], ["007", "7", "a", "A"], [0, 1, 2, 3]).tolist() == [1, 3]


def test_ids_that_look_alike_are_refused_once_the_file_is_rewritten():
    with pytest.raises(InputError, match="could be any of '007', '7'"):
        locate(["7", "8"], ["007", "7", "008"], [0, 1, 2])


def test_a_rewritten_id_is_not_taken_for_its_twin_outside_the_sample():
    assert locate(["b", "1.1"], ["1.1", "1.10", "b"], [1, 2]).tolist() == [2, 1]


def test_long_numbers_are_recovered_where_the_sample_leaves_no_doubt():
    ids = ["123456789012", "987654321098", "555555555555"]
    assert locate(["9.87654E+11", "1,23457E+11"], ids, [0, 1]).tolist() == [1, 0]
    with pytest.raises(InputError, match="as text"):
        locate(["1.23457E+11"] * 2, ["123456789012", "123456789013", "5"], [0, 1])


def test_an_id_turned_into_a_date_is_placed_only_in_an_unsorted_sample():
    ids = ["TP53", "SEPT1", "BRCA1", "EGFR"]
    with pytest.warns(DataWarning, match="01-Sep"):
        assert locate(["BRCA1", "01-Sep", "TP53"], ids, [2, 1, 0]).tolist() == [2, 1, 0]
    assert locate(["01-Sep", "BRCA1", "TP53"], ids, [2, 1, 0]).tolist() == [NOWHERE, 2, 0]


def test_repeated_ids_need_their_order():
    assert locate(["a", "a"], ["a", "b", "a"], [2, 0]).tolist() == [2, 0]
    with pytest.raises(InputError, match="2 rows of the target have the id 'a'"):
        locate(["a"], ["a", "b", "a"], [2, 0])


@given(st.lists(st.text(min_size=1), min_size=1, unique=True), st.data())
def test_untouched_ids_always_find_their_own_rows(ids, data):
    rows = data.draw(st.lists(st.sampled_from(range(len(ids))), min_size=1, unique=True))
    assert locate([ids[row] for row in rows], ids, list(range(len(ids)))).tolist() == rows
