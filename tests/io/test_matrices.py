import contextlib

import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat

from graphshift import InputError, SourceOnly, read
from graphshift.io.read import read_chunks
from graphshift.workflows.predict import predict

X = np.arange(6.0).reshape(3, 2)


def test_npz(tmp_path):
    np.savez(tmp_path / "a.npz", X=X, y=[1.0, np.nan, -1.0], ids=["a", "b", "c"])
    data = read(tmp_path / "a.npz")
    assert (data.X.tolist(), list(data.y), list(data.ids)) == (X.tolist(), [1, None, -1], ["a", "b", "c"])


def test_sparse_npz_and_npy(tmp_path):
    sparse.save_npz(tmp_path / "a.npz", sparse.csc_array(X))
    np.save(tmp_path / "a.npy", X)
    assert read(tmp_path / "a.npz").X.toarray().tolist() == read(tmp_path / "a.npy").X.tolist() == X.tolist()


def test_pickled_arrays_are_not_loaded(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    np.savez(tmp_path / "a.npz", X=X, y=np.array([Trap()] * 3))
    with pytest.raises(InputError, match="plain numbers or text in 'y'"):
        read(tmp_path / "a.npz")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("arrays", "message"),
    [
        ({"X": X, "y": [1, 2, 3, 4]}, "'y' has 4 values"),
        ({"X": X[0]}, "must be a matrix"),
        ({"y": [1]}, "no matrix"),
    ],
)
def test_faults_are_named(tmp_path, arrays, message):
    np.savez(tmp_path / "a.npz", **arrays)
    with pytest.raises(InputError, match=message):
        read(tmp_path / "a.npz")


@pytest.mark.parametrize("labels", [np.array(["cat", "ox", "cat"], dtype=object), ["cat", "ox", "cat"]])
def test_mat_with_text_labels(tmp_path, labels):
    savemat(tmp_path / "a.mat", {"fts": X, "labels": labels})
    assert list(read(tmp_path / "a.mat").y) == ["cat", "ox", "cat"]


def test_mat_with_two_domains_in_columns(tmp_path):
    path = tmp_path / "a.mat"
    savemat(
        path, {"Xs": sparse.csc_array(X.T), "Ys": sparse.csc_array([[1], [-1], [1]]), "Xt": np.ones((2, 5))}
    )
    with pytest.raises(InputError, match="FILE:Xs"):
        read(path)
    source = read(f"{path}:Xs")
    assert (source.X.toarray().tolist(), list(source.y)) == (X.tolist(), [1, -1, 1])
    for target in read(f"{path}:Xt", layout=source.layout), read(f"{path}:xt"):
        assert (target.X.shape, target.y) == ((5, 2), None)


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("office-caltech/dslr_SURF_L10.mat", (157, 800)),
        ("reuters/org_vs_people_1.mat:Xt", (1208, 4771)),
        ("digits/USPS_vs_MNIST.mat:X_src", (1800, 256)),
    ],
)
def test_real_mat_files(data, name, shape):
    found = read(data / name)
    assert (found.X.shape, len(found.y), sparse.issparse(found.X)) == (shape, shape[0], "reuters" in name)


@pytest.mark.parametrize("name", ["a.svm", "a.txt", "a"])
def test_svmlight_stays_sparse(write, small_chunks, name):
    data = read(write(name, "# words\n+1 1:0.5 3:2\n\n-1\n? 2:1 # unsure\n1 1:1\n-1 100000:4\n"))
    assert list(data.y) == [1, -1, None, 1, -1]
    assert (data.X.shape, data.X.nnz, data.X[4, 100_000], data.X[0, 3]) == ((5, 100_001), 5, 4, 2)


def test_svmlight_targets_take_the_width_of_the_source(write):
    layout = read(write("s.svm", "1 1:1 3:1\n")).layout
    assert read(write("t.svm", "1:5\n"), layout=layout).X.toarray().tolist() == [[0, 5, 0, 0]]
    (wider,) = read_chunks(write("t.svm", "0 1:5 9:1\n"), layout=layout)
    assert wider.X.toarray().tolist() == [[0, 5, 0, 0]] and "set aside" in wider.notes[0]


@pytest.mark.filterwarnings("ignore:.*were set aside")
@pytest.mark.parametrize("last", ["2:1", "2:1 9:1"])
def test_svmlight_files_of_any_width_fit_without_a_layout(write, small_chunks, tmp_path, last):
    source = read(write("s.svm", "a 1:1 3:1\nb 2:1 3:1\n"))
    target = read(write("t.svm", "1:1\n" * 5 + last))
    model, width = SourceOnly().fit(source.X, source.y, target.X), target.X.shape[1]
    assert list(model.predict(target.X)) == list("aaaaab")
    assert target.X.shape[1] == width != source.X.shape[1]
    model.save(tmp_path / "model.zip")
    assert predict(tmp_path / "model.zip", tmp_path / "t.svm", tmp_path / "out.csv") == 6
    with pytest.raises(InputError, match="columns do not match"):
        model.predict(sparse.csr_array(target.X))


@pytest.mark.parametrize("value", [0, 8, 255])
@pytest.mark.parametrize("compressed", [False, True])
def test_no_altered_byte_of_a_mat_file_crashes_the_reader(write, tmp_path, value, compressed):
    variables = {"X": sparse.csc_array(np.eye(3, 2)), "y": np.array(["a", "bc", "a"], object)}
    savemat(tmp_path / "a.mat", variables, do_compression=compressed)
    sound = (tmp_path / "a.mat").read_bytes()
    accepted = []
    for i in range(128, len(sound)):
        with contextlib.suppress(InputError):
            data = read(write("a.mat", sound[:i] + bytes([value]) + sound[i + 1 :]))
            accepted.append(data.X.shape[0] == len(data.ids))
    assert all(accepted) and len(accepted) < len(sound) - 128


@pytest.mark.parametrize("line", ["1 2:x", "1 3:1 2:1", "1,2 1:1", "1 99999999999:1"])
def test_svmlight_faults_name_the_line(write, line):
    with pytest.raises(InputError, match="line 3"):
        read(write("a.svm", f"1 1:1\n\n{line}\n1 1:1\n"))
