"""The images that a caller means, one by one."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from swinecat.images.decode import Source
from swinecat.images.find import Omission, find_images, is_folder, name_omissions


def named(images: Source | Iterable[Source]) -> Iterator[tuple[str, Source]]:
    """Each image with its name: its path, or `<image N>` where it is no file."""
    for index, source in enumerate(_expand(images)):
        name = os.fspath(source) if isinstance(source, str | os.PathLike) else f"<image {index}>"
        yield name, source


def _expand(images: Source | Iterable[Source]) -> Iterator[Source]:
    if isinstance(images, str | bytes | os.PathLike | Image.Image) or (
        isinstance(images, np.ndarray) and images.ndim != 4 and images.dtype.kind not in "OU"
    ):
        images = [images]
    for source in images:
        if isinstance(source, str | os.PathLike) and is_folder(os.fspath(source)):
            passed_over: list[Omission] = []
            yield from find_images(os.fspath(source), passed_over)
            name_omissions(passed_over)
        else:
            yield _detached(source) if isinstance(source, Image.Image) else source


def _detached(image: Image.Image) -> Source:
    """Lazy loading isn't safe across threads, nor once the caller closes the file."""
    with suppress(OSError, ValueError):
        if isinstance(image, JpegImageFile) and image.tile and image.fp:
            # Not yet decoded, so it can be as its path would: sooner, and to the same pixels.
            image.fp.seek(0)
            return image.fp.read()
        return image.copy()
    return image
