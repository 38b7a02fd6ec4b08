"""`swinecat.explain`: heat maps, as files."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Unpack

from swinecat.api.model import ModelLike, load
from swinecat.common.errors import SwinecatError
from swinecat.common.progress import track
from swinecat.data.readers.options import DataOptions
from swinecat.data.readers.photographs import read_photographs
from swinecat.inference.heat import SHORT_SIDE, class_index
from swinecat.inference.overlays import Overlay, write_overlays


def explain(
    photographs: Any,
    out: str | os.PathLike[str],
    model: ModelLike = None,
    *,
    finding: str | None = None,
    full_size: bool = False,
    **options: Unpack[DataOptions],
) -> list[Overlay]:
    """Draw a heat map of the evidence over each photograph, as STEM.png and STEM.npy in `out`.

    Args:
        photographs: As for `predict`.
        finding: The class to map; by default, the likeliest disease.
        full_size: Draw on the photograph at its own size, which is slow.
    """
    return list(overlays(photographs, Path(out), model, finding, full_size, options))


def overlays(
    photographs: Any,
    out: Path,
    model: ModelLike,
    finding: str | None,
    full_size: bool,
    options: DataOptions,
) -> Iterator[Overlay]:
    paths, loaded = read_photographs(photographs, options).paths, load(model)
    index = class_index(loaded, finding)
    if out.exists() and not out.is_dir():
        raise SwinecatError(f"{out} is a file. --out names a folder.")
    out.mkdir(parents=True, exist_ok=True)
    drawn = write_overlays(loaded, paths, out, index, 2**16 if full_size else SHORT_SIDE)
    return track(drawn, "Maps", len(paths))
