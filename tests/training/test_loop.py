import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from support import TINY
from torch.distributions import Bernoulli, Categorical, kl_divergence

import swinecat
from swinecat.labels.kinds import Findings, OneClass
from swinecat.models.classifier import Classifier
from swinecat.training.device import Device
from swinecat.training.fitting.loop import FineTuner
from swinecat.training.fitting.objective import disagreement
from swinecat.training.recipes import RECIPES, FineTuning
from swinecat.training.state import checkpoint
from swinecat.training.state.checkpoint import Checkpoint

FAST = replace(RECIPES["best"].fine_tuning, learning_rate=1e-3, batch_size=16, epochs=3, spoiled=0)


def tuner(data, folder, plan=FAST, device=None):
    torch.manual_seed(0)
    network = swinecat.create_model(num_classes=3, **TINY)
    network.head.drop.p = 0.2  # so that the random state matters
    device = device or Device()
    model = Classifier(network, [0.5] * 3, [0.25] * 3).to(device.name)
    return FineTuner(model, data, plan, 0, device, Checkpoint(folder, {}))


def test_the_paper_recipe_is_plain_adam_at_1e_5_on_batches_of_32(prepared, tmp_path):
    device = Device()
    device.bfloat16 = False
    run = tuner(prepared, tmp_path, replace(RECIPES["paper"].fine_tuning, epochs=2), device)
    run.model.network.head.drop.p, learn, steps = 0, run._learn, []
    first, theirs = copy.deepcopy(run.model), copy.deepcopy(run.model)
    run._learn = lambda batch, seed: (steps.append(batch), learn(batch, seed))[1]
    run.run()
    adam = torch.optim.Adam(theirs.parameters(), 1e-5)
    for batch in steps:
        truth = torch.from_numpy(prepared.labels.present[batch].argmax(axis=1)).to(device.name)
        adam.zero_grad()
        torch.nn.functional.cross_entropy(
            theirs(device.pixels(prepared.store, batch)), truth
        ).backward()
        adam.step()
    assert [len(batch) for batch in steps] == [32, 16] * 2
    before, ours, expected = (
        torch.cat([w.flatten() for w in m.parameters()]) for m in (first, run.model, theirs)
    )
    assert (ours - expected).norm() < 0.02 * (expected - before).norm()


def test_it_learns_the_classes(prepared, tmp_path):
    first, *_, last = tuner(prepared, tmp_path, replace(FAST, epochs=12, learning_rate=3e-3)).run()
    assert last["val_accuracy"] == 1 and last["val_loss"] < min(0.6, first["val_loss"] / 2)


def test_a_batch_in_pieces_has_the_gradient_of_the_whole(prepared, tmp_path):
    device = Device()
    device.bfloat16, device.images_at_once = False, 5
    run = tuner(prepared, tmp_path, FineTuning(), device)
    whole, batch = copy.deepcopy(run.model.eval()), np.arange(14, 26)
    targets = torch.from_numpy(prepared.labels.present[batch]).float().to(device.name)
    logits = whole(device.pixels(prepared.store, batch))
    torch.nn.functional.cross_entropy(logits, targets).backward()
    run.objective.eval()
    run._learn(batch, 0)
    for ours, theirs in zip(run.model.parameters(), whole.parameters(), strict=True):
        torch.testing.assert_close(ours.grad, theirs.grad, atol=1e-5, rtol=1e-3)


@pytest.mark.parametrize(("kind", "law"), [(OneClass, Categorical), (Findings, Bernoulli)])
def test_twins_disagree_by_their_mean_divergence_unless_one_is_spoiled(kind, law):
    logits = torch.randn(6, 3, generator=torch.Generator().manual_seed(0))
    targets = torch.zeros(6, 3).index_fill(0, torch.tensor(5), torch.nan)
    one, other = law(logits=logits[::2]), law(logits=logits[1::2])
    gaps = (kl_divergence(one, other) + kl_divergence(other, one)).reshape(3, -1).sum(dim=1) / 2
    expected = (gaps * torch.tensor([1, 1, 0])).repeat_interleave(2)
    torch.testing.assert_close(disagreement(kind(tuple("ABC")), logits, targets), expected)


