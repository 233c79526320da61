"""Single-precision building blocks that LLVM inlines and vectorises."""

import numpy as np

from graphshift.core.jit import kernel

# Sums may be reordered. NaN and infinity keep their meaning, or a diverging run would go unnoticed.
_FAST = {"reassoc", "contract", "arcp", "nsz"}
inlined = kernel(fastmath=_FAST, forceinline=True)
threaded = kernel(fastmath=_FAST, parallel=True)

f32 = np.float32
ZERO, HALF, ONE, TWO = f32(0), f32(0.5), f32(1), f32(2)


@inlined
def dot(a: np.ndarray, i: int, b: np.ndarray, j: int) -> np.float32:
    """a[i] . b[j]"""
    total = ZERO
    for c in range(a.shape[1]):
        total += a[i, c] * b[j, c]
    return total


@inlined
def add_row(out: np.ndarray, i: int, scale: np.float32, x: np.ndarray, j: int) -> None:
    """out[i] += scale * x[j]"""
    for c in range(out.shape[1]):
        out[i, c] += scale * x[j, c]


@inlined
def clear_rows(out: np.ndarray, start: int, stop: int) -> None:
    for i in range(start, stop):
        for c in range(out.shape[1]):
            out[i, c] = ZERO


@inlined
def exp(x: np.float32) -> np.float32:
    """e**x for x below 88, as 2**n times a Taylor polynomial. A call to libm would not vectorise."""
    x = f32(-60) if x < f32(-60) else x
    n = np.floor(x * f32(1.4426950408889634) + HALF)
    r = x - n * f32(0.6931471805599453)
    tail = f32(1 / 6) + r * (f32(1 / 24) + r * (f32(1 / 120) + r * f32(1 / 720)))
    return (ONE + r * (ONE + r * (HALF + r * tail))) * np.int32((np.int32(n) + 127) << 23).view(np.float32)


@inlined
def sigmoid_and_log(x: np.float32) -> tuple[np.float32, np.float32]:
    """sigmoid(x) and its logarithm, by way of log(1 + e) = 2 atanh(e / (2 + e)) with e = exp(-|x|)."""
    e = exp(-abs(x))
    t = e / (TWO + e)
    u = t * t
    series = ONE + u * (f32(1 / 3) + u * (f32(1 / 5) + u * (f32(1 / 7) + u * (f32(1 / 9) + u * f32(1 / 11)))))
    return (ONE if x > ZERO else e) / (ONE + e), (ZERO if x > ZERO else x) - TWO * t * series
