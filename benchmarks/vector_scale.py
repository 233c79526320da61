"""Time and peak memory on generated data of growing size, each fit in a fresh process.

The data is ten overlapping Gaussian classes in 128 float32 columns, displaced in the target, with 5% of the
source labelled. Times cover fitting and predicting the whole target. Peaks include the data itself.
"""

import argparse
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from scipy import sparse

import graphshift as gs


def dense_domain(rows, seed):
    rng, centres = np.random.default_rng(seed), np.random.default_rng(9).normal(0, 0.25, (12, 128))
    y = rng.integers(10, size=rows)
    X = rng.standard_normal((rows, 128), np.float32)
    X += (centres[:10] + 2 * centres[10 + seed]).astype(np.float32)[y]
    return X, y


def text_domain(rows, seed):
    """Documents of 60 words from a Zipf vocabulary of 100,000; a tenth of the words depend on the class."""
    rng = np.random.default_rng(seed)
    y = rng.integers(10, size=rows)
    words = (100_000 ** rng.random((rows, 60))).astype(np.int32) - 1
    words[:, :6] = 500 + 100 * y[:, None] + rng.integers(60, size=(rows, 6)) + 30 * seed
    counts = (np.ones(words.size, np.float32), (np.repeat(np.arange(rows), 60), words.ravel()))
    return sparse.csr_array(counts, shape=(rows, 100_000)), y


def measure(method, make, rows, label_rate):
    (X, y), (target, truth) = make(rows, 0), make(rows, 1)
    y = np.where(np.arange(rows) < label_rate * rows, y, np.nan)
    gs.make(method).fit(X[:100], y[:100], target[:100]).predict(target[:100])  # loads the compiled kernels
    start = time.perf_counter()
    accuracy = gs.make(method).fit(X, y, target).score(target, truth)
    return time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6, accuracy


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", default="dgl-rls,dgl-svm,auto")
    parser.add_argument("--rows", type=int, default=500_000, help="in each domain")
    parser.add_argument("--label-rate", type=float, default=0.05)
    parser.add_argument("--text", action="store_true", help="100,000 sparse columns instead")
    options = parser.parse_args()
    for method in options.methods.split(","):
        times = []
        for rows in (options.rows // 10, options.rows):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                make = text_domain if options.text else dense_domain
                seconds, peak, accuracy = pool.submit(
                    measure, method, make, rows, options.label_rate
                ).result()
            times.append(seconds)
            print(
                f"{method}, {rows:,} rows: {seconds:.1f} s, {peak:.2f} GB, accuracy {accuracy:.3f}",
                flush=True,
            )
        print(f"{method}: ten times the rows take {times[1] / times[0]:.1f} times as long", flush=True)


if __name__ == "__main__":
    main()
