import copy

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression
from support import TINY

import swinecat
from swinecat.folder.manifest import read_manifest
from swinecat.models.classifier import Classifier
from swinecat.models.hidden import hidden_layers, match_widths
from swinecat.training import run
from swinecat.training.fitting.narrowing import narrow


def made(name="swinecat", **options):
    torch.manual_seed(0)
    network = swinecat.create_model(name, 3, **options)
    return Classifier(network, [0.5] * 3, [0.25] * 3).eval(), torch.rand(8, 64, 64, 3) * 255


def widths(model):
    return [hidden.width for hidden in hidden_layers(model.network)]


@torch.no_grad()
def test_channels_that_repeat_others_go_first_and_the_answers_stay():
    model, pixels = made(**TINY)
    for hidden in hidden_layers(model.network):
        (maker,) = hidden.makers
        maker.weight.normal_()
        maker.weight[1::2] = maker.weight[::2]
        hidden.projection.weight.normal_()
    before = model(pixels)
    with torch.enable_grad():
        narrow(model, pixels.split(4), 0.5)
    assert widths(model) == [32, 32, 64, 64]
    torch.testing.assert_close(model(pixels), before, atol=2e-3, rtol=0)


def test_what_is_dropped_is_rebuilt_by_least_squares():
    model, pixels = made(**TINY)
    seen = []
    with torch.no_grad():
        hidden_layers(model.network)[0].makers[0].weight.normal_()
    for share in (0, 0.99):  # the first block's input is the same either way
        narrow(model, pixels.split(4), share)
        layer = hidden_layers(model.network)[0].projection
        with layer.register_forward_hook(lambda _, given, out: seen.append((*given, out))):
            model(pixels)
    (_, whole), (kept, rebuilt) = ([x.detach().flatten(0, 1) for x in own] for own in seen)
    best = LinearRegression().fit(kept, whole).predict(kept)
    assert kept.shape[1] == 16
    np.testing.assert_allclose(rebuilt, best, atol=0.01 * whole.std())


@settings(max_examples=8)
@given(st.floats(0.05, 0.7))
def test_the_share_of_the_work_that_was_asked_for_goes_and_no_more_than_a_step(share):
    model, pixels = made(**TINY)
    work = np.array([2, 2, 1, 1])  # a quarter of the tokens, at twice the width
    whole = work @ widths(model)
    narrow(model, [pixels[:2]], share)
    assert 0 <= whole - work @ widths(model) - share * whole < 16 * work.max()


def test_convolutions_are_narrowed_too_and_a_new_network_takes_their_shape():
    model, pixels = made("swinecat-conv")
    fresh = copy.deepcopy(model)
    narrow(model, pixels.split(4), 0.6)
    assert sum(widths(model)[:11]) < sum(widths(fresh)[:11])
    match_widths(fresh.network, stored := model.network.state_dict())
    fresh.network.load_state_dict(stored)
    assert torch.equal(fresh(pixels), model(pixels))


def test_a_narrowed_model_resumes_and_opens_from_its_graph(
    cli, tiny_model, photographs, tmp_path, monkeypatch
):
    out = tmp_path / "narrow"
    command = ["train", photographs, "--out", out, "--narrow", "0.5", "--epochs", "2", "--no-int8"]
    assert "--from" in cli(*command).err
    assert "every weight" in cli(*command, "--from", tiny_model, "--recipe", "quick").err
    with monkeypatch.context() as patch:
        patch.setattr(run, "_finish", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        assert cli(*command, "--from", tiny_model).status != 0
    monkeypatch.setattr(run, "narrow", None)  # the checkpoint has the channels that were chosen
    assert cli(*command, "--from", tiny_model, "--resume").status == 0
    (out / "model.safetensors").unlink()
    small, whole = swinecat.load(out), read_manifest(tiny_model)
    assert small.manifest.architecture["parameters"] < 0.85 * whole.architecture["parameters"]
    assert small.manifest.metrics["test"]["accuracy"] == 1
    pixels = small.framing.pixels(swinecat.EXAMPLE)
    logits = small.to_torch()(torch.tensor(pixels[None]))[0].detach()
    assert logits.tolist() == pytest.approx(small.runtime(pixels).logits, abs=1e-3)
