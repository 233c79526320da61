import gzip
import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

from graphshift import InputError, read
from graphshift.io.frames import read_frame
from graphshift.io.read import read_chunks

CLEAN = (
    "id,size,town,smoker,seen,label\n"
    "007,1.5,Zürich,true,2024-01-31,well\n"
    "008,-1234.25,Le Mans,false,2024-02-01,sick\n"
    "009,,Zürich,true,2024-03-02,?\n"
    "010,3,,false,2024-04-03,well\n"
)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def dated(form):
    text = CLEAN
    for day in ("2024-01-31", "2024-02-01", "2024-03-02", "2024-04-03"):
        text = text.replace(day, pd.Timestamp(day).strftime(form))
    return text


SPELLINGS = {
    "decimal commas": EUROPEAN,
    "thousands points": EUROPEAN.replace("-1234", "-1.234"),
    "thousands commas": CLEAN.replace("-1234.25", '"-1,234.25"'),
    "bookkeeping": CLEAN.replace("-1234.25", "(1234.25)"),
    "minus sign": CLEAN.replace("-1234", "\u22121234"),
    "tabs": CLEAN.replace(",", "\t"),
    "bom": CLEAN.encode("utf-8-sig"),
    "windows-1252": CLEAN.encode("cp1252"),
    "utf-16": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "title": "Survey of 2024\nExported,Monday\n\n" + CLEAN,
    "padded title": "Survey;;;;;\n;;;;;\n" + EUROPEAN,
    "comments": "# made by hand, with care\n" + CLEAN,
    "group names": "who,what,what,what,when,outcome\n" + CLEAN,
    "sep line": "sep=;\n" + EUROPEAN,
    "empty rows": CLEAN.replace("\n009", "\n\n,,,,,\n  \n009") + "\n\n",
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "spaces": CLEAN.replace(",", " , "),
    "totals": CLEAN + "Total,-1229.75,,,,\n",
    "n/a": CLEAN.replace("009,,", "009,N/A,").replace("?", "NA"),
    "label case": CLEAN.replace("04-03,well", "04-03,WELL"),
    "day first": dated("%d/%m/%Y"),
    "month first": dated("%m/%d/%Y"),
    "dotted dates": dated("%d.%m.%Y"),
    "month names": dated("%d %b %Y"),
}


def assert_clean(data):
    assert (list(data.ids), list(data.y)) == (["007", "008", "009", "010"], ["well", "sick", None, "well"])
    assert list(data.X.columns) == ["size", "town", "smoker", "seen"]
    np.testing.assert_array_equal(data.X["size"], [1.5, -1234.25, np.nan, 3])
    assert data.X["town"].fillna("").tolist() == ["Zürich", "Le Mans", "Zürich", ""]
    assert data.X["smoker"].tolist() == [True, False, True, False]
    assert data.X["seen"].dt.strftime("%m-%d").tolist() == ["01-31", "02-01", "03-02", "04-03"]
    assert json.loads(json.dumps(data.layout)) == data.layout


@pytest.mark.parametrize("spelling", ["clean", *SPELLINGS])
def test_spellings_give_the_clean_result(write, spelling):
    assert_clean(read(write("table.csv", SPELLINGS.get(spelling, CLEAN))))


@pytest.mark.parametrize("ending", ["xlsx", "parquet"])
def test_binary_tables_give_the_clean_result(write, tmp_path, ending):
    frame = pd.read_csv(write("table.csv", CLEAN), dtype={"id": str}, parse_dates=["seen"])
    path = tmp_path / f"table.{ending}"
    (frame.to_excel if ending == "xlsx" else frame.to_parquet)(path, index=False)
    assert_clean(read(path))


