"""The state of training after an epoch, in the model file's format."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from graphshift.core import model_file
from graphshift.core.errors import InputError
from graphshift.core.estimator import Task
from graphshift.core.graphs import Graphs
from graphshift.neural.distributed import Team


@dataclass
class Checkpoint(model_file.Stored):
    """`digest` says which run it belongs to, and `epochs` how many are done."""

    digest: str
    seed: int
    epochs: int
    tensors: dict[str, np.ndarray]
    history: dict[str, list[float]]


def run_digest(method: str, params: dict[str, Any], task: Task) -> str:
    """A hash of all that decides a run's result, apart from the hardware."""
    settings = {name: str(value) for name, value in params.items() if name != "device"}
    digest = hashlib.sha256(json.dumps([method, settings, task.y.tolist()], sort_keys=True).encode())
    for graphs in (task.source, task.target):
        assert isinstance(graphs, Graphs)
        for chunk in graphs.chunks(1024):
            labels = [part for part in (chunk.node_labels, chunk.edge_labels) if part]
            words = [len(graphs), chunk.ego, chunk.attribute_names, [part.names for part in labels]]
            digest.update(json.dumps(words).encode())
            arrays = [chunk.offsets, chunk.indptr, chunk.indices, chunk.attributes]
            for array in arrays + [part.codes for part in labels]:
                digest.update(array.tobytes())
    return digest.hexdigest()


def read_checkpoint(path: Path, digest: str, team: Team) -> Checkpoint | None:
    """The checkpoint that the first process finds at `path`, if any. The others need no access to it."""
    if path.is_dir():
        raise InputError(f"{path}: is a folder; name a file for the checkpoint")
    content = team.broadcast(path.read_bytes() if team.rank == 0 and path.exists() else b"")
    if not content:
        return None
    with TemporaryDirectory() as folder:
        copy = Path(folder, path.name)
        copy.write_bytes(content)
        try:
            found = model_file.load(copy)
        except InputError as error:
            raise InputError(
                f"{path}: not a checkpoint, or a damaged one; remove it to start afresh"
            ) from error
    if not isinstance(found, Checkpoint) or found.digest != digest:
        raise InputError(
            f"{path}: not a checkpoint of this run: the method, its parameters or the data differ; "
            "repeat the same run to resume it, or remove the file to start afresh"
        )
    return found
