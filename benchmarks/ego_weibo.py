"""Peak memory of opening a folder of Weibo's size and training one epoch of dnan on it.

The folder is generated: 779,164 ego networks over 1,776,950 vertices, 2.2 GB on disk. Training runs in a
fresh process, whose peak resident size includes the pages it maps from the folder. Exits with 1 above 6 GB.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

import graphshift as gs
from graphshift.core.data import blocks
from graphshift.io.deepinf.write import Block, write_examples

GRAPHS, VERTICES, LIMIT_GB = 779_164, 1_776_950, 6


def generate(folder, count, vertices, seed):
    """Random graphs of about 165 edges, in which positive egos have more active neighbours."""
    rng = np.random.default_rng(seed)
    labels = (rng.random(count) < 0.25).astype(np.int64)

    def block(y):
        upper = np.triu(rng.integers(10, size=(len(y), 50, 50), dtype=np.uint8) == 0, 1) | np.eye(
            50, k=1, dtype=bool
        )
        active = np.arange(50) < (3 + rng.poisson(1 + 2 * y))[:, None]
        upper[:, :, -1] |= active
        flags = np.stack([active, np.broadcast_to(np.arange(50) == 49, active.shape)], axis=2)
        ids = rng.integers(vertices, size=active.shape, dtype=np.int32)
        return Block((upper | upper.swapaxes(1, 2)).astype(np.int8), flags.astype(np.int8), ids)

    folder.mkdir()
    write_examples(folder, count, (block(labels[rows]) for rows in blocks(count)))
    np.save(folder / "label.npy", labels)
    np.save(folder / "vertex_feature.npy", rng.random((vertices, 7)))


def peak_gb():
    return (
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    )


def train(scratch, settings):
    began = time.perf_counter()
    source, target = gs.read(scratch / "source"), gs.read(scratch / "target")
    print(
        f"opened {len(source):,} graphs in {time.perf_counter() - began:.1f} s, peak {peak_gb():.2f} GB",
        flush=True,
    )
    began = time.perf_counter()
    model = gs.DNAN(epochs=1, device="cpu", random_state=0, **settings).fit(source, X_target=target)
    print(f"trained an epoch in {time.perf_counter() - began:.0f} s, peak {peak_gb():.2f} GB")
    print(f"accuracy on the target: {np.mean(model.predict(target.X) == target.y):.3f}", flush=True)
    return peak_gb()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a two-hundredth of the size")
    parser.add_argument("--hidden", type=int, help="the encoder's width, in place of dnan's default")
    parser.add_argument("--scratch", help="where to generate the folder; it should be on disk, not in memory")
    options = parser.parse_args()
    scale = 200 if options.quick else 1
    settings = {"hidden": options.hidden} if options.hidden else {}
    with tempfile.TemporaryDirectory(dir=options.scratch) as name:
        scratch = Path(name)
        generate(scratch / "source", GRAPHS // scale, VERTICES // scale, seed=0)
        generate(scratch / "target", 1000 if options.quick else 20_000, VERTICES // scale, seed=1)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            peak = pool.submit(train, scratch, settings).result()
    print(f"peak {peak:.2f} GB, {peak / LIMIT_GB:.0%} of the limit of {LIMIT_GB} GB")
    return int(peak > LIMIT_GB)


if __name__ == "__main__":
    sys.exit(main())
