import copy
from dataclasses import replace

import numpy as np
import pytest
import torch
from support import TINY

import swinecat
from swinecat.models.classifier import Classifier
from swinecat.training import checkpoint
from swinecat.training.checkpoint import Checkpoint
from swinecat.training.device import Device
from swinecat.training.loop import FineTuner
from swinecat.training.recipes import RECIPES, FineTuning

FAST = replace(RECIPES["best"].fine_tuning, learning_rate=1e-3, batch_size=16, epochs=3)


def tuner(data, folder, plan=FAST, device=None):
    data = replace(data, classes=["DR", "Healthy", "Myopia"])  # so that lesions are planted
    torch.manual_seed(0)
    network = swinecat.create_model(num_classes=3, **TINY)
    network.head.drop.p = 0.2  # so that the random state matters
    device = device or Device()
    model = Classifier(network, [0.5] * 3, [0.25] * 3).to(device.name)
    return FineTuner(model, data, plan, 0, device, Checkpoint(folder, {}))


def test_the_paper_recipe_has_the_papers_settings():
    paper = RECIPES["paper"]
    assert paper.fine_tuning == FineTuning(
        learning_rate=1e-5, batch_size=32, patience=3, epochs=100
    )
    assert (paper.crop, paper.own_levels, paper.imagenet_22k) == ("centre", True, False)


def test_the_loss_falls(prepared, tmp_path):
    first, _, last = tuner(prepared, tmp_path).run()
    assert last["train_loss"] < first["train_loss"]
    assert last["val_loss"] < first["val_loss"]


def test_a_batch_in_pieces_has_the_gradient_of_the_whole(prepared, tmp_path):
    device = Device()
    device.bfloat16, device.images_at_once = False, 5
    run = tuner(prepared, tmp_path, FineTuning(), device)
    whole, batch = copy.deepcopy(run.model.eval()), np.arange(14, 26)
    targets = torch.from_numpy(prepared.present[batch]).float().to(device.name)
    logits = whole(device.pixels(prepared.store, batch))
    torch.nn.functional.cross_entropy(logits, targets).backward()
    run.objective.eval()
    run._learn(batch)
    for ours, theirs in zip(run.model.parameters(), whole.parameters(), strict=True):
        torch.testing.assert_close(ours.grad, theirs.grad, atol=1e-5, rtol=1e-3)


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
    killed._learn = lambda batch: (next(lives), learn(batch))[1]
    with pytest.raises(StopIteration):
        killed.run()
    resumed = tuner(prepared, tmp_path / "killed")
    taken, learn = [], resumed._learn
    resumed._learn = lambda batch: (taken.append(batch), learn(batch))[1]
    assert resumed.run() == history
    assert len(taken) == 9 - steps
    torch.testing.assert_close(
        resumed.model.state_dict(), unbroken.model.state_dict(), rtol=0, atol=0
    )


def test_an_annealed_rate_warms_up_and_then_falls_to_nothing(prepared, tmp_path):
    run = tuner(prepared, tmp_path, FineTuning(1e-3, 8, None, epochs=5, annealed=True))
    rates = []
    run._learn = lambda _: (rates.append(run.optimiser.adam.param_groups[0]["lr"]), [1, 1])[1]
    run.run()
    assert len(rates) == 30 and np.argmax(rates) == 3
    assert max(rates) == pytest.approx(1e-3, rel=0.05) and rates[-1] < 1e-5
