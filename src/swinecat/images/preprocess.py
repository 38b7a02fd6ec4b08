"""The one path from an image to a model's input, for training, evaluation and prediction."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image

from swinecat.images import quality
from swinecat.images.decode import Picture, Source, decode, frames_and_eye
from swinecat.images.field import Box, field_square

Crop = Literal["centre", "field"]

_CHECKED_SIZE = 2 * quality.SIZE


class Framed(NamedTuple):
    """A photograph as a model sees it."""

    pixels: np.ndarray  # size x size x 3, RGB, uint8. Normalisation is part of the model.
    box: Box  # what they cover, in fractions of the upright photograph's width and height
    strains: np.ndarray  # how near it is to failing each check of quality
    decoded: Image.Image
    picture: Picture  # the frame that it came from
    frame: int | None  # its number, from 1, if there are several
    eye: str | None

    def photograph(self, short_side: int) -> Image.Image:
        """The whole upright photograph, decoded again only if it is wanted larger."""
        enough = min(self.decoded.size) >= short_side
        return self.decoded if enough else decode(self.picture, short_side)


@dataclass(frozen=True)
class Framing:
    """Which part of a photograph a model sees, and at what size.

    `centre` is the paper's: the short side to 256/224 of `size`, then the central square.
    `field` is the smallest square that holds the whole field of view.
    """

    crop: Crop = "centre"
    size: int = 224

    def __post_init__(self) -> None:
        if self.crop not in ("centre", "field") or not 32 <= self.size <= 2048:
            raise ValueError(f"no such framing: {self.crop} at {self.size} pixels")

    @property
    def short_side(self) -> int:
        return round(self.size * 256 / 224)

    def pixels(self, source: Source) -> np.ndarray:
        """The model's input alone."""
        return np.asarray(self._square(decode(source, self.short_side))[0])

    def frames(self, source: Source) -> list[Framed]:
        """The frames that pass the usual checks of quality or, failing any, the best one."""
        pictures, eye = frames_and_eye(source)
        found = [
            Framed(*self._frame(picture), picture, number if len(pictures) > 1 else None, eye)
            for number, picture in enumerate(pictures, 1)
        ]
        limit = max(1, min(framed.strains.max() for framed in found))
        return [framed for framed in found if not framed.strains.max() > limit]

    def _frame(self, source: Picture) -> tuple[np.ndarray, Box, np.ndarray, Image.Image]:
        image = decode(source, self.short_side)
        square, box = self._square(image)
        # Quality is judged on the whole field at one size, whatever the model sees.
        field = square
        if self.size < _CHECKED_SIZE:
            field = Image.fromarray(Framing("field", _CHECKED_SIZE).pixels(source))
        elif self.crop != "field":
            field = field_square(image, _CHECKED_SIZE)[0]
        if field.width % quality.SIZE:
            field = field.resize((_CHECKED_SIZE, _CHECKED_SIZE), Image.Resampling.BICUBIC)
        strains = quality.strains(np.asarray(field.reduce(field.width // quality.SIZE)))
        left, top, right, bottom = np.divide(box, image.size * 2).tolist()
        return np.asarray(square), (left, top, right, bottom), strains, image

    def _square(self, image: Image.Image) -> tuple[Image.Image, Box]:
        return self._centre(image) if self.crop == "centre" else field_square(image, self.size)

    def _centre(self, image: Image.Image) -> tuple[Image.Image, Box]:
        # The resize and the crop are one step, on the pixel grid that two steps would give.
        spans = []
        for length in image.size:
            scaled = self.short_side * length // min(image.size)
            start = round((scaled - self.size) / 2)
            spans.append((start * length / scaled, (start + self.size) * length / scaled))
        (left, right), (top, bottom) = spans
        box = (left, top, right, bottom)
        return image.resize((self.size, self.size), Image.Resampling.BILINEAR, box), box
