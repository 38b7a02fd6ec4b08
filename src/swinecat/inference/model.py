"""A model folder, opened for prediction."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Protocol

import numpy as np

from swinecat.errors import UnreadableImageError
from swinecat.images.decode import Source
from swinecat.images.preprocess import Framed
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
        int8, key = manifest.graph.get("precision") == "int8", manifest.graph["sha256"]
        return Runtime(read_graph(folder, manifest), manifest.framing.size, int8, key)
    except RuntimeError as error:
        raise damaged(folder / MANIFEST, "its graph can't run as described") from error


class Model:
    """A trained model. One instance can serve many threads.

    Attributes:
        classes: The class names, in the order of the model's outputs.
        image_size: The side, in pixels, of the square that the model sees.
        name: What each answer carries as `model`.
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
        # All that shapes an answer, and not the folder's name, which may change.
        parts = [self.manifest.graph["sha256"], self.classes, self.framing, type(self.runtime)]
        digest = hashlib.sha256(repr([*parts, replace(self.trust, validation=[])]).encode())
        self.name = f"{self.manifest.architecture['name']}-{digest.hexdigest()[:12]}"
        if self.runtime.classes != len(self.classes):
            raise damaged(self.folder / MANIFEST, "its classes don't match its graph")
        # More threads than streams, so that a core never waits while a file is read.
        self.workers = self.runtime.streams + 2

    def predict(self, images: Source | Iterable[Source]) -> list[Prediction]:
        """Answer for each image, in order. An unreadable one gets the status `error`.

        Args:
            images: Paths of files or folders, PIL images or RGB arrays; one or several.
        """
        return list(self.stream(images))

    def stream(self, images: Source | Iterable[Source]) -> Iterator[Prediction]:
        """Like `predict`, but it yields answers as they come, in constant memory."""
        return ordered_map(self.answer, named(images), self.workers)

    def answer(self, image: tuple[str, Source]) -> Prediction:
        """The answer for one image and its name."""
        try:
            framed, (raw, *_) = self.look(image[1])
        except UnreadableImageError as error:
            return self.failure(image[0], error)
        return self.conclude(image[0], framed, raw)

    def look(self, source: Source) -> tuple[Framed, list[np.ndarray]]:
        """An image and the graph's outputs. Of several frames, the likeliest to show disease."""
        seen = [(each, self.runtime.outputs(each.pixels)) for each in self.framing.frames(source)]
        if len(seen) == 1 or not self.trust.healthy:
            return seen[0]
        raw = np.stack([outputs[0] for _, outputs in seen])
        return seen[self.trust.risks(self.trust.calibrated(raw))[1].argmax()]

    def conclude(self, name: str, framed: Framed, raw: np.ndarray) -> Prediction:
        verdict = self.trust.judge(raw[None], framed.strains[None])
        (scores,), (why,), status = verdict.probabilities, verdict.why, verdict.status.item()
        refer = None if verdict.refer is None else verdict.refer.item()
        known = Prediction(
            name, status, refer=refer, eye=framed.eye, frame=framed.frame, model=self.name
        )
        if status == "rejected":
            return replace(known, reason=why)
        classes, order = self.manifest.classes, np.argsort(-scores, kind="stable")
        called = [classes[index] for index in order if verdict.called[0, index]]
        return replace(
            known,
            label=classes[order[0]],
            confidence=scores[order[0]].item(),
            probabilities=dict(zip(classes, scores.tolist(), strict=True)),
            caution=why,
            labels=called if self.trust.multi_label else None,
        )

    def failure(self, name: str, error: UnreadableImageError) -> Prediction:
        return Prediction(name, "error", reason=str(error), model=self.name)
