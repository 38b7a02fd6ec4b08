"""The graph that a model folder runs."""

import hashlib
from typing import Any, NamedTuple

from torch import Tensor, nn

from swinecat.common.progress import log
from swinecat.folder.manifest import GraphRecord
from swinecat.graphs.onnx_graph import to_onnx
from swinecat.graphs.weights import keep_in_graph
from swinecat.labels.task import Task
from swinecat.models.classifier import Classifier


class Graph(NamedTuple):
    content: bytes
    record: GraphRecord


class _Uncalibrated(nn.Module):
    def __init__(self, model: Classifier, task: Task) -> None:
        super().__init__()
        self.model, self.task, self.count = model, task, len(task.outputs)

    def forward(self, pixels: Tensor) -> tuple[Any, ...]:
        logits, features, *maps = self.model.outputs(pixels)
        return self.task.probabilities(logits[:, : self.count]).classes, *maps, logits, features


def runtime_graph(model: Classifier, task: Task, size: int, precision: str) -> Graph:
    """`model` is on the CPU."""
    log.info("Exporting the graph")
    names = ["probabilities", *["maps"] * model.has_maps, "logits", "features"]
    graph = to_onnx(_Uncalibrated(model, task), size, names)
    if model.has_maps:
        keep_in_graph(graph, model)
    content = graph.SerializeToString()
    return Graph(
        content, GraphRecord(precision=precision, sha256=hashlib.sha256(content).hexdigest())
    )