def test_workbook_with_notes_first_and_an_offset_table(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Data")
    for row in [[], [None, "a", "label"], [None, 1.234, 1.0], [None, 2.345, 0]]:
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    for data in read(tmp_path / "book.xlsx"), read(f"{tmp_path / 'book.xlsx'}:data", decimal=","):
        assert (data.X.to_dict("list"), list(data.y)) == ({"a": [1.234, 2.345]}, [1, 0])


def test_parquet_index_and_vectors(tmp_path):
    pd.DataFrame({"v": [[1, 2], [3, 4]], "y": [0, 1]}, index=["a", "b"]).to_parquet(tmp_path / "t.parquet")
    data = read(tmp_path / "t.parquet")
    assert (list(data.ids), data.X.to_dict("list")) == (["a", "b"], {"v[0]": [1, 3], "v[1]": [2, 4]})


def test_windows_1252_that_shows_only_late(write):
    data = read(write("t.csv", ("a,town\n" + f"1,{'x' * 1000}\n" * 1200 + "2,Zürich\n").encode("cp1252")))
    assert data.X["town"].iloc[-1] == "Zürich"


@pytest.mark.parametrize("header", [",a,label", "Unnamed: 0,a,label", '"a","label"', " ID ,a,CLASS"])
def test_id_columns_are_not_features(write, header):
    data = read(write("t.csv", f"{header}\n5,0.5,1\n9,1.5,1.0\n"))
    assert (list(data.ids), list(data.X.columns), list(data.y)) == (["5", "9"], ["a"], [1, 1])


def test_numbered_columns_from_pandas(write):
    data = read(write("t.csv", pd.DataFrame(np.eye(4)).to_csv()))
    np.testing.assert_array_equal(data.X, np.eye(4))


@pytest.mark.parametrize("label", [2, "2", -2])
@pytest.mark.parametrize("target", ["7,a,8\n", "7,8\n", "p,q\n7,8\n"])
def test_no_header(write, label, target):
    source = read(write("s.data", "1,a,2\n3,b,4\n5,a,6\n"), label=label)
    assert (source.X.to_numpy().tolist(), list(source.y)) == ([[1, 2], [3, 4], [5, 6]], ["a", "b", "a"])
    for options in ({}, {"label": label}):
        found = read(write("t.data", target), layout=source.layout, **options)
        assert found.X.to_dict("list") == {"column 1": [7], "column 3": [8]}


def test_layout_keeps_a_feature_called_y_and_a_category_that_looks_numeric(write):
    source = read(write("s.csv", "y,code,note,kind\n1,007,p,a\n2,B2,q,b\n"), label="kind", ignore="note")
    target = read(write("t.csv", "CODE,Note,Y\n007,r,3\n"), layout=source.layout)
    assert (target.y, target.X.to_dict("list")) == (None, {"CODE": ["007"], "Y": [3]})


def test_column_names_that_are_numbers(write):
    source = read(write("s.csv", "400,402,kind\n0.1,0.2,a\n0.3,0.4,b\n"), label="kind")
    target = read(write("t.csv", "402,400\n0.5,0.6\n"), layout=source.layout)
    assert target.X.to_dict("list") == {"402": [0.5], "400": [0.6]}


def test_a_table_alone_in_a_zip(write_zip):
    assert_clean(read(write_zip("t.zip", {"t.csv": CLEAN, "__MACOSX/._t.csv": "x"})))


def test_ignoring_a_column_that_neither_file_has(write):
    path = write("s.csv", "a,b\n1,2\n")
    with pytest.raises(InputError, match="'c' to ignore"):
        read(path, ignore=["c"], layout=read(path, ignore=["c"]).layout)


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("a A a", "a A a"),
        ("EU NA AS", "EU NA AS"),
        ("none mild none", "none mild none"),
        ("1 NA 2", "1 None 2"),
    ],
)
def test_labels_that_must_stay_apart(write, labels, expected):
    text = "x,label\n" + "".join(f"1,{label}\n" for label in labels.split())
    assert " ".join(map(str, read(write("t.csv", text)).y)) == expected


