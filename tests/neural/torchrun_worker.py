"""What each process runs in test_distributed.py."""

import os
import sys
from pathlib import Path

import numpy as np

from graphshift.core.errors import InputError
from graphshift.core.registry import make
from tests.neural.graph_cases import NEURAL, SMALL, gradient, midway, shifted_pair, trainer_for


def results():
    """Each method's first gradient and its predictions, under an odd batch size and missing labels."""
    source, y, target = shifted_pair()
    found = {}
    for name in NEURAL:
        trainer = trainer_for(name, np.where(np.arange(24) < 6, y, -1), batch_size=7)
        step = midway(trainer)
        own = gradient(sum(trainer.method._losses(step).values()), trainer.network)
        found[f"{name} gradient"] = step.team.average([own])[0].numpy()
        found[f"{name} share"] = len(step.batch.graphs) / (len(step.y) + len(step.target_rows))
        found[name] = make(name, **SMALL).fit(source, y, target).predict_proba(target)
    return found


def interrupt(model):
    raise KeyboardInterrupt


def main(folder, rank):
    found, (source, y, target) = results(), shifted_pair()
    path, epochs = folder / f"checkpoint-{rank}", []
    try:
        make("dnan", **SMALL).fit(source, y, target, checkpoint=path, on_epoch=interrupt)
    except KeyboardInterrupt:
        resumed = make("dnan", **SMALL).fit(source, y, target, checkpoint=path, on_epoch=epochs.append)
        found |= {"resumed": resumed.predict_proba(target), "epochs after resuming": len(epochs)}
    found["unseeded"] = make("gat", **SMALL, random_state=None).fit(source, y, target).predict_proba(target)
    try:
        make("gat", **SMALL).fit(source, np.roll(y, rank), target)
    except InputError as error:
        found["refusal"] = str(error)
    np.savez(folder / f"{rank}.npz", **found)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(os.environ["RANK"]))
