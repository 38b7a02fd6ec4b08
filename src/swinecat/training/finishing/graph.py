"""Choosing a trained model's graph: int8 if it answers as the float model does."""

from collections.abc import Iterable

import numpy as np
import torch

from swinecat.common.parallel import ordered_map
from swinecat.common.progress import log, track
from swinecat.decision.readings import Readings, joined
from swinecat.folder.manifest import GraphRecord
from swinecat.graphs.quantize import quantize, spare_inputs
from swinecat.graphs.runtime_graph import Graph, runtime_graph
from swinecat.inference.predictor import readings_of
from swinecat.inference.runtimes.compiling import Job
from swinecat.inference.runtimes.cpu import CpuRuntime
from swinecat.models.classifier import Classifier
from swinecat.models.conv_stem import ConvSwinECAT
from swinecat.training.device import Device, batches
from swinecat.training.inputs.training_set import TrainingSet

LEAST_AGREEMENT = 0.98
_CALIBRATION_IMAGES = 128
_FLOAT_INPUT_SHARES = (0.02, 0.15, 1.0)  # the int8 graphs to try, the fastest first
_CHECKED_IMAGES = (200, 2000)  # the fewest, where there are as many, and the most


class Reader:
    """A graph, run on a training set's images. It reads each stored one only once."""

    def __init__(self, graph: Graph, data: TrainingSet) -> None:
        self.graph, self._data = graph, data
        self._runtime = CpuRuntime(Job(graph.content, data.store.framing.size, graph.record))
        self._known: dict[int, Readings] = {}

    def stored(self, indices: np.ndarray) -> Readings:
        new = [int(index) for index in indices if index not in self._known]
        pictures = ((self._data.store.batch([index])[0], index) for index in new)
        self._known.update(zip(new, self._each(pictures, len(new)), strict=True))
        return joined([self._known[index] for index in indices])

    def altered(self, pictures: Iterable[tuple[np.ndarray, int]], count: int) -> Readings:
        """For pixels, each with the index of the stored image that they were made from."""
        return joined(self._each(pictures, count))

    def _each(self, pictures: Iterable[tuple[np.ndarray, int]], count: int) -> list[Readings]:
        def read(picture: tuple[np.ndarray, int]) -> Readings:
            severities, outputs = self._data.store.severities[picture[1]], self._runtime(picture[0])
            return readings_of(outputs, severities, len(self._data.task.outputs))

        return list(track(ordered_map(read, pictures), "Running the graph", count))


def choose_graph(model: Classifier, data: TrainingSet, device: Device, *, int8: bool) -> Reader:
    record = GraphRecord(precision="float32", sha256="")
    if int8 and (reader := _int8(model, data, device, record)):
        return reader
    graph = runtime_graph(model.cpu(), data.task, data.store.framing.size, "float32")
    return Reader(Graph(graph.content, record | graph.record), data)


def _int8(
    model: Classifier, data: TrainingSet, device: Device, record: GraphRecord
) -> Reader | None:
    """What the check found is added to `record`."""
    random = np.random.default_rng(0)
    train = random.permutation(data.indices("train"))
    held_out = random.permutation(np.concatenate([data.indices("val"), data.indices("test")]))
    checked = np.concatenate([held_out, train[::-1]])[: np.clip(len(held_out), *_CHECKED_IMAGES)]
    calibration = batches(train[:_CALIBRATION_IMAGES], 8)  # gradients take 100 MB an image
    pixels = (device.pixels(data.store, batch) for batch in calibration)
    if not (small := quantize(model, track(pixels, "Calibrating int8", len(calibration)))):
        log.info("Keeping the float graph: this model has no layers to make int8.")
        return None

    def top(logits: np.ndarray) -> np.ndarray:
        return data.task.calls(
            data.task.probabilities(logits[:, : len(data.task.outputs)]), None
        ).top

    expected = top(_float_logits(model, data, checked, device))
    for share in (
        _FLOAT_INPUT_SHARES[-1:] if isinstance(model.network, ConvSwinECAT) else _FLOAT_INPUT_SHARES
    ):
        spare_inputs(small, share)
        graph = runtime_graph(small, data.task, data.store.framing.size, "int8")
        reader = Reader(Graph(graph.content, graph.record | {"float_inputs": share}), data)
        agreement = float((top(reader.stored(checked).logits) == expected).mean())
        record.update({"int8_agreement": agreement, "checked_images": len(checked)})
        verdict = f"int8 agrees with float on {agreement:.1%} of {len(checked):,} images"
        if agreement >= LEAST_AGREEMENT:
            log.info("Keeping the int8 graph: %s.", verdict)
            reader.graph = Graph(graph.content, record | reader.graph.record)
            return reader
    log.warning("Keeping the slower float graph: %s, under 98%%.", verdict)
    return None


@torch.no_grad()
def _float_logits(
    model: Classifier, data: TrainingSet, indices: np.ndarray, device: Device
) -> np.ndarray:
    model.eval()
    pieces = track(
        found := batches(indices, device.images_at_once), "Running the float model", len(found)
    )
    return torch.cat([model(device.pixels(data.store, piece)).cpu() for piece in pieces]).numpy()
