"""Choosing a trained model's runtime graph, and exporting it for other runtimes."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch

from swinecat.data.prepared import Prepared
from swinecat.files import replacing
from swinecat.inference.manifest import read_manifest
from swinecat.inference.runtime import Runtime
from swinecat.inference.trust import Trust
from swinecat.models.classifier import Classifier
from swinecat.models.swinecat import SwinECAT
from swinecat.parallel import ordered_map
from swinecat.progress import log, track
from swinecat.training.device import Device, batches
from swinecat.training.graph import to_onnx
from swinecat.training.quantize import quantize, spare_inputs
from swinecat.training.weights import keep_in_graph, load_classifier

LEAST_AGREEMENT = 0.98
_CALIBRATION_IMAGES = 128
_FLOAT_INPUT_SHARES = (0.02, 0.15, 1.0)  # the int8 graphs to try, the fastest first
_CHECKED_IMAGES = (200, 2000)  # the fewest, where there are as many, and the most


def runtime_graph(
    model: Classifier, data: Prepared, device: Device
) -> tuple[bytes, dict[str, Any]]:
    """The int8 graph if it answers as the float model does, else the float one; and its record."""
    random = np.random.default_rng(0)
    train = random.permutation(data.indices("train"))
    held_out = random.permutation(np.concatenate([data.indices("val"), data.indices("test")]))
    fewest, most = _CHECKED_IMAGES
    checked = np.concatenate([held_out, train[::-1]])[: np.clip(len(held_out), fewest, most)]
    calibration = batches(train[:_CALIBRATION_IMAGES], device.images_at_once)
    pixels = (device.pixels(data.store, batch) for batch in calibration)

    record: dict[str, Any] = {}
    if small := quantize(model, track(pixels, "Calibrating int8", len(calibration))):
        expected = _float_answers(model, data, checked, device)
        for share in _FLOAT_INPUT_SHARES:
            spare_inputs(small, share)
            graph = _serialise(small, data)
            agreement = float(
                (run_graph(graph, data, checked, True).argmax(axis=1) == expected).mean()
            )
            record = {"int8_agreement": agreement, "checked_images": len(checked)}
            verdict = f"int8 agrees with float on {agreement:.1%} of {len(checked):,} images"
            if agreement >= LEAST_AGREEMENT:
                log.info("Keeping the int8 graph: %s.", verdict)
                return graph, _describe(graph, "int8") | record | {"float_inputs": share}
        log.warning("Keeping the slower float graph: %s, under 98%%.", verdict)
    else:
        log.info("Keeping the float graph: this model has no linear layers to make int8.")
    graph, description = float_graph(model, data)
    return graph, description | record


def float_graph(model: Classifier, data: Prepared) -> tuple[bytes, dict[str, Any]]:
    graph = _serialise(model.cpu(), data)
    return graph, _describe(graph, "float32")


def _describe(graph: bytes, precision: str) -> dict[str, Any]:
    return {"precision": precision, "sha256": hashlib.sha256(graph).hexdigest()}


def run_graph(graph: bytes, data: Prepared, indices: np.ndarray, int8: bool) -> np.ndarray:
    """The graph's probabilities for some of the images, before calibration."""
    runtime = Runtime(graph, data.store.framing.size, int8)
    rows = ordered_map(lambda index: runtime(data.store.batch([index])[0]), indices)
    return np.stack(list(track(rows, "Running the graph", len(indices))))


def export(folder: Path, target: Path) -> None:
    """Write a float graph that carries its classes and preprocessing as metadata."""
    manifest = read_manifest(folder)
    model = load_classifier(folder, manifest)
    any_size = isinstance(model.network, SwinECAT)
    graph = to_onnx(model, manifest.framing.size, manifest.trust, any_size=any_size)
    notes = {
        "classes": manifest.classes,
        "preprocessing": manifest.preprocessing,
        "thresholds": manifest.trust.thresholds,
    }
    onnx.helper.set_model_props(graph, {key: json.dumps(value) for key, value in notes.items()})
    with replacing(target) as draft:
        draft.write_bytes(graph.SerializeToString())


def _serialise(model: Classifier, data: Prepared) -> bytes:
    log.info("Exporting the graph")
    ours = isinstance(model.network, SwinECAT)
    uncalibrated = Trust(thresholds=[0.5] * len(data.classes) if data.multi_label else None)
    graph = to_onnx(model, data.store.framing.size, uncalibrated, maps=ours)
    if ours:
        keep_in_graph(graph, model)
    return graph.SerializeToString()


@torch.no_grad()
def _float_answers(
    model: Classifier, data: Prepared, indices: np.ndarray, device: Device
) -> np.ndarray:
    model.eval()
    pieces = batches(indices, device.images_at_once)
    answers = [
        model(device.pixels(data.store, piece)).argmax(dim=1).cpu()
        for piece in track(pieces, "Running the float model", len(pieces))
    ]
    return torch.cat(answers).numpy()
