"""Random draws that depend only on a key and on a row's identity.

No generator carries state from one step to the next, and no draw depends on which process holds a graph,
so a resumed or distributed run sees the same numbers as a plain one.

A node needs a whole row of random values. Drawing each afresh would cost more than the layer they are for,
so each use draws one short pool, and a node reads a window of it that starts at a hashed position. Within
a row the values are independent; two rows coincide with probability 1 / 4096.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import torch

from graphshift.core.jit import kernel, mix

_STARTS = 4096


class Purpose(IntEnum):
    """Keeps apart the streams that grow from one seed."""

    WEIGHTS, SOURCE_ORDER, TARGET_ORDER, STEP, NOISY_PASS, EDGE_NOISE, NON_EDGES, LATENT, DROPOUT = range(9)


def derive(key: int, *path: int) -> int:
    """A new key, below 2**63, for each distinct `path`."""
    for value in path:
        key = int(mix(key, int(value))) >> 1
    return key


@dataclass(frozen=True)
class Windows:
    """The matrix whose row i is ``pool[starts[i]:starts[i] + width]``."""

    pool: np.ndarray
    starts: np.ndarray

    @property
    def width(self) -> int:
        return len(self.pool) - _STARTS

    def tensor(self, device: torch.device) -> torch.Tensor:
        return send(self.pool, device).unfold(0, self.width, 1)[send(self.starts.astype(np.int64), device)]


def dropout_mask(key: int, rows: np.ndarray, width: int, rate: float) -> Windows:
    """0 with probability `rate`, else 1 / (1 - rate), for the rows with these identities."""
    kept = np.random.default_rng(key).random(_STARTS + width, np.float32) >= rate
    return Windows(kept * np.float32(1 / (1 - rate)), _starts(key, rows))


def normal_noise(key: int, rows: np.ndarray, width: int) -> Windows:
    """Standard normal values for the rows with these identities."""
    return Windows(
        np.random.default_rng(key).standard_normal(_STARTS + width, np.float32), _starts(key, rows)
    )


def send(array: np.ndarray, device: torch.device) -> torch.Tensor:
    """An array as a tensor on `device`. A copy from pinned memory does not wait for the GPU."""
    tensor = torch.from_numpy(array)
    return (tensor.pin_memory() if device.type == "cuda" else tensor).to(device, non_blocking=True)


@kernel()
def _starts(key: int, rows: np.ndarray) -> np.ndarray:
    starts = np.empty(len(rows), np.uint16)
    for i in range(len(rows)):
        starts[i] = mix(key, rows[i]) % np.uint64(_STARTS)
    return starts
