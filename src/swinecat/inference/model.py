"""A model folder, opened for prediction."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np
from PIL import Image

from swinecat.errors import UnreadableImageError
from swinecat.images.decode import Source
from swinecat.images.find import find_images
from swinecat.inference.manifest import MANIFEST, damaged, model_folder, read_graph, read_manifest
from swinecat.inference.prediction import Prediction
from swinecat.inference.runtime import Runtime
from swinecat.parallel import ordered_map


class Model:
    """A trained model. One instance can serve many threads.

    Attributes:
        classes: The class names, in the order of the model's outputs.
        image_size: The side, in pixels, of the square that the model sees.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.folder = model_folder(path)
        self.manifest = read_manifest(self.folder)
        self.classes = list(self.manifest.classes)
        self.framing = self.manifest.framing
        self.image_size = self.framing.size
        graph = read_graph(self.folder, self.manifest)
        try:
            self.runtime = Runtime(graph, self.image_size)
        except RuntimeError as error:
            raise damaged(self.folder / MANIFEST, "its graph can't run as described") from error
        if self.runtime.outputs != len(self.classes):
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
        return ordered_map(self._answer, enumerate(_expand(images)), self.workers)

    def probabilities(self, image: Source) -> np.ndarray:
        """One image's probabilities, in the order of `classes`. It raises if it can't be read."""
        return self.runtime(self.framing.pixels(image))

    def _answer(self, numbered: tuple[int, Source]) -> Prediction:
        index, source = numbered
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else f"<image {index}>"
        try:
            scores = self.probabilities(source)
        except UnreadableImageError as error:
            return Prediction(name, "error", reason=str(error))
        classes = self.manifest.classes
        probabilities = dict(zip(classes, scores.tolist(), strict=True))
        label = classes[scores.argmax()]
        return Prediction(name, "ok", label, probabilities[label], probabilities)


def _expand(images: Source | Iterable[Source]) -> Iterator[Source]:
    if isinstance(images, str | bytes | os.PathLike | Image.Image) or (
        isinstance(images, np.ndarray) and images.ndim != 4 and images.dtype.kind not in "OU"
    ):
        images = [images]
    for source in images:
        if isinstance(source, str | os.PathLike) and os.path.isdir(source):
            yield from find_images(os.fspath(source))
        else:
            if isinstance(source, Image.Image):
                # Lazy loading isn't safe across threads, nor once the caller closes the file.
                with suppress(OSError, ValueError):
                    source = source.copy()
            yield source