def test_twins_are_two_views_of_one_image_and_count_as_one(prepared, tmp_path):
    run, pieces = tuner(prepared, tmp_path, replace(FAST, consistency=1.0)), []
    run.objective.register_forward_hook(lambda _, given, out: pieces.append((*given, out[1])))
    loss, right, _ = run._learn(indices := np.arange(0, 60, 6), 0)
    targets = torch.cat([batch.targets for batch, _ in pieces]).cpu()
    np.testing.assert_array_equal(targets, prepared.targets[indices].repeat(2, axis=0))
    assert all((b.pixels[::2] != b.pixels[1::2]).flatten(1).any(dim=1).all() for b, _ in pieces)
    assert loss == pytest.approx(sum(own[::2].sum().item() for _, own in pieces)) and right <= 10


def test_steadiness_makes_a_network_mind_a_small_shift_less(prepared, tmp_path):
    def unsteadiness(weight):
        run = tuner(prepared, tmp_path / str(weight), replace(FAST, epochs=2, steadiness=weight))
        run.model.network.head.drop.p = 0
        run.run()
        pixels = run.batches.plain(prepared.indices("val")).pixels
        before, after = (run.model.eval()(pixels.roll(n, 2)).log_softmax(dim=1) for n in (0, 3))
        return (before - after).abs().mean() / before.std()

    assert unsteadiness(1000.0) < 0.8 * unsteadiness(0.0)


def test_frozen_layers_keep_their_weights_and_statistics_and_the_rest_learn(prepared, tmp_path):
    device, plan = Device(), replace(FAST, epochs=1, early_frozen=True)
    model = Classifier(swinecat.create_model("swinecat-conv", 3), [0.5] * 3, [0.25] * 3)
    before = copy.deepcopy(model.to(device.name).network.patch_embed.state_dict())
    FineTuner(model, prepared, plan, 0, device, Checkpoint(tmp_path, {})).run()
    after = model.network.patch_embed.state_dict()
    assert {key[0] for key in before if not torch.equal(before[key], after[key])} == set("456")


def test_an_anchored_run_ends_between_its_start_and_its_end_even_if_resumed(prepared, tmp_path):
    plan = replace(FAST, epochs=1)
    start, free = (tuner(prepared, tmp_path, plan) for _ in range(2))
    free.run()
    anchored = tuner(prepared, tmp_path, replace(plan, anchored=0.25))
    anchored.run()
    for first, last, ours in zip(
        *(r.model.parameters() for r in (start, free, anchored)), strict=True
    ):
        torch.testing.assert_close(ours, 0.25 * first + 0.75 * last)
    assert not torch.equal(start.model.head.weight, free.model.head.weight)


def test_it_stops_after_three_epochs_without_gain_and_keeps_the_best(prepared, tmp_path):
    run = tuner(prepared, tmp_path, FineTuning(1e-3, 48))
    losses, weights = iter([3.0, 4.0, 2.0, 2.0, 2.5, 2.1, 0.1]), []

    def validate():
        weights.append(run.model.head.weight.detach().clone())
        return next(losses), 0.5

    run._validate = validate
    assert [epoch["kept"] for epoch in run.run()] == [False, False, True, False, False, False]
    assert torch.equal(run.model.head.weight, weights[2])


@pytest.mark.parametrize("steps", [1, 3, 7])
def test_a_run_killed_at_any_step_resumes_to_the_same_bits(prepared, tmp_path, monkeypatch, steps):
    monkeypatch.setattr(checkpoint, "SECONDS_BETWEEN_SAVES", 0)
    unbroken = tuner(prepared, tmp_path / "unbroken")
    history = unbroken.run()

    killed = tuner(prepared, tmp_path / "killed")
    learn, lives = killed._learn, iter(range(steps))
    killed._learn = lambda *step: (next(lives), learn(*step))[1]
    with pytest.raises(StopIteration):
        killed.run()
    resumed = tuner(prepared, tmp_path / "killed")
    taken, learn = [], resumed._learn
    resumed._learn = lambda *step: (taken.append(step), learn(*step))[1]
    assert resumed.run() == history
    assert len(taken) == 9 - steps
    torch.testing.assert_close(
        resumed.model.state_dict(), unbroken.model.state_dict(), rtol=0, atol=0
    )


def test_an_annealed_rate_warms_up_and_then_falls_to_nothing(prepared, tmp_path):
    run = tuner(prepared, tmp_path, FineTuning(1e-3, 8, None, epochs=5, annealed=True))
    rates = []
    run._learn = lambda *_: (rates.append(run.optimiser.adam.param_groups[0]["lr"]), [1, 1, 0])[1]
    run.run()
    assert len(rates) == 30 and np.argmax(rates) == 3
    assert max(rates) == pytest.approx(1e-3, rel=0.05) and rates[-1] < 1e-5
