"""Fitting, predicting, resuming and failing."""

import doctest
from dataclasses import replace

import networkx as nx
import numba
import numpy as np
import pytest
import torch
from sklearn.base import clone

import graphshift as gs
from graphshift.core.errors import InputError, TrainingError
from graphshift.core.estimator import Task
from graphshift.core.graphs import Graphs, Labels
from graphshift.core.registry import make
from graphshift.neural import devices, inputs, trainer
from graphshift.neural.batch import Batch
from graphshift.neural.methods import dnan
from graphshift.neural.portable import Portable
from tests.neural.graph_cases import CPU, NEURAL, SMALL, awkward, domain, pack, shifted_pair, trainer_for


class Killed(Exception):
    pass


def kill_after(epochs):
    def on_epoch(model):
        if len(model.history_["classification"]) == epochs:
            raise Killed

    return on_epoch


@pytest.mark.parametrize("name", NEURAL)
def test_learns_an_easy_shift_and_survives_saving(name, tmp_path):
    source, y, target = shifted_pair()
    model = clone(make(name, hidden=16, batch_size=8, epochs=24)).fit(source, y, target)
    assert (model.predict(target) == np.arange(20) % 2).mean() >= 0.9
    assert {len(values) for values in model.history_.values()} == {24}
    model.save(tmp_path / "model.zip")
    loaded = gs.load(tmp_path / "model.zip")
    np.testing.assert_array_equal(loaded.predict_proba(target), model.predict_proba(target))


@pytest.mark.parametrize("name", NEURAL)
@pytest.mark.parametrize("batch_size", [1, 64])
@pytest.mark.parametrize("ego", [False, True])
def test_degenerate_graphs_with_one_label_for_each_of_three_classes(name, batch_size, ego):
    source, target = pack(awkward(), ego=ego), pack([nx.empty_graph(1)], ego=ego)
    model = make(name, **SMALL | {"batch_size": batch_size}).fit(source, [*"abc", *[None] * 5], target)
    np.testing.assert_allclose(model.predict_proba(source).sum(axis=1), 1)


@pytest.mark.parametrize("name", NEURAL)
@pytest.mark.parametrize("killed_at", [1, 3])
def test_a_resumed_run_equals_an_unbroken_one(name, killed_at, tmp_path):
    data, path, seen = shifted_pair(), tmp_path / "checkpoint", []
    unbroken = make(name, **SMALL | {"epochs": 6}).fit(*data)
    with pytest.raises(Killed):
        clone(unbroken).fit(*data, checkpoint=path, on_epoch=kill_after(killed_at))
    resumed = clone(unbroken).fit(*data, checkpoint=path, on_epoch=seen.append)
    assert len(seen) == 6 - killed_at
    assert resumed.history_ == unbroken.history_
    np.testing.assert_array_equal(resumed.predict_proba(data[2]), unbroken.predict_proba(data[2]))


def test_an_unseeded_run_resumes_with_the_seed_it_drew(tmp_path):
    data, model = shifted_pair(), make("dnan", **SMALL, random_state=None)
    first, second = tmp_path / "first", tmp_path / "second"
    with pytest.raises(Killed):
        model.fit(*data, checkpoint=first, on_epoch=kill_after(1))
    second.write_bytes(first.read_bytes())
    # The last of these finds a finished run.
    results = [model.fit(*data, checkpoint=path).predict_proba(data[2]) for path in (first, second, second)]
    assert np.array_equal(results[0], results[1]) and np.array_equal(results[0], results[2])


