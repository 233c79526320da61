"""Writing a DeepInf folder's arrays without holding them in memory."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

import numpy as np

from graphshift.io.deepinf import layout


class Block(NamedTuple):
    """Consecutive examples: (n, size, size) adjacency, (n, size, 2) flags and (n, size) vertex ids."""

    adjacency: np.ndarray
    influence: np.ndarray
    vertex_id: np.ndarray


def write_examples(folder: Path, count: int, parts: Iterable[Block]) -> None:
    """Stream blocks, holding `count` examples in all, into the three per-example files."""
    with ExitStack() as stack:
        names = (layout.ADJACENCY[0], layout.INFLUENCE, layout.VERTEX_ID)
        files = [stack.enter_context((folder / name).open("wb")) for name in names]
        for block in parts:
            for file, array in zip(files, block, strict=True):
                if file.tell() == 0:
                    header = np.lib.format.header_data_from_array_1_0(array)
                    np.lib.format.write_array_header_1_0(file, header | {"shape": (count, *array.shape[1:])})
                file.write(array.tobytes())


def write_embedding(folder: Path, vectors: np.ndarray) -> None:
    """Write a vector per vertex in word2vec's text form."""
    count, width = vectors.shape
    np.savetxt(
        folder / layout.EMBEDDING[0],
        np.column_stack([np.arange(count), vectors]),
        fmt=["%d"] + ["%.6g"] * width,
        header=f"{count} {width}",
        comments="",
    )
