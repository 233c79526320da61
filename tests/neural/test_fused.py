"""The fused kernels against PyTorch Geometric's GATConv and plain torch."""

import networkx as nx
import numpy as np
import pytest
import torch
from torch.testing import assert_close
from torch_geometric.nn import GATConv

from graphshift.neural.backend import AttentionWeights
from graphshift.neural.batch import Batch
from graphshift.neural.fused import simd
from graphshift.neural.fused.backend import Fused
from graphshift.neural.fused.buffers import Buffers
from graphshift.neural.fused.products import BLOCK
from graphshift.neural.portable import Portable
from graphshift.neural.randomness import dropout_mask, normal_noise
from tests.neural.graph_cases import CPU, NEURAL, awkward_batch, gradient, midway, pack, trainer_for


def leaves(*shapes, scale=1.0):
    generator = torch.Generator().manual_seed(0)
    return [(scale * torch.randn(shape, generator=generator)).requires_grad_() for shape in shapes]


def assert_same_function(ours, theirs, inputs, tolerance=1e-4):
    """Equal outputs, and equal gradients of a random combination of them."""
    results = []
    for outputs in (ours, theirs):
        outputs = list(outputs) if isinstance(outputs, tuple) else [outputs]
        weights = [leaf.detach() for leaf in leaves(*(output.shape for output in outputs))]
        results.append([*outputs, *torch.autograd.grad(outputs, inputs, weights)])
    for mine, reference in zip(*results, strict=True):
        assert_close(
            mine, reference, rtol=tolerance, atol=tolerance * max(1, reference.abs().max().item()) / 5
        )


@pytest.mark.parametrize(("n_in", "n_out"), [(1, 1), (3, 37), (37, 5), (64, 64)])
@pytest.mark.parametrize("noisy", [False, True])
def test_attention_matches_gatconv(n_in, n_out, noisy):
    batch = awkward_batch(n_in).noisy(0.5, 0.3) if noisy else awkward_batch(n_in)
    layer = GATConv(n_in, n_out)
    x, *values = leaves(batch.x.shape, *(parameter.shape for parameter in layer.parameters()), scale=0.5)
    layer.load_state_dict(dict(zip(layer.state_dict(), values, strict=True)))
    attention = torch.cat([layer.att_src, layer.att_dst]).view(2, n_out)
    ours = Fused().attention(x, batch, AttentionWeights(layer.lin.weight, attention, layer.bias))
    without_loops = batch.edge_index[:, : -len(x)]
    assert_same_function(ours, layer(x, without_loops), [x, *layer.parameters()])


def test_attention_survives_scores_that_overflow_an_exponential():
    batch = awkward_batch(4)
    x, *weights = leaves(batch.x.shape, (4, 4), (2, 4), 4, scale=8.0)
    ours, theirs = (side.attention(x, batch, AttentionWeights(*weights)) for side in (Fused(), Portable()))
    assert_close(ours, theirs, rtol=1e-3, atol=1e-2)


@pytest.mark.parametrize(("n_in", "n_out", "learned_skip"), [(5, 19, True), (19, 5, True), (19, 19, False)])
def test_attention_block(n_in, n_out, learned_skip):
    batch = awkward_batch(n_in)
    inputs = leaves(
        batch.x.shape, (n_out, n_in), (2, n_out), n_out, *[(n_out, n_in)] * learned_skip, scale=0.5
    )
    weights, skip = AttentionWeights(*inputs[1:4]), inputs[4] if learned_skip else None
    mask = dropout_mask(1, batch.node_ids, n_out, 0.3)
    results = [side.attention_block(inputs[0], batch, weights, skip, mask) for side in (Fused(), Portable())]
    assert_same_function(*results, inputs)


@pytest.mark.parametrize("ego", [False, True])
def test_readout(ego):
    batch = awkward_batch(1, ego)
    (x,) = leaves((len(batch.x), 21))
    assert_same_function(*(side.readout(x, batch, 13) for side in (Fused(), Portable())), [x])


@pytest.mark.parametrize("ego", [False, True])
@pytest.mark.parametrize("scale", [0.5, 6.0], ids=["usual", "clamped"])
def test_sampling_kl_and_entropy(ego, scale):
    batch = awkward_batch(1, ego)
    (moments,) = leaves((len(batch.x), 42), scale=scale)
    noise = normal_noise(1, batch.node_ids, 21)
    assert_same_function(
        *(side.latent(moments, batch, noise, 7) for side in (Fused(), Portable())), [moments]
    )


@pytest.mark.parametrize("scale", [0.3, 10.0])
def test_edge_loss(scale):
    batch = awkward_batch(1)
    (h,) = leaves((len(batch.x), 19), scale=scale)
    assert_same_function(*(side.edge_loss(h, batch) for side in (Fused(), Portable())), [h])


@pytest.mark.parametrize("name", NEURAL)
def test_both_backends_give_each_objective_the_same_gradient(name):
    results = []
    for backend in (Fused(), Portable()):
        trainer = trainer_for(name)
        trainer.network.backend = backend
        losses = trainer.method._losses(midway(trainer))
        results.append((losses, gradient(sum(losses.values()), trainer.network)))
    assert_close(*results, rtol=1e-3, atol=1e-4)


def test_nothing_saved_for_the_gradient_grows_with_edges_times_width():
    batch, saved = Batch(pack([nx.complete_graph(60)], 32), CPU, key=0), []
    x, *weights = leaves(batch.x.shape, (32, 32), (2, 32), 32)
    with torch.autograd.graph.saved_tensors_hooks(lambda t: saved.append(t.numel()) or t, lambda t: t):
        Fused().edge_loss(Fused().attention(x, batch, AttentionWeights(*weights)), batch)
    assert max(saved) == x.numel()


def test_bfloat16_products_are_close_but_not_equal():
    inputs = leaves((2 * BLOCK + 5, 16), (8, 16), 8)
    rounded, exact = Fused(bfloat16=True).linear(*inputs), torch.nn.functional.linear(*inputs)
    assert (rounded - exact).abs().max() > 1e-3
    assert_same_function(rounded, exact, inputs, tolerance=0.05)


def test_exponential_and_sigmoid_are_accurate_to_single_precision():
    points = np.linspace(-50, 50, 401, dtype=np.float32)
    exact = points.astype(float)
    np.testing.assert_allclose([simd.exp(x) for x in points], np.exp(exact), rtol=5e-6)
    logs = -np.logaddexp(0, -exact)
    np.testing.assert_allclose(
        [simd.sigmoid_and_log(x) for x in points], np.c_[np.exp(logs), logs], rtol=5e-6
    )


def test_relu_does_not_hide_a_nan():
    x, mask = torch.tensor([[torch.nan]]), dropout_mask(0, np.arange(1), 1, 0.0)
    assert Fused().linear_block(x, torch.ones(1, 1), torch.zeros(1), mask).isnan().all()


def test_a_buffer_is_reused_only_once_no_view_of_it_is_left():
    buffers = Buffers()
    first = buffers.empty(1000, 64)
    address, view = first.data_ptr(), first[10:].detach()
    del first
    second = buffers.empty(1000, 64)
    assert second.data_ptr() != address
    del view
    assert buffers.empty(900, 64).data_ptr() == address
