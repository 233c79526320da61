import gzip
import tracemalloc
import zipfile

import pytest
from scipy import sparse

from graphshift import InputError, read
from graphshift.io import limits

SIZE = 2**25


@pytest.fixture(autouse=True)
def lower_limit(monkeypatch):
    monkeypatch.setattr(limits, "FREELY_UNPACKED", 2**20)


def assert_refused_in_little_memory(path, message="past the limit"):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            read(path)
        assert tracemalloc.get_traced_memory()[1] < SIZE / 4
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("name", ["a.zip", "a.npz"])
def test_zip_that_swells(write_zip, name):
    assert_refused_in_little_memory(write_zip(name, {"a_graph_indicator.txt": b"1\n" * (SIZE // 2)}))


def test_workbook_that_swells(write_zip):
    with pytest.raises(InputError, match="past the limit"):
        read(write_zip("a.xlsx", {"xl/sharedStrings.xml": bytes(SIZE)}))


def test_zip_methods_that_cannot_be_bounded(write_zip):
    assert_refused_in_little_memory(
        write_zip("a.zip", {"a_A.txt": "1,2"}, zipfile.ZIP_BZIP2), "other than deflate"
    )


@pytest.mark.parametrize("name", ["a.csv.gz", "a.jsonl.gz", "a.svm.gz"])
@pytest.mark.parametrize("start", ["", "é"])
def test_gzip_that_swells(write, name, start):
    assert_refused_in_little_memory(
        write(name, gzip.compress(start.encode() + b"1,1" * (SIZE // 3))), "limit"
    )


def test_huge_ids_allocate_nothing(write_tu, write):
    assert_refused_in_little_memory(write_tu(A="1,2000000000\n"), "not among the 5")
    assert read(write_tu(graph_indicator="1\n1\n1\n2000000000\n2000000000\n")).X.sizes.tolist() == [3, 2]
    with pytest.raises(InputError, match="past the limit"):
        read(write("a.svm", "1 2000000000:1\n"))


def test_sparse_matrix_with_a_huge_empty_shape(tmp_path):
    sparse.save_npz(tmp_path / "a.npz", sparse.coo_array(([1.0], ([0], [0])), shape=(2**40, 2)))
    assert_refused_in_little_memory(tmp_path / "a.npz", "claims")
