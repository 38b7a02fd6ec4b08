"""Saving heat maps in a folder, where no image's files take the place of another's."""

import itertools
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, PngImagePlugin

from swinecat.common.errors import UnreadableImageError
from swinecat.common.files import replacing
from swinecat.common.parallel import ordered_map
from swinecat.decision.prediction import Prediction
from swinecat.images.decode import opened
from swinecat.images.kinds import OVERLAY_KEY
from swinecat.images.reading import checksum, read_file
from swinecat.inference.heat import heat_map, picture_for
from swinecat.inference.predictor import Predictor

_RUN_LENGTH = 3  # zlib's strategy that is quickest on photographs


class Overlay(NamedTuple):
    """An image's answer, the class that was mapped, and the file; the last two None on error."""

    answer: Prediction
    finding: str | None = None
    file: Path | None = None


def write_overlays(
    model: Predictor, paths: Iterable[str], out: Path, index: int | None, short_side: int
) -> Iterator[Overlay]:
    def draw(job: tuple[str, Path]) -> Overlay:
        path, target = job
        try:
            with opened(path) as photograph:
                sight, notes = model.look(photograph), PngImagePlugin.PngInfo()
                found = heat_map(model, sight, index, picture_for(photograph, sight, short_side))
                notes.add_text(OVERLAY_KEY, photograph.checksum)
        except UnreadableImageError as error:
            return Overlay(model.failure(path, error))
        notes.add_itxt("Title", f"Evidence for {found.finding}")
        with replacing(target) as draft:
            options = {"compress_level": 1, "compress_type": _RUN_LENGTH}
            found.overlay().save(draft, "PNG", pnginfo=notes, **options)
        with replacing(target.with_suffix(".npy")) as draft, draft.open("wb") as file:
            np.save(file, found.heat)
        return Overlay(model.conclude(path, sight), found.finding, target)

    return ordered_map(draw, _jobs(paths, out), model.workers)


def _jobs(paths: Iterable[str], out: Path) -> Iterator[tuple[str, Path]]:
    taken: set[str] = set()
    numbers: dict[str, Iterator[int]] = {}
    for path in paths:
        stem = Path(path).stem[:200]
        for number in numbers.setdefault(stem, itertools.count(1)):
            target = out / (f"{stem}-{number}.png" if number > 1 else f"{stem}.png")
            if target.name.casefold() not in taken and _is_free(target, path):
                break
        taken.add(target.name.casefold())
        yield path, target


def _is_free(target: Path, source: str) -> bool:
    """Whether nothing is there, or only an earlier overlay of the same file."""
    if not os.path.lexists(target):
        return not os.path.lexists(target.with_suffix(".npy"))
    with suppress(OSError, UnreadableImageError), Image.open(target) as image:
        return image.info.get(OVERLAY_KEY) == checksum(read_file(source))
    return False