def test_a_foreign_or_damaged_checkpoint_is_refused_and_kept(tmp_path):
    (source, y, target), path = shifted_pair(), tmp_path / "checkpoint"
    make("dnan", **SMALL).fit(source, y, target, checkpoint=path)
    content = path.read_bytes()
    for model, data in [
        (make("dnan-n", **SMALL), (source, y, target)),
        (make("dnan", **SMALL, random_state=1), (source, y, target)),
        (make("dnan", **SMALL), (source, 1 - y, target)),
        (make("dnan", **SMALL), (source, y, replace(target, attributes=target.attributes + 1))),
    ]:
        with pytest.raises(InputError, match="not a checkpoint of this run"):
            model.fit(*data, checkpoint=path)
    assert path.read_bytes() == content
    path.write_bytes(content[:-100])
    with pytest.raises(InputError, match="damaged"):
        make("dnan", **SMALL).fit(source, y, target, checkpoint=path)


@pytest.mark.parametrize("name", ["dnan", "gat"])
def test_a_diverging_run_leaves_no_model_and_no_checkpoint(name, tmp_path):
    model = make(name, **SMALL, learning_rate=1e20)
    with pytest.raises(TrainingError, match="finite in epoch 1"):
        model.fit(*shifted_pair(), checkpoint=tmp_path / "checkpoint")
    assert not hasattr(model, "weights_") and not list(tmp_path.iterdir())


def test_watching_each_epoch_changes_nothing():
    data, seen = shifted_pair(), []
    make("dnan", **SMALL).fit(*data, on_epoch=lambda model: seen.append(model.predict_proba(data[2])))
    assert len(seen) == 2 and not np.array_equal(*seen)
    np.testing.assert_array_equal(seen[1], make("dnan", **SMALL).fit(*data).predict_proba(data[2]))


def test_global_state_is_neither_changed_nor_relied_on():
    def state():
        return torch.get_rng_state().tolist(), torch.get_num_threads(), numba.get_num_threads()

    data, before = shifted_pair(), state()
    usual = make("dnan", **SMALL).fit(*data).predict_proba(data[2])
    portable = trainer_for("dnan")
    portable.network.backend = Portable()
    portable.advance()
    assert state() == before
    torch.set_default_dtype(torch.float64)
    try:
        with torch.no_grad():
            np.testing.assert_array_equal(make("dnan", **SMALL).fit(*data).predict_proba(data[2]), usual)
    finally:
        torch.set_default_dtype(torch.float32)


def test_prediction_ignores_batch_and_node_order():
    graphs = [nx.gnp_random_graph(9, 0.4, seed=seed) for seed in range(12)]
    model = make("dnan", **SMALL).fit(pack(graphs), [0, 1] * 6, pack(awkward()))
    together = model.predict_proba(pack(graphs))
    renumbered = [nx.relabel_nodes(graph, {i: (4 * i + 2) % 9 for i in graph}) for graph in graphs]
    alone = np.vstack([model.predict_proba(pack([graph])) for graph in renumbered])
    np.testing.assert_allclose(alone, together, atol=1e-6)


def test_ego_networks_are_read_at_the_ego():
    graphs = pack([nx.cycle_graph(6)] * 200, width=1, ego=True)
    y = graphs.attributes[5::6, 0] > 0
    model = make("dnan", hidden=8, epochs=20, input_dropout=0.1).fit(graphs, y, graphs)
    assert (model.predict(graphs) == y).mean() > 0.9


@pytest.mark.parametrize(("ego", "dropped"), [(True, 0.3), (False, 0.0)])
def test_an_ego_network_loses_the_same_input_columns_at_all_its_nodes(ego, dropped):
    graphs, y = domain(8, 0, ego=ego)
    encoder = trainer.Trainer(make("gat", **SMALL), Task(graphs, y, graphs, 2, 0)).network.encoder
    batch = Batch(pack([nx.path_graph(3)] * 200, width=30), CPU, key=0)
    lost = (encoder.inputs(batch) == 0).view(200, 3, 30)
    assert torch.equal(lost.any(dim=1), lost.all(dim=1))
    assert lost.float().mean().item() == pytest.approx(dropped, abs=0.03)
    assert encoder.inputs(Batch(batch.graphs, CPU)).all()


