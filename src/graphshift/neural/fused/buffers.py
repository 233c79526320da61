"""Memory that is reused from one step to the next."""

import weakref
from dataclasses import dataclass

import numpy as np
import torch

_SMALL = 2**15
_HEADROOM = 1.25
_CACHE_LINE = 64


@dataclass(eq=False)
class _Block:
    memory: np.ndarray
    user: "weakref.ref[np.ndarray]"


class Buffers:
    """Hands out float32 tensors, and takes the memory back when the last view of one is gone.

    The C allocator returns large blocks to the system, and faulting them in again would take a good part
    of every step.
    """

    def __init__(self) -> None:
        self._blocks: list[_Block] = []

    def empty(self, rows: int, width: int) -> torch.Tensor:
        size = rows * width
        if size < _SMALL:
            return torch.empty(rows, width, dtype=torch.float32)
        free = sorted((block for block in self._blocks if block.user() is None), key=lambda b: len(b.memory))
        # Failing a block that is large enough, the largest makes way for a new one.
        chosen = next((block for block in free if len(block.memory) >= size), free[-1] if free else None)
        if chosen is not None:
            self._blocks.remove(chosen)
        memory = chosen.memory if chosen and len(chosen.memory) >= size else _aligned(int(size * _HEADROOM))
        # The tensor's storage keeps this view alive, and nothing else does.
        view = memory[:size].reshape(rows, width)
        self._blocks.append(_Block(memory, weakref.ref(view)))
        return torch.from_numpy(view)


def _aligned(size: int) -> np.ndarray:
    memory = np.empty(size + _CACHE_LINE, np.float32)
    return memory[-memory.ctypes.data % _CACHE_LINE // memory.itemsize :]


def array(tensor: torch.Tensor) -> np.ndarray:
    """A tensor as kernels read it: C-ordered, and sharing its memory if it already is."""
    return tensor.detach().contiguous().numpy()
