import csv
import io

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphshift.io.csv_out import unescape, write_csv


def written(frame, **options):
    stream = io.StringIO(newline="")
    write_csv(frame, stream, **options)
    return list(csv.reader(io.StringIO(stream.getvalue(), newline="")))


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-1+A1", "@SUM(A1)", "\t=1", "\r=1", " =1"])
@pytest.mark.parametrize("dtype", [object, "category", "string"])
def test_formulas_stay_text_in_cells_and_names(text, dtype):
    frame = pd.DataFrame({text: [text]}, dtype=dtype)
    assert written(frame) == [[f"'{text}"]] * 2
    assert frame.iloc[0, 0] == frame.columns[0] == text


def test_numbers_stay_numbers():
    frame = pd.DataFrame({"a": [-1, 2], "b": ["-1", "+2.5e-3"], "c": pd.Series([-1, None], dtype=object)})
    assert written(frame, header=False) == [["-1", "-1", "-1"], ["2", "+2.5e-3", ""]]


@given(st.text("'=-1a,\"\r\n ", max_size=5))
def test_escaping_can_be_undone(text):
    ((cell, _),) = written(pd.DataFrame({"a": [text], "b": [1]}), header=False)
    assert unescape(cell) == text
