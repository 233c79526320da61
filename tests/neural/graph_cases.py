"""Small graphs, tasks and training steps for the neural tests."""

from dataclasses import replace

import networkx as nx
import numpy as np
import torch

from graphshift.core.estimator import Task
from graphshift.core.graphs import GraphSet
from graphshift.core.registry import METHODS, make
from graphshift.neural.batch import Batch
from graphshift.neural.trainer import Trainer

NEURAL = [name for name, method in METHODS.items() if method.location.startswith("graphshift.neural")]
SMALL = {"hidden": 8, "batch_size": 8, "epochs": 2, "device": "cpu"}
CPU = torch.device("cpu")


def pack(graphs, width=0, seed=0, **options):
    """networkx graphs with nodes 0, 1, ..., and `width` random attributes."""
    sizes = [len(graph) for graph in graphs]
    starts = np.cumsum([0, *sizes])
    edges = [np.reshape(graph.edges, (-1, 2)) + start for graph, start in zip(graphs, starts, strict=False)]
    attributes = np.random.default_rng(seed).normal(size=(sum(sizes), width))
    return GraphSet.from_edges(sizes, np.concatenate(edges), attributes=attributes, **options)


def awkward():
    """One-node, edgeless and complete graphs at the ends and in the middle, a hub, and two plain graphs."""
    random = [nx.gnp_random_graph(n, 0.3, seed=n) for n in (9, 14)]
    one, empty = nx.empty_graph(1), nx.empty_graph(4)
    return [one, random[0], nx.complete_graph(5), empty, nx.star_graph(40), one, random[1], empty]


def awkward_batch(width, ego=False):
    return Batch(pack(awkward(), width, ego=ego), CPU, key=7)


def domain(count, seed, smallest=6, ego=False):
    """Trees (class 0) and ring lattices (class 1), with an attribute that says nothing."""
    sizes = np.random.default_rng(seed).integers(smallest, smallest + 6, count).tolist()
    graphs = [
        nx.watts_strogatz_graph(n, 4, 0.1, seed=seed + i)
        if i % 2
        else nx.random_labeled_tree(n, seed=seed + i)
        for i, n in enumerate(sizes)
    ]
    return pack(graphs, 1, seed, ego=ego), np.arange(count) % 2


def shifted_pair(n_source=24, n_target=20):
    """Source graphs and labels, and larger target graphs."""
    return *domain(n_source, 0), domain(n_target, 100, smallest=10)[0]


def trainer_for(name, y=None, **params):
    source, labels, target = shifted_pair()
    task = Task(source, labels if y is None else y, target, n_classes=2, seed=0)
    return Trainer(make(name, **SMALL | params), task)


def midway(trainer):
    """The next step, as if training were half done and the reversals had ramped up."""
    return replace(trainer.next_step(), progress=0.5)


def gradient(loss, module):
    """The gradient with respect to all of a module's parameters, as one vector."""
    parameters = list(module.parameters())
    parts = torch.autograd.grad(loss, parameters, retain_graph=True, materialize_grads=True)
    return torch.cat([part.flatten() for part in parts])
