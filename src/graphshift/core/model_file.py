"""model.zip: a JSON tree and its arrays. See docs/model-file.md.

Loading builds only plain values, arrays and subclasses of `Stored`, and calls no constructor.
"""

import hashlib
import json
import zipfile
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import safetensors.numpy
from scipy import sparse

from graphshift.core.errors import InputError, blame, quote
from graphshift.core.files import whole_file
from graphshift.core.registry import METHODS

FORMAT = 1
_TREE, _ARRAYS = "model.json", "arrays.safetensors"
_LIMITS = {_TREE: 2**28, _ARRAYS: 2**33}


class Stored:
    """An object that a model file may hold. Its class name and attribute names are part of the format."""

    _types: ClassVar[dict[str, type["Stored"]]] = {}

    def __init_subclass__(cls, **kwargs: Any) -> None:
        super().__init_subclass__(**kwargs)
        known = Stored._types.get(cls.__name__)
        if known is None or not known.__module__.startswith("graphshift."):
            Stored._types[cls.__name__] = cls

    def check_loaded(self) -> None:
        """Raise ValueError if the attributes just loaded would be unsafe to use."""


def save(model: Stored, path: str | Path) -> None:
    arrays: dict[str, np.ndarray] = {}
    tree = _encode(model, arrays)
    blob = safetensors.numpy.save(arrays)
    manifest = {"format": FORMAT, "sha256": _digest(tree, blob), "model": tree}
    members = {_TREE: json.dumps(manifest).encode(), _ARRAYS: blob}
    with whole_file(path) as scratch:
        # A model that packs so well that `load` would take it for a zip bomb is stored unpacked.
        for method in (zipfile.ZIP_DEFLATED, zipfile.ZIP_STORED):
            with zipfile.ZipFile(scratch, "w") as archive:
                for name, content in members.items():
                    archive.writestr(zipfile.ZipInfo(name), content, method, compresslevel=1)
                if all(map(_within_limits, archive.infolist())):
                    return
        raise InputError(f"{path}: the model is too large for a model file")


def load(path: str | Path) -> Any:
    """Open a model written by `save`. Nothing in the file is run."""
    with blame(path):
        if not Path(path).is_file():
            raise InputError("no such file")
        try:
            with zipfile.ZipFile(path) as archive:
                manifest = json.loads(_member(archive, _TREE))
                if manifest["format"] > FORMAT:
                    raise InputError(
                        f"this model has format {manifest['format']}, newer than the {FORMAT} that this "
                        "version reads; upgrade graphshift"
                    )
                blob = _member(archive, _ARRAYS)
            if manifest["sha256"] != _digest(manifest["model"], blob):
                raise ValueError("its checksum does not match")
            return _decode(manifest["model"], safetensors.numpy.load(blob))
        except InputError:
            raise
        except Exception as error:  # zipfile, zlib, json and safetensors each fail in their own ways
            raise InputError(f"not a graphshift model, or a damaged one ({error})") from error


def _within_limits(info: zipfile.ZipInfo) -> bool:
    return info.file_size <= min(_LIMITS[info.filename], 2**24 + 200 * info.compress_size)


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    info = archive.getinfo(name)
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is compressed with a method other than deflate")
    if not _within_limits(info) or info.compress_size > Path(str(archive.filename)).stat().st_size:
        raise ValueError(f"{name} unpacks to {info.file_size:,} bytes, past the limit")
    with archive.open(info) as member:
        return member.read(info.file_size)


def _digest(tree: Any, blob: bytes) -> str:
    digest = hashlib.sha256(json.dumps(tree).encode())
    digest.update(blob)
    return digest.hexdigest()


def _encode(value: Any, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, list):
        return [_encode(item, arrays) for item in value]
    if isinstance(value, tuple):
        return {"tuple": _encode(list(value), arrays)}
    if isinstance(value, dict):
        return {"dict": [_encode(list(pair), arrays) for pair in value.items()]}
    if isinstance(value, np.ndarray) and value.dtype.kind in "UO":
        return {"texts": [str(item) for item in value]}
    if isinstance(value, np.ndarray):
        name = str(len(arrays))
        arrays[name] = np.array(value, order="C")
        return {"array": name}
    if sparse.issparse(value):
        value = sparse.csr_array(value)
        return {"csr": _encode([value.data, value.indices, value.indptr, value.shape], arrays)}
    if isinstance(value, Stored):
        state = {name: _encode(item, arrays) for name, item in vars(value).items() if name[0] != "_"}
        return {"object": [type(value).__name__, state]}
    raise TypeError(f"a {type(value).__name__} cannot be stored in a model file")


def _decode(node: Any, arrays: dict[str, np.ndarray]) -> Any:
    if isinstance(node, list):
        return [_decode(item, arrays) for item in node]
    if not isinstance(node, dict):
        return node
    ((kind, content),) = node.items()
    match kind:
        case "tuple":
            return tuple(_decode(content, arrays))
        case "dict":
            return dict(_decode(content, arrays))
        case "texts":
            if len(content) * max(map(len, content), default=0) > _LIMITS[_TREE]:
                raise ValueError("an array of text is past the limit")
            return np.array([str(text) for text in content], dtype=str)
        case "array":
            return arrays[content]
        case "csr":
            data, indices, indptr, shape = _decode(content, arrays)
            matrix = sparse.csr_array((data, indices, indptr), shape=shape)
            matrix.check_format(full_check=True)
            return matrix
        case "object":
            name, state = content
            if any(key.startswith("_") for key in state):
                raise ValueError(f"{quote(name)} has a private attribute")
            stored = object.__new__(_stored_type(name))
            vars(stored).update({key: _decode(item, arrays) for key, item in state.items()})
            stored.check_loaded()
            return stored
    raise ValueError(f"unknown entry {quote(kind)}")


def _stored_type(name: str) -> type[Stored]:
    for method in METHODS.values():
        if method.class_name == name:
            return method.load()
    if name not in Stored._types:
        raise InputError(f"the model holds a {quote(name)}, which is unknown here; import its module first")
    return Stored._types[name]
