"""Saving heat maps in a folder, where no image's files take the place of another's."""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin

from swinecat.errors import UnreadableImageError
from swinecat.files import replacing
from swinecat.images.decode import checksum, read_file
from swinecat.inference.heat import heat_map
from swinecat.inference.model import Model
from swinecat.inference.prediction import Prediction
from swinecat.parallel import ordered_map

_RUN_LENGTH = 3  # zlib's strategy that is quickest on photographs


def write_overlays(
    model: Model, paths: Iterable[str], out: Path, index: int | None, short_side: int
) -> Iterator[tuple[Prediction, str | None, Path | None]]:
    """For each path, its answer, the class that was mapped, and its overlay's file."""

    def draw(
        job: tuple[str, bytes, Path] | Prediction,
    ) -> tuple[Prediction, str | None, Path | None]:
        if isinstance(job, Prediction):
            return job, None, None
        path, content, target = job
        try:
            framed, outputs = model.look(content)
            found = heat_map(model, framed, outputs, index, framed.photograph(short_side))
        except UnreadableImageError as error:
            return model.failure(path, error), None, None
        notes = PngImagePlugin.PngInfo()
        notes.add_text("swinecat", checksum(content))
        notes.add_itxt("Title", f"Evidence for {found.finding}")
        with replacing(target) as draft:
            options = {"compress_level": 1, "compress_type": _RUN_LENGTH}
            found.overlay().save(draft, "PNG", pnginfo=notes, **options)
        with replacing(target.with_suffix(".npy")) as draft, draft.open("wb") as file:
            np.save(file, found.heat)
        return model.conclude(path, framed, outputs[0]), found.finding, target

    return ordered_map(draw, _jobs(model, paths, out), model.workers)


def _jobs(
    model: Model, paths: Iterable[str], out: Path
) -> Iterator[tuple[str, bytes, Path] | Prediction]:
    taken: set[str] = set()
    numbers: dict[str, Iterator[int]] = {}
    for path in paths:
        try:
            content = read_file(path)
        except UnreadableImageError as error:
            yield model.failure(path, error)
            continue
        stem = Path(path).stem
        for number in numbers.setdefault(stem, itertools.count(1)):
            target = out / (f"{stem}-{number}.png" if number > 1 else f"{stem}.png")
            if target.name.casefold() not in taken and _is_free(target, content):
                break
        taken.add(target.name.casefold())
        yield path, content, target


def _is_free(target: Path, content: bytes) -> bool:
    """Whether nothing is there, or only an earlier overlay of the same file."""
    if not target.exists():
        return not target.with_suffix(".npy").exists()
    with suppress(OSError), Image.open(target) as image:
        return image.info.get("swinecat") == checksum(content)
    return False
