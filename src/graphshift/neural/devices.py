"""Choosing where and how to compute."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

import numba
import torch
from llvmlite import binding

from graphshift.core.errors import InputError
from graphshift.core.jit import threads
from graphshift.neural.backend import Backend
from graphshift.neural.fused.backend import Fused

Device = Literal["auto", "cpu", "cuda"]
Precision = Literal["auto", "float32", "bfloat16"]

# In narrower layers the products are too small a share of a step to pay for converting their operands.
_NARROWEST_FOR_BFLOAT16 = 128


def choose_device(name: Device) -> torch.device:
    """Under torchrun, each process on a machine takes its own GPU."""
    if name == "cuda" and not torch.cuda.is_available():
        raise InputError("device is 'cuda', but torch finds no CUDA device here; use 'cpu' or 'auto'")
    if name == "cpu" or not torch.cuda.is_available():
        return torch.device("cpu")
    index, available = (
        int(os.environ.get("LOCAL_RANK", torch.cuda.current_device())),
        torch.cuda.device_count(),
    )
    if int(os.environ.get("LOCAL_WORLD_SIZE", 1)) > available:
        raise InputError(
            f"there are more processes than the {available} GPUs here; start fewer, or use 'cpu'"
        )
    return torch.device("cuda", index)


def choose_backend(device: torch.device, precision: Precision, hidden: int) -> Backend:
    if device.type != "cpu":
        if precision == "bfloat16":
            raise InputError("precision 'bfloat16' is for the CPU; on a GPU use 'float32' or 'auto'")
        from graphshift.neural.portable import Portable  # PyTorch Geometric takes seconds to import

        return Portable()
    if precision == "auto":
        return Fused(bfloat16=hidden >= _NARROWEST_FOR_BFLOAT16 and has_bfloat16())
    return Fused(bfloat16=precision == "bfloat16")


def has_bfloat16() -> bool:
    """Whether this CPU has instructions for bfloat16 products."""
    return bool(binding.get_host_cpu_features().get("avx512bf16"))


@contextmanager
def matched_threads() -> Iterator[None]:
    """Run the kernels on as many threads as torch uses, and leave both settings as they were.

    Where both use GNU OpenMP they share one pool, which teams of different sizes would keep rebuilding.
    """
    theirs = torch.get_num_threads()
    ours = numba.get_num_threads()
    if torch.get_num_threads() != theirs:  # numba has just started, and resized the shared pool
        torch.set_num_threads(theirs)
    numba.set_num_threads(min(theirs, threads()))
    try:
        yield
    finally:
        numba.set_num_threads(ours)
