"""A model as a float graph for other runtimes, with its calibration built in."""

import json
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from swinecat.common.files import replacing
from swinecat.folder.manifest import Manifest, read_manifest
from swinecat.graphs.onnx_graph import to_onnx
from swinecat.graphs.weights import load_classifier
from swinecat.models.classifier import Classifier


class _Calibrated(nn.Module):
    """Each class's probability, and then each grade's chance of reaching each level."""

    offsets: Tensor
    adjustment: Tensor

    def __init__(self, model: Classifier, manifest: Manifest) -> None:
        super().__init__()
        self.model, self.task, self.trust = model, manifest.task, manifest.trust
        self.count = len(self.task.outputs)
        for name in ("offsets", "adjustment"):
            self.register_buffer(
                name, torch.tensor(getattr(self.trust, name) or 0.0), persistent=False
            )

    def forward(self, pixels: Tensor) -> tuple[Any, ...]:
        logits, features, *_ = self.model.outputs(pixels)
        logits = logits[:, : self.count] / self.trust.temperature + self.offsets
        if self.trust.adjustment:
            logits = logits + features @ self.adjustment
        classes, at_least = self.task.probabilities(logits)
        return classes, *at_least


def export_graph(folder: Path, target: Path) -> None:
    manifest = read_manifest(folder)
    model, task = load_classifier(folder, manifest), manifest.task
    names = ["probabilities", *(f"{grade.name}_at_least" for grade in task.grades)]
    graph = to_onnx(
        _Calibrated(model, manifest), manifest.framing.size, names, any_size=model.has_maps
    )
    notes = {
        "classes": task.classes,
        "grades": {grade.name: list(grade.levels) for grade in task.grades},
        "preprocessing": manifest.preprocessing,
        "thresholds": manifest.trust.thresholds,
    }
    onnx.helper.set_model_props(graph, {key: json.dumps(value) for key, value in notes.items()})
    with replacing(target) as draft:
        draft.write_bytes(graph.SerializeToString())