@pytest.mark.parametrize("kind", ["node_labels", "edge_labels"])
@pytest.mark.parametrize("n_names", [2, 140])
def test_labels_are_matched_by_name(kind, n_names):
    def labelled(order):
        graphs = pack([nx.path_graph(2)] * 280)
        names = tuple(f"kind {i}" for i in order)
        return replace(graphs, **{kind: Labels(np.argsort(order)[np.arange(560) // 2 % n_names], names)})

    source, target, y = labelled(np.arange(n_names)), labelled(np.arange(n_names)[::-1]), np.arange(280) % 2
    model = make("gat", epochs=30).fit(source, y, target)
    assert model.shape_.inputs == 7 + (2 if n_names == 2 else 64)
    assert (model.predict(target) == y).mean() > 0.95


def test_graphs_too_large_to_hold_are_taken_by_the_batch_with_the_same_result(monkeypatch):
    class OnDisk(Graphs):
        def __init__(self, graphs):
            self.graphs, self.largest_take = graphs, 0

        def __len__(self):
            return len(self.graphs)

        def take(self, rows):
            self.largest_take = max(self.largest_take, len(rows))
            return self.graphs.take(rows)

    graphs, y = domain(400, 0)
    monkeypatch.setattr(inputs, "_SAMPLE_GRAPHS", 50)
    settings = SMALL | {"epochs": 1, "batch_size": 64}
    held = make("dnan", **settings).fit(OnDisk(graphs), y, OnDisk(graphs))
    monkeypatch.setattr(inputs, "_MOST_CELLS_HELD", 0)
    lazy = OnDisk(graphs)
    streamed = make("dnan", **settings).fit(lazy, y, lazy)
    assert lazy.largest_take < len(graphs)
    np.testing.assert_array_equal(streamed.predict_proba(graphs), held.predict_proba(graphs))


@pytest.mark.parametrize("name", NEURAL)
def test_a_step_off_the_cpu_never_reads_a_value_back(name, monkeypatch):
    # Meta tensors have shapes but no values, so whatever would make a GPU wait fails on them.
    monkeypatch.setattr(trainer, "choose_device", lambda name: torch.device("meta"))
    on_meta = trainer_for(name)
    on_meta.optimiser.update = lambda gradients, rate: None
    assert isinstance(on_meta.backend, Portable)
    assert all(loss.is_meta for loss in on_meta.advance().values())


def test_without_a_gpu_cuda_is_refused_for_training_but_a_model_still_predicts(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    data = shifted_pair()
    with pytest.raises(InputError, match="no CUDA device"):
        make("gat", device="cuda").fit(*data)
    model = make("gat", **SMALL).fit(*data)
    np.testing.assert_array_equal(model.predict(data[2]), model.set_params(device="cuda").predict(data[2]))


@pytest.mark.parametrize(
    ("hardware", "hidden", "chosen"), [(True, 128, True), (True, 64, False), (False, 128, False)]
)
def test_automatic_precision(hardware, hidden, chosen, monkeypatch):
    monkeypatch.setattr(devices, "has_bfloat16", lambda: hardware)
    assert devices.choose_backend(CPU, "auto", hidden).bfloat16 == chosen


@pytest.mark.parametrize("params", [{"epochs": 0}, {"dropout": 1.0}, {"p_add": -1}, {"device": "tpu"}])
def test_a_bad_parameter_is_named(params):
    with pytest.raises(InputError, match=f"{next(iter(params))} must be"):
        make("dnan", **params).fit(*shifted_pair())


def test_a_model_whose_weights_do_not_fit_is_refused(tmp_path):
    model = make("gat", **SMALL).fit(*shifted_pair())
    model.shape_ = replace(model.shape_, latent=10**6)
    model.save(tmp_path / "model.zip")
    with pytest.raises(InputError, match="do not fit"):
        gs.load(tmp_path / "model.zip")


def test_the_docstring_example():
    assert doctest.testmod(dnan) == (0, 5)
