import json
import shutil

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from scipy.special import softmax
from support import patient_eye, photograph

import swinecat
from swinecat.folder.architectures import PAPERS
from swinecat.folder.layout import STARTER
from swinecat.folder.manifest import read_manifest
from swinecat.graphs.quantize import quantize
from swinecat.graphs.runtime_graph import runtime_graph
from swinecat.graphs.weights import _from_graph, load_classifier
from swinecat.inference.runtimes.compiling import Job
from swinecat.inference.runtimes.cpu import CpuRuntime
from swinecat.labels.kinds import OneClass
from swinecat.models.classifier import Classifier
from swinecat.training.device import Device
from swinecat.training.finishing import graph as choosing


def float_model(folder):
    return load_classifier(folder, read_manifest(folder))


@torch.no_grad()
def probabilities(model, pixels, temperature=1):
    return (model(torch.tensor(pixels)) / temperature).softmax(dim=1).numpy()


def test_an_export_runs_elsewhere_at_any_batch_and_image_size(cli, tiny_model, tmp_path):
    assert cli("export", tiny_model, "--output", tmp_path / "out.onnx").status == 0
    session = onnxruntime.InferenceSession(tmp_path / "out.onnx")
    for batch, size in [(1, (64, 64)), (5, (56, 56)), (2, (131, 77)), (1, (20, 20))]:
        pixels = np.stack([photograph(seed=seed, size=size) for seed in range(batch)])
        (theirs,) = session.run(None, {"pixels": pixels})
        ours = probabilities(
            float_model(tiny_model), pixels, read_manifest(tiny_model).trust.temperature
        )
        np.testing.assert_allclose(theirs, ours, atol=1e-4)
    notes = session.get_modelmeta().custom_metadata_map
    assert json.loads(notes["classes"]) == ["Glaucoma", "Healthy", "Myopia"]
    assert json.loads(notes["preprocessing"])["size"] == 64


# The two MaxViTs share a trunk, and our own Swins have the other tests here.
@pytest.mark.parametrize("name", sorted(PAPERS.keys() - {"swinecat", "swin", "maxvit"}))
def test_each_baselines_graph_answers_as_its_network(name):
    torch.manual_seed(0)
    model = Classifier(swinecat.create_model(name), [0.5] * 3, [0.25] * 3).eval()
    pixels = np.array(photograph(size=(224, 224)))
    expected = probabilities(model, pixels[None])[0]
    graph = runtime_graph(model, OneClass(tuple("ABCDEFGHI")), 224, "float32")
    logits, features, _ = CpuRuntime(Job(graph.content, 224, graph.record))(pixels)
    np.testing.assert_allclose(softmax(logits), expected, atol=1e-4)
    np.testing.assert_allclose(model.head(torch.tensor(features)).detach(), logits, atol=1e-3)


def test_the_int8_graph_answers_as_the_float_model_here_and_elsewhere(tiny_model, prepared):
    assert read_manifest(tiny_model).graph["precision"] == "int8"
    pixels = prepared.store.batch(range(60))
    expected = probabilities(float_model(tiny_model), pixels)
    ours = [softmax(found.logits) for found in map(swinecat.load(tiny_model).runtime, pixels)]
    np.testing.assert_allclose(ours, expected, atol=0.02)
    (theirs,) = onnxruntime.InferenceSession(tiny_model / "model.onnx").run(
        ["probabilities"], {"pixels": pixels}
    )
    np.testing.assert_allclose(theirs, expected, atol=0.02)


def test_an_int8_graph_that_falls_short_is_not_kept(tiny_model, prepared, monkeypatch, caplog):
    def spoiled(model, batches):
        small = quantize(model, batches)
        small.head.weight.data.neg_()
        return small

    monkeypatch.setattr(choosing, "quantize", spoiled)
    model, device = float_model(tiny_model), Device()
    reader = choosing.choose_graph(model.to(device.name), prepared, device, int8=True)
    record = reader.graph.record
    assert record["precision"] == "float32" and record["int8_agreement"] < 0.98
    assert "Keeping the slower float graph" in caplog.text
    expected = probabilities(model, prepared.store.batch(range(60)))
    np.testing.assert_allclose(
        softmax(reader.stored(range(60)).logits, axis=1), expected, atol=1e-4
    )


def test_weights_come_back_from_the_graph_alone(tiny_model, prepared, tmp_path):
    bare = shutil.copytree(tiny_model, tmp_path / "bare")
    (bare / "model.safetensors").unlink()
    pixels = prepared.store.batch(range(60))
    expected = probabilities(float_model(tiny_model), pixels)
    np.testing.assert_allclose(probabilities(float_model(bare), pixels), expected, atol=0.02)


def test_convolutions_come_back_without_the_normalisation_that_export_folded_in():
    torch.manual_seed(0)
    model = Classifier(swinecat.create_model("swinecat-conv", 3), [0.5] * 3, [0.25] * 3)
    model(pixels := torch.randint(255, (4, 64, 64, 3)))  # moves the running statistics
    graph = runtime_graph(quantize(model, [pixels]), OneClass(tuple("ABC")), 64, "int8")
    stored = _from_graph(onnx.load_from_string(graph.content))
    for name, weight in model.network.state_dict().items():
        if weight.ndim == 4:
            assert torch.equal(stored[name], weight), name


def test_the_starter_can_be_trained_from():
    starter = swinecat.load()
    pixels = starter.framing.pixels(swinecat.EXAMPLE)
    restored = float_model(STARTER)(torch.tensor(pixels[None])).detach()
    assert np.ptp(restored[0].numpy() - starter.runtime(pixels).logits) < 0.5


def test_an_export_has_the_findings_and_grades_that_predict_gives(findings_model, tmp_path):
    swinecat.export(findings_model, tmp_path / "out.onnx")
    image = patient_eye(2, True)
    pixels, (answer,) = findings_model.framing.pixels(image), findings_model.predict(image)
    classes, at_least = onnxruntime.InferenceSession(tmp_path / "out.onnx").run(
        None, {"pixels": pixels[None]}
    )
    np.testing.assert_allclose(classes[0], [*answer.probabilities.values()], atol=1e-3)
    assert at_least[0, 1] == pytest.approx(
        sum(answer.grades["dr_grade"].probabilities[2:]), abs=1e-3
    )


def test_a_model_folder_cannot_make_us_open_a_pickle(tiny_model):
    manifest = read_manifest(tiny_model)
    manifest.architecture["options"]["checkpoint_path"] = "weights.pth"
    with pytest.raises(swinecat.SwinecatError, match="unknown options"):
        load_classifier(tiny_model, manifest)
