"""Time and memory of one DNAN step, against the same model on PyTorch Geometric's GATConv.

    GRAPHSHIFT_DATA=... python benchmarks/neural_step.py [--quick] [--cpu-time] [CASE ...]

A step is batching, the edge noise and both updates. Each side runs in a process of its own, on the same
batches. Memory is the peak resident size while training, both in all and above the size before the first
step; the rest is Python, torch and the data. `--cpu-time` counts processor time, for a busy machine.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import psutil

CASES = {
    "imdb-reddit": "IMDB to Reddit",
    "ego": "ego networks",
    "molecules": "Mutagenicity",
}
BATCH, WIDTH, WARM_UP = 64, 128, 2


def load(case, data, scratch):
    """Source graphs, their labels and target graphs."""
    import graphshift as gs

    if case == "imdb-reddit":
        source, target = (gs.read(data / "tu" / f"{name}-BINARY.zip") for name in ("IMDB", "REDDIT"))
        return source.X, source.y, target.X
    if case == "ego":
        from graphshift.benchmarks.ego_suites import influence_domain

        sites = sorted((data / "networks").glob("cascades_*.zip"))
        source, target = (influence_domain(site, scratch) for site in sites)
        return source.X, source.y, target.X
    molecules = gs.read(data / "tu" / "Mutagenicity.zip")
    sparse, dense = np.array_split(np.argsort(molecules.X.densities, kind="stable"), 2)
    return molecules.X.take(sparse), molecules.y[sparse], molecules.X.take(dense)


class PeakMemory(threading.Thread):
    """Watches the resident size. The system's own record of the peak would include reading the data."""

    def __init__(self):
        super().__init__(daemon=True)
        self.process, self.finished = psutil.Process(), threading.Event()
        self.before = self.peak = self.process.memory_info().rss
        self.start()

    def run(self):
        while not self.finished.wait(0.005):
            self.peak = max(self.peak, self.process.memory_info().rss)


def measure(case, side, steps, clock, scratch):
    from graphshift.core.estimator import Task
    from graphshift.core.labels import encode
    from graphshift.neural.devices import matched_threads
    from graphshift.neural.methods.dnan import DNAN
    from graphshift.neural.trainer import Trainer

    source, y, target = load(case, Path(os.environ["GRAPHSHIFT_DATA"]), scratch)
    precision = "bfloat16" if side == "bfloat16" else "float32"
    model = DNAN(
        batch_size=BATCH,
        hidden=WIDTH,
        latent=WIDTH,
        decoder=WIDTH,
        input_dropout=0.0,
        device="cpu",
        precision=precision,
    )
    with matched_threads():
        trainer = Trainer(model, Task(source, encode(y).codes, target, 2, seed=0))
        step = peer_step(trainer) if side == "pyg" else trainer.advance
        # Memory and time are taken on separate steps, so that the watcher slows neither side.
        memory = PeakMemory()
        for _ in range(WARM_UP + steps // 3):
            step()
        memory.finished.set()
        start = clock()
        for _ in range(steps):
            step()
        seconds = (clock() - start) / steps
    return {"seconds": seconds, "peak": memory.peak / 2**20, "added": (memory.peak - memory.before) / 2**20}


def peer_step(trainer):
    """The peer borrows the library's batches, which are quicker to gather than PyTorch Geometric's."""
    from neural_peer import PeerDNAN

    peer = PeerDNAN(trainer.shape, trainer.method)
    ours, theirs = (sum(p.numel() for p in network.parameters()) for network in (trainer.network, peer))
    if ours != theirs:
        raise SystemExit(f"the models differ: ours has {ours:,} parameters and the peer {theirs:,}")

    def step():
        drawn = trainer.next_step()
        peer.step(drawn.batch.graphs, drawn.y, drawn.progress)
        trainer.done += 1

    return step


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--cpu-time", action="store_true")
    parser.add_argument("--side", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if "GRAPHSHIFT_DATA" not in os.environ or not set(options.cases) <= set(CASES):
        parser.error(f"set GRAPHSHIFT_DATA to the data folder, and choose cases from {', '.join(CASES)}")
    if options.side:
        clock = time.process_time if options.cpu_time else time.perf_counter
        with tempfile.TemporaryDirectory() as scratch:
            result = measure(options.cases[0], options.side, 3 if options.quick else 9, clock, Path(scratch))
        print(json.dumps(result))
        return

    import torch

    from graphshift.neural.devices import has_bfloat16

    def run(case, side, *more):
        flags = [flag for flag in sys.argv[1:] if flag.startswith("--")]
        command = [sys.executable, __file__, case, "--side", side, *flags, *more]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)

    cases = options.cases or (["molecules"] if options.quick else list(CASES))
    run("molecules", "float32", "--quick")  # compiling the kernels would count as memory
    print(f"Batch {BATCH}, width {WIDTH}, threads: {torch.get_num_threads()}\n")
    print(
        "| graphs | model | ms a step | speed-up | MB added | share of PyG's | peak MB |\n" + "|---" * 7 + "|"
    )
    for case in cases:
        peer = run(case, "pyg")
        for side in ["pyg", "float32"] + ["bfloat16"] * has_bfloat16():
            result = peer if side == "pyg" else run(case, side)
            print(
                f"| {CASES[case]} | {'PyG GATConv' if side == 'pyg' else f'graphshift, {side}'} "
                f"| {1000 * result['seconds']:.0f} | {peer['seconds'] / result['seconds']:.1f}x "
                f"| {result['added']:.0f} | {result['added'] / peer['added']:.2f} | {result['peak']:.0f} |",
                flush=True,
            )


if __name__ == "__main__":
    main()
