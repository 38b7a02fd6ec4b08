"""A model folder's weights, as a PyTorch model."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file

from swinecat.folder.architectures import OUR_SWINS, timm_name
from swinecat.folder.layout import MANIFEST, WEIGHTS, damaged
from swinecat.folder.manifest import Manifest, read_graph
from swinecat.graphs.quantize import restore_weight
from swinecat.models.classifier import Classifier
from swinecat.models.hidden import match_widths
from swinecat.models.registry import build

# The JSON may come from a stranger, and timm has options that would open any file.
_OPTIONS = {"img_size", "width", "depths", "heads", "window", "patch"}
_GRAPH_PREFIX = "model.network."


def load_classifier(folder: Path, manifest: Manifest) -> Classifier:
    """The folder's model, from its float weights or, if they were not kept, from its graph."""
    options: dict[str, Any] = manifest.architecture.get("options", {})
    if unknown := set(options) - _OPTIONS:
        raise damaged(folder / MANIFEST, f"unknown options {sorted(unknown)}")
    name = manifest.architecture["name"]
    timm_name(name)  # a folder must not make us ask a hub
    network = build(name, len(manifest.outputs), pretrained=False, **options)
    try:
        if (folder / WEIGHTS).exists():
            stored = load_file(folder / WEIGHTS)
        else:
            held = _from_graph(onnx.load_from_string(read_graph(folder, manifest)))
            stored = {key: held[key] for key in network.state_dict()}
        if name in OUR_SWINS:
            match_widths(network, stored)
        network.load_state_dict(stored)
    except (SafetensorError, RuntimeError, LookupError) as error:
        raise damaged(folder / WEIGHTS, "it is missing, cut short or another model's") from error
    return Classifier(network, manifest.preprocessing["mean"], manifest.preprocessing["std"]).eval()


def keep_in_graph(graph: onnx.ModelProto, model: Classifier) -> None:
    """Put back the tensors that export folded away, so that the graph holds every weight."""
    present = {tensor.name: tensor for tensor in graph.graph.initializer}
    for key, value in model.network.state_dict().items():
        if held := present.get(name := _GRAPH_PREFIX + key):
            if np.array_equal(onnx.numpy_helper.to_array(held), value):
                continue
            held.name = f"folded.{key}"  # it took in a batch normalisation, under the same name
            for node in graph.graph.node:
                node.input[:] = [held.name if own == name else own for own in node.input]
        graph.graph.initializer.append(onnx.numpy_helper.from_array(value.numpy(), name))


def _from_graph(graph: onnx.ModelProto) -> dict[str, torch.Tensor]:
    stored = {
        tensor.name.removeprefix(_GRAPH_PREFIX): torch.tensor(onnx.numpy_helper.to_array(tensor))
        for tensor in graph.graph.initializer
        if tensor.name.startswith(_GRAPH_PREFIX) and not tensor.external_data
    }
    for layer in [key.removesuffix(".codes") for key in stored if key.endswith(".codes")]:
        parts = (stored[f"{layer}.{part}"] for part in ("codes", "steps", "smoothing"))
        stored[f"{layer}.weight"] = restore_weight(*parts)
    return stored