@pytest.mark.parametrize(
    ("cell", "decimal", "value"), [("1,234", ",", 1.234), ("1,234", ".", 1234), ("1.234", ",", 1234)]
)
def test_a_mark_that_could_be_either_needs_the_option(write, cell, decimal, value):
    path = write("t.csv", f"a;b\n7;1\n{cell};2\n")
    with pytest.raises(InputError, match=r"line 3: .*--decimal"):
        read(path)
    assert read(path, decimal=decimal).X["a"].tolist() == [7, value]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("a,b\n", "no rows"),
        ("a,b,c\n1,2,3\n\n4,5\n6,7,8\n9,9,9\n", "line 4 has 2 cells"),
        ("a,b\n1,2\n3,4,5\n6,7\n8,9\n", "line 3 has 3 cells"),
        ('a,b\n1,x\n2,"y\n3,z\n', "line 3: a quotation mark"),
        ("a,A \n1,2\n", "two columns are called"),
        ("a,label,class\n1,2,3\n", "choose with --label"),
        ("a,b\n1,01/02/2024\n2,03/04/2024\n", "line 2: .*day or the month"),
        ("a,b\n1,2024-02-30\n2,2024-01-01\n", "line 2: .*not a date"),
        ("a,b\n" + "".join(f"{i},1\n" for i in range(20)) + "about 3,1\n", "line 22: 'about 3'"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0", "not text"),
    ],
)
def test_faults_are_named(write, text, message):
    with pytest.raises(InputError, match=rf"t\.csv: .*{message}"):
        read(write("t.csv", text))


def test_missing_file_and_missing_column(write):
    with pytest.raises(InputError, match="no such file"):
        read("no/such.csv")
    with pytest.raises(InputError, match=r"no column 'kind'.*'size'"):
        read(write("t.csv", CLEAN), label="kind")


def test_a_column_keeps_one_type_across_chunks(write, small_chunks):
    text = "code,flag,seen,x\n" + "007,,,1\n" * 4 + "B2,true,2024-01-31,2.5\n"
    path = write("t.csv", text)
    data = read(path)
    assert data.X["code"].tolist() == read_frame(path)["code"].tolist() == ["007"] * 4 + ["B2"]
    assert (data.X["flag"].dtype.kind, data.X["seen"].dtype.kind) == ("b", "M")
    chunks = list(read_chunks(path, layout=data.layout))
    assert [list(chunk.ids) for chunk in chunks] == [["0", "1", "2", "3"], ["4"]]
    assert chunks[0].X["code"].tolist() == ["007"] * 4


@pytest.mark.parametrize(("separator", "decimal"), [(",", "."), (";", ",")])
def test_wide_table_with_text_among_the_numbers(write, separator, decimal):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(3, 40))).add_prefix("x")
    frame.insert(13, "town", ["Bern", "Oslo", "Bern"])
    frame.iloc[1, 30] = np.nan
    path = write("t.csv", frame.to_csv(index=False, sep=separator, decimal=decimal))
    pd.testing.assert_frame_equal(read(path).X, frame, check_exact=True)


def test_title_above_a_table_with_no_header(write):
    assert read(write("t.csv", "Report, March\n" + "1,2,3,4\n" * 3)).X.shape == (3, 4)


def test_chunks_arrive_before_the_end_is_read(write, small_chunks):
    chunks = read_chunks(write("t.csv", "a,b\n" + "1,2\n" * 200 + "3\n"))
    assert len(next(chunks)) == 4
    with pytest.raises(InputError, match=r"t\.csv: line 202"):
        list(chunks)


def test_real_tables(data):
    heart = read(data / "heart" / "processed.va.data", label=14)
    expected = np.loadtxt(data / "heart" / "processed.va.data", delimiter=",")
    np.testing.assert_array_equal(np.column_stack([heart.X, heart.y.astype(float)]), expected)
    wine = read(data / "wine" / "winequality-red.csv", label="Quality")
    np.testing.assert_array_equal(
        wine.X, pd.read_csv(data / "wine" / "winequality-red.csv", sep=";").iloc[:, :-1]
    )
