import json
import zipfile

import numpy as np
import pytest
from scipy import sparse

from graphshift import InputError, load
from graphshift.core import model_file


class Box(model_file.Stored):
    built = 0

    def __init__(self, **content):
        Box.built += 1
        vars(self).update(content)


@pytest.fixture
def saved(tmp_path):
    model_file.save(Box(weights=np.arange(50.0), name="box"), tmp_path / "model.zip")
    return tmp_path / "model.zip"


@pytest.fixture
def forge(saved, write_zip):
    """A copy of the saved model with another manifest, and a checksum that fits it."""

    def forge(**changes):
        with zipfile.ZipFile(saved) as archive:
            manifest, blob = json.loads(archive.read("model.json")), archive.read("arrays.safetensors")
        manifest["sha256"] = model_file._digest(changes.get("model", manifest["model"]), blob)
        return write_zip(
            "forged.zip", {"model.json": json.dumps(manifest | changes), "arrays.safetensors": blob}
        )

    return forge


def test_round_trip_calls_no_constructor(tmp_path):
    plain = {"pair": (1, [None, "a"]), "by_number": {-1: 0.5, "-1": True}}
    arrays = {"columns": np.arange(6).reshape(2, 3).T, "names": np.array(["a", "é"])}
    model_file.save(
        Box(inner=Box(**plain), matrix=sparse.eye_array(3), _cache=1, **arrays), tmp_path / "m.zip"
    )
    built = Box.built
    box = load(tmp_path / "m.zip")
    assert (Box.built, vars(box.inner), hasattr(box, "_cache")) == (built, plain, False)
    assert all(np.array_equal(getattr(box, name), array) for name, array in arrays.items())
    assert np.array_equal(box.matrix.toarray(), np.eye(3))


def test_a_model_that_packs_very_well_still_loads(tmp_path):
    model_file.save(Box(zeros=np.zeros(2**27 + 2**24, np.uint8)), tmp_path / "m.zip")
    assert load(tmp_path / "m.zip").zeros.size == 2**27 + 2**24


def test_damage_is_refused_or_changes_nothing(saved, write):
    content, refused = saved.read_bytes(), 0
    for position in range(len(content)):
        flipped = content[:position] + bytes([content[position] ^ 0x55]) + content[position + 1 :]
        try:
            box = load(write("damaged.zip", flipped))
        except InputError:
            refused += 1
        else:
            assert (box.weights.tolist(), box.name) == (list(range(50)), "box")
    assert refused > len(content) / 2


def test_truncated_missing_and_foreign_files(saved, write, write_zip):
    for path in (
        write("cut.zip", saved.read_bytes()[:-30]),
        write("a.zip", ""),
        write_zip("b.zip", {"a": "1"}),
    ):
        with pytest.raises(InputError, match=f"{path.name}: not a graphshift model, or a damaged one"):
            load(path)
    with pytest.raises(InputError, match="no such file"):
        load(saved.with_name("absent.zip"))


def test_newer_format_and_wrong_checksum(forge):
    assert load(forge()).name == "box"
    with pytest.raises(InputError, match=r"newer .* upgrade graphshift"):
        load(forge(format=model_file.FORMAT + 1))
    with pytest.raises(InputError, match="checksum"):
        load(forge(sha256="0"))


@pytest.mark.parametrize(
    ("tree", "message"),
    [
        ({"object": ["subprocess.Popen", {"args": "true"}]}, "unknown here"),
        ({"object": ["Box", {"__class__": "Path"}]}, "private attribute"),
        ({"pickle": "gAQu"}, "unknown entry"),
        ({"csr": [[1.0], [7], [0, 1], {"tuple": [1, 2]}]}, "damaged"),
        ({"texts": ["a" * 20_000] + [""] * 20_000}, "past the limit"),
    ],
)
def test_only_known_kinds_of_value_are_built(forge, tree, message):
    with pytest.raises(InputError, match=message):
        load(forge(model=tree))


def test_a_model_that_swells_is_refused(write_zip):
    with pytest.raises(InputError, match="past the limit"):
        load(write_zip("m.zip", {"model.json": b" " * 2**25}))
