"""`auto` on 200,000 molecules: the hERG molecules, drawn with repeats, 100,000 in each domain.

The repeats make this a test of time and memory only. Reading the SMILES is not included.
"""

import argparse
import resource
import time

import numpy as np

import graphshift as gs
from graphshift.benchmarks.suites import SUITES


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--molecules", type=int, default=200_000)
    parser.add_argument("--label-rate", type=float, default=0.05)
    options, rng = parser.parse_args(), np.random.default_rng(0)
    source, target = (
        domain.take(rng.integers(len(domain.y), size=options.molecules // 2))
        for domain in SUITES["herg"].pairs[0].load(0)
    )
    y = np.where(rng.random(len(source.y)) < options.label_rate, source.y, None)
    start = time.perf_counter()
    model = gs.Auto().fit(source.X, y, target.X)
    fitted = time.perf_counter()
    model.predict(target.X)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(f"fit {fitted - start:.0f} s, predict {time.perf_counter() - fitted:.0f} s, peak {peak:.1f} GB")


if __name__ == "__main__":
    main()
