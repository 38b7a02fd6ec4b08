"""A model folder, opened for prediction."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Protocol

import numpy as np

from swinecat.errors import UnreadableImageError
from swinecat.images.decode import Source
from swinecat.images.sources import named
from swinecat.inference.manifest import (
    MANIFEST,
    Manifest,
    damaged,
    model_folder,
    read_graph,
    read_manifest,
)
from swinecat.inference.prediction import Prediction
from swinecat.inference.runtime import Runtime
from swinecat.parallel import ordered_map


class Runs(Protocol):
    """What a model needs of a runtime: `Runtime` on a CPU, or PyTorch on a GPU."""

    classes: int
    streams: int

    def __call__(self, pixels: np.ndarray) -> np.ndarray: ...

    def outputs(self, pixels: np.ndarray) -> list[np.ndarray]: ...


def cpu_runtime(folder: Path, manifest: Manifest) -> Runtime:
    try:
        return Runtime(read_graph(folder, manifest), manifest.framing.size)
    except RuntimeError as error:
        raise damaged(folder / MANIFEST, "its graph can't run as described") from error


class Model:
    """A trained model. One instance can serve many threads.

    Attributes:
        classes: The class names, in the order of the model's outputs.
        image_size: The side, in pixels, of the square that the model sees.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        error_rate: float | None = None,
        sensitivity: float | None = None,
        runtime: Callable[[Path, Manifest], Runs] = cpu_runtime,
    ) -> None:
        self.folder = model_folder(path)
        self.manifest = read_manifest(self.folder)
        self.classes = list(self.manifest.classes)
        self.trust = self.manifest.trust.at(error_rate, sensitivity)
        self.framing = self.manifest.framing
        self.image_size = self.framing.size
        self.runtime = runtime(self.folder, self.manifest)
        if self.runtime.classes != len(self.classes):
            raise damaged(self.folder / MANIFEST, "its classes don't match its graph")
        # One thread more than streams, so that a core never waits while a file is read.
        self.workers = self.runtime.streams + 1

    def predict(self, images: Source | Iterable[Source]) -> list[Prediction]:
        """Answer for each image, in order. An unreadable one gets the status `error`.

        Args:
            images: Paths of files or folders, PIL images or RGB arrays; one or several.
        """
        return list(self.stream(images))

    def stream(self, images: Source | Iterable[Source]) -> Iterator[Prediction]:
        """Like `predict`, but it yields answers as they come, in constant memory."""
        return ordered_map(self._answer, named(images), self.workers)

    def conclude(self, name: str, raw: np.ndarray, strains: np.ndarray) -> Prediction:
        """The answer, given the graph's probabilities and the picture's quality."""
        verdict = self.trust.judge(raw[None], strains[None])
        (scores,), (why,), status = verdict.probabilities, verdict.why, verdict.status.item()
        refer = None if verdict.refer is None else verdict.refer.item()
        if status == "rejected":
            return Prediction(name, status, reason=why, refer=refer)
        classes, order = self.manifest.classes, np.argsort(-scores, kind="stable")
        probabilities = dict(zip(classes, scores.tolist(), strict=True))
        label, called = classes[order[0]], [classes[c] for c in order if verdict.called[0, c]]
        labels = called if self.trust.multi_label else None
        return Prediction(
            name, status, label, probabilities[label], probabilities, None, refer, why, labels
        )

    def _answer(self, image: tuple[str, Source]) -> Prediction:
        name, source = image
        try:
            framed = self.framing.frame(source)
        except UnreadableImageError as error:
            return Prediction(name, "error", reason=str(error))
        return self.conclude(name, self.runtime(framed.pixels), framed.strains)
