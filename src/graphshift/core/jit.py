"""Compiled kernels, and the hash they share."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Compile with numba, cached between runs.

    numba caches beside the source, or in the user's cache folder if the install is read-only. With
    neither writable it refuses to cache, and the kernel is compiled anew in each process.
    """

    def compile_lazily(function: Callable[..., Any]) -> Callable[..., Any]:
        try:
            return numba.njit(cache=True, nogil=True, error_model="numpy", **options)(function)
        except RuntimeError:
            return numba.njit(nogil=True, error_model="numpy", **options)(function)

    return compile_lazily


@kernel()
def mix(key: Any, value: Any) -> np.uint64:
    """Hash two integers into 64 well-spread bits (SplitMix64): the `value`-th draw of stream `key`."""
    x = np.uint64(key) + (np.uint64(value) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    x = (x ^ (x >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> np.uint64(31))


@kernel()
def uniform(key: Any, value: Any) -> float:
    """The `value`-th draw of stream `key`, in [0, 1)."""
    return float(mix(key, value) >> np.uint64(11)) * 2.0**-53


@kernel()
def below(key: Any, value: Any, bound: int) -> int:
    """The `value`-th draw of stream `key`, an integer in [0, bound)."""
    return int(uniform(key, value) * bound)


def threads() -> int:
    """How many threads to use: one for each available core, unless NUMBA_NUM_THREADS says otherwise."""
    return int(numba.config.NUMBA_NUM_THREADS)
