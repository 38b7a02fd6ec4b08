"""The GPU's code, on whatever device there is."""

import numpy as np
import pytest
import torch
from support import TINY

import swinecat
from swinecat.api.model import Model
from swinecat.inference.runtimes.cuda import BatchingRuntime
from swinecat.models.classifier import AllOutputs
from swinecat.models.swinecat import WindowAttention
from swinecat.training.device import Device


def test_batched_answers_are_each_images_own(tiny_model, photographs):
    model = swinecat.load(tiny_model)
    expected = model.predict(photographs)
    model = Model(
        tiny_model, model.manifest, BatchingRuntime(AllOutputs(model.to_torch()), Device().name)
    )
    for ours, theirs in zip(model.predict(photographs), expected, strict=True):
        assert ours.probabilities == pytest.approx(theirs.probabilities, abs=0.03)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no GPU")
def test_cuda_without_a_gpu_gets_a_message(cli):
    result = cli("predict", swinecat.EXAMPLE, "--device", "cuda")
    assert result.status == 2 and "--device cpu" in result.err


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
def test_cuda_answers_as_the_cpu():
    cpu, cuda = (swinecat.load(device=d).predict(swinecat.EXAMPLE)[0] for d in ("cpu", "cuda"))
    assert cuda.probabilities == pytest.approx(cpu.probabilities, abs=0.05)


def test_fused_attention_has_the_same_logits_and_gradients(monkeypatch):
    torch.manual_seed(0)
    network, images, results = swinecat.create_model(**TINY), torch.randn(2, 3, 70, 90), []
    for devices in ((), ("cpu",)):
        monkeypatch.setattr(WindowAttention, "fused_on", devices)
        logits = network(images)
        results.append([logits, *torch.autograd.grad(logits.square().sum(), network.parameters())])
    torch.testing.assert_close(*results, atol=1e-5, rtol=1e-3)


def test_images_held_on_the_device_are_those_on_the_disk(prepared, monkeypatch):
    device, wanted = Device(), np.array([59, 3, 17])
    device.room = lambda: 10**9
    device.hold(prepared.store)
    expected = prepared.store.batch(wanted)
    monkeypatch.setattr(prepared.store, "batch", None)
    assert np.array_equal(device.pixels(prepared.store, wanted).cpu(), expected)
