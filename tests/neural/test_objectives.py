"""The mechanism that sets each method apart."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
import torch
from torch.distributions import Normal, kl_divergence
from torch.nn.functional import normalize
from torch.testing import assert_close

from graphshift.core.registry import make
from graphshift.neural import losses
from graphshift.neural.batch import Batch
from graphshift.neural.methods import biwaa, diva, mdd, sdat, toalign
from graphshift.neural.network import Parts
from tests.neural.graph_cases import CPU, SMALL, domain, gradient, midway, pack, shifted_pair, trainer_for


def randn(*shape, seed=0):
    return torch.randn(shape, generator=torch.Generator().manual_seed(seed))


@pytest.mark.parametrize("shape", [(64, 2), (64, 10), (3, 7), (1, 2)])
def test_nuclear_norm_and_its_gradient_match_the_svd(shape):
    matrix = randn(*shape).softmax(dim=1).requires_grad_()
    ours, theirs = losses.nuclear_norm(matrix), torch.linalg.svdvals(matrix).sum()
    assert_close(ours, theirs, rtol=1e-4, atol=0)
    assert_close(*(torch.autograd.grad(norm, matrix) for norm in (ours, theirs)), rtol=0, atol=1e-3)


@pytest.mark.parametrize("row", [[0.5, 0.5], [1.0, 0.0], [0.2, 0.3, 0.5]])
def test_nuclear_norm_at_rank_one_has_the_gradient_of_the_frobenius_norm(row):
    matrix = torch.tensor([row] * 16, requires_grad=True)
    (slope,) = torch.autograd.grad(losses.nuclear_norm(matrix), matrix)
    assert_close(slope, (matrix / matrix.norm()).detach(), rtol=0, atol=1e-3)


def test_node_level_terms_follow_their_definitions():
    graph = nx.cycle_graph(5)  # As many non-edges as edges, so the sample is all of them.
    batch, h, log_sigma = Batch(pack([graph]), CPU, key=0), randn(5, 3), randn(5, 3, seed=1)
    p = (h @ h.T).sigmoid()
    on, off = (p[tuple(np.array(part.edges).T)] for part in (graph, nx.complement(graph)))
    assert_close(losses.reconstruction_loss(h, batch)[0], -(on.log().mean() + (1 - off).log().mean()) / 2)
    kl = kl_divergence(Normal(h, log_sigma.exp()), Normal(0, 1))
    assert_close(losses.kl_divergence(h, log_sigma, batch)[0], kl.sum(dim=1).mean() / 5)
    assert_close(losses.entropy_term(h, batch)[0], (h.sigmoid() * h.sigmoid().log()).mean())


def test_dnan_classifier_widens_the_discrepancy_and_its_encoder_narrows_it():
    trainer = trainer_for("dnan")
    step, network = midway(trainer), trainer.network
    term = trainer.method._losses(step)["nwd"]
    gap = losses.nuclear_wasserstein(*step.split(step.classify(step.embed())))
    assert gradient(gap, network.encoder).norm() > 1e-3
    assert_close(gradient(term, network.classifier), -gradient(gap, network.classifier))
    assert_close(gradient(term, network.encoder), losses.ramp(0.5) * gradient(gap, network.encoder))


@pytest.mark.parametrize(
    ("name", "encoder", "classifier", "absent"),
    [("dnan", 2, 2, "noisy classification"), ("dnan-d", 1, 1, "noisy kl"), ("dnan-n", 2, 1, "nwd")],
)
def test_dnan_updates_twice_and_uses_labels_once(name, encoder, classifier, absent):
    trainer = trainer_for(name)
    terms = trainer.advance()
    counts = dict(zip(dict(trainer.network.named_parameters()), trainer.optimiser.counts, strict=True))
    assert (counts["encoder.skip"], counts["classifier.bias_2"]) == (encoder, classifier)
    assert {"classification", "reconstruction", "kl", "entropy"} <= set(terms) and absent not in terms


@pytest.mark.parametrize("name", ["dnan", "diva"])
def test_the_decoder_learns_edges_better_than_chance(name):
    graphs = pack([nx.lollipop_graph(n, n) for n in range(8, 16)] * 2)
    model = make(name, hidden=16, epochs=100, device="cpu").fit(graphs, [0, 1] * 8, graphs)
    assert np.mean(model.history_["reconstruction"][-10:]) < np.log(2) - 0.05


@pytest.mark.parametrize(("name", "adapts"), [("gat", False), ("dnan", True), ("dann", True)])
def test_only_gat_learns_nothing_from_the_target(name, adapts):
    source, y, target = shifted_pair()
    first, second = (make(name, **SMALL).fit(source, y, graphs) for graphs in (target, domain(20, 5)[0]))
    assert np.array_equal(first.embed(source, "source"), second.embed(source, "source")) != adapts


def test_dann_encoder_works_against_its_discriminator():
    trainer = trainer_for("dann", adversarial_weight=0.5)
    step, network = midway(trainer), trainer.network
    term = trainer.method._losses(step)["domain"]
    plain = losses.domain_loss(*step.split(step.head("discriminator", normalize(step.embed()))))
    assert_close(gradient(term, network.extras), gradient(plain, network.extras))
    assert_close(gradient(term, network.encoder), -0.5 * losses.ramp(0.5) * gradient(plain, network.encoder))
    assert trainer.method._losses(step)["domain"] > 0 and not gradient(term, network.classifier).any()


@pytest.mark.parametrize("name", ["dann", "sdat", "toalign", "biwaa"])
def test_the_encoder_gains_nothing_against_a_discriminator_by_inflating_its_output(name):
    trainer = trainer_for(name)
    step = midway(trainer)
    evidence = randn(16, trainer.network.extras["discriminator"].weight_1.shape[1])
    assert_close(*(trainer.method._domain_loss(step, scale * evidence) for scale in (1, 1000)))


def test_mdd_second_head_agrees_on_the_source_and_disagrees_on_the_target():
    trainer = trainer_for("mdd")
    step, network = midway(trainer), trainer.network
    term, f = trainer.method._losses(step)["disparity"], step.embed()
    second = step.head("adversary", normalize(f)).softmax(dim=1)
    source, target = step.split(second.gather(1, step.classify(f).argmax(1, keepdim=True)))
    plain = 4 * -source.log().mean() - (1 - target).log().mean()
    assert_close(term, plain)
    assert_close(gradient(term, network.encoder), -0.1 * losses.ramp(0.5) * gradient(plain, network.encoder))
    assert mdd.disagreement_loss(torch.tensor([[200.0, 0.0]]), torch.tensor([0])) == 200


def test_sdat_steps_from_the_old_weights_with_the_gradient_taken_uphill():
    trainer, twin = trainer_for("sdat", rho=0.5), trainer_for("sdat")
    step, weights = midway(twin), list(twin.network.parameters())
    before = torch.nn.utils.parameters_to_vector(weights)
    ascent = gradient(step.classification(step.classify(step.embed())), twin.network)
    torch.nn.utils.vector_to_parameters(before + 0.5 * ascent / ascent.norm(), weights)
    expected = gradient(sum(twin.method._losses(step).values()), twin.network)

    applied = []
    trainer.optimiser.update = lambda gradients, rate: applied.extend(gradients)
    trainer.method._update(midway(trainer))
    assert_close(torch.cat([part.flatten() for part in applied]), expected, rtol=1e-3, atol=1e-5)
    assert torch.equal(torch.nn.utils.parameters_to_vector(trainer.network.parameters()), before)


def test_sdat_discriminator_sees_features_times_predictions():
    product = sdat.outer_product(torch.tensor([[4.0, 8.0]]), torch.tensor([[1.0, 3.0]]).log())
    assert_close(product, torch.tensor([[1.0, 2.0, 3.0, 6.0]]))


def test_toalign_keeps_the_features_that_speak_for_the_class_at_full_length():
    weight = torch.tensor([[2.0, 0.0], [0.0, 7.0]])
    f = torch.tensor([[3.0, 4.0], [3.0, 4.0]])
    relevant = toalign.task_relevant_part(f, torch.tensor([0, 1]), lambda x: x @ weight.T)
    assert_close(relevant, torch.tensor([[5.0, 0.0], [0.0, 5.0]]))


def test_toalign_leaves_the_target_unchanged():
    trainer, seen = trainer_for("toalign"), []
    trainer.network.extras["discriminator"].register_forward_pre_hook(lambda _, given: seen.append(given[0]))
    step = midway(trainer)
    trainer.method._losses(step)
    (source, target), (raw_source, raw_target) = step.split(seen[0]), step.split(normalize(step.embed()))
    assert_close(target, raw_target)
    assert not torch.allclose(source, raw_source)


def test_biwaa_masks_features_by_the_gradient_of_the_loss():
    weight = torch.tensor([[0.0, 0.0, 0.0], [0.3, -0.4, 0.0]])
    weighted = biwaa.gradient_weighted(torch.full((2, 3), 2.0), torch.tensor([0, 1]), lambda x: x @ weight.T)
    assert_close(weighted, torch.tensor([[1.2, -1.6, 0.0], [-1.2, 1.6, 0.0]]))


def test_biwaa_centroid_loss_pulls_a_class_together_and_pushes_classes_apart():
    axes = torch.eye(2)
    assert biwaa.centroid_loss(axes, axes) == 0
    assert biwaa.centroid_loss(axes, axes.flip(0)) == 2
    assert biwaa.centroid_loss(axes, torch.tensor([[1.0, 0.0], [0.0, 0.0]])) == 0


def test_biwaa_remembers_by_moving_averages():
    memory = biwaa.Memory(3, replace(trainer_for("biwaa").shape, latent=1))
    memory.pseudo_labels(np.array([2, 2]), torch.tensor([[50.0, 0.0]] * 2))
    assert memory.pseudo_labels(np.array([2]), torch.tensor([[0.0, 0.1]])).tolist() == [0]
    for _ in range(2):
        centroids = memory.move_centroids(1, torch.tensor([[1.0, 0.0], [3.0, 0.0]]), torch.tensor([0, 0]))
    assert_close(centroids, torch.tensor([[2 * (1 - 0.7**2), 0.0], [0.0, 0.0]]))


def test_biwaa_balances_the_source_by_label_and_later_rounds_by_earlier_predictions():
    y = np.array([1, 1, *[0] * 22])
    trainer = trainer_for("biwaa", y, rounds=2)
    assert trainer.next_step().y.sum() == 4
    epochs = trainer.run()
    next(epochs)
    predictions = trainer.network.extras["memory"].predictions
    assert predictions.any(dim=1).all()
    predictions.copy_(torch.eye(2)[[1, *[0] * 19]])
    next(epochs)
    assert (trainer.next_step().target_rows == 0).sum() == 4
    assert trainer.optimiser.counts[0] == trainer.steps_per_epoch


def test_diva_kl_is_to_the_learned_priors():
    priors, mu, sigma = diva.Priors(Parts(0, 0.0), 3, 4), randn(6, 4), randn(6, 4, seed=1).exp()
    priors.log_sigma.data = randn(3, 4, seed=2) / 2
    q = Normal(mu[:, None], sigma[:, None])
    excess = kl_divergence(q, Normal(priors.mean, priors.log_sigma.exp())) - kl_divergence(q, Normal(0, 1))
    found = priors(mu.mean(dim=0, keepdim=True), (mu**2 + sigma**2).mean(dim=0, keepdim=True))
    assert_close(found[0], excess.sum(dim=2).mean(dim=0), rtol=1e-4, atol=1e-4)


def test_diva_heads_read_their_own_latents_and_the_decoder_reads_all():
    trainer = trainer_for("diva", latent=3)
    terms = trainer.method._losses(midway(trainer))
    reads = {
        "classification": [True, False, False],
        "domain": [False, True, False],
        "reconstruction": [True] * 3,
    }
    for name, expected in reads.items():
        (slope,) = torch.autograd.grad(terms[name], trainer.network.encoder.third.bias, retain_graph=True)
        assert slope[:9].view(3, 3).any(dim=1).tolist() == expected


def test_diva_averages_the_class_prior_under_its_prediction_where_there_is_no_label():
    step = trainer_for("diva", np.array([0, 1, *[-1] * 22])).next_step()
    beliefs = diva.class_beliefs(step, torch.tensor([[1.0, 3.0]] * 16).log())
    labelled = torch.cat([step.labelled, torch.zeros(8, dtype=bool)])
    assert_close(beliefs[labelled], torch.eye(2)[step.y[step.labelled]])
    assert_close(beliefs[~labelled], torch.tensor([[0.25, 0.75]] * 12))
