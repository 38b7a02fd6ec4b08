"""The one path from an image to a model's input, for training, evaluation and prediction."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image, ImageOps

from swinecat.images import quality
from swinecat.images.decode import Photograph, Source, decode
from swinecat.images.field import Box, faces_right, field_square

Crop = Literal["centre", "field"]

_CHECKED_SIZE = 2 * quality.SIZE


class Framed(NamedTuple):
    """One frame of a photograph, as a model sees it."""

    pixels: np.ndarray  # size x size x 3, RGB, uint8. Normalisation is part of the model.
    box: Box  # what they cover, in fractions of the upright photograph's width and height
    severities: np.ndarray  # how near it is to failing each check of quality
    decoded: Image.Image
    frame: int
    mirrored: bool


@dataclass(frozen=True)
class Framing:
    """Which part of a photograph a model sees, and at what size.

    `centre` is the paper's: the short side to 256/224 of `size`, then the central square.
    `field` is the smallest square that holds the whole field of view.

    Attributes:
        decoded_side: The least short side to decode at; by default, 256/224 of `size`.
        one_way: Mirror a photograph whose bright side, usually the disc's, is on the right. A
            picture and its mirror image then get one answer.
    """

    crop: Crop = "centre"
    size: int = 224
    decoded_side: int | None = None
    one_way: bool = False

    def __post_init__(self) -> None:
        if self.crop not in ("centre", "field") or not 32 <= self.size <= 2048:
            raise ValueError(f"no such framing: {self.crop} at {self.size} pixels")

    @property
    def short_side(self) -> int:
        return self.decoded_side or round(self.size * 256 / 224)

    def pixels(self, source: Source) -> np.ndarray:
        """The model's input alone."""
        return np.asarray(self._square(self._turned(decode(source, self.short_side)))[0])

    def frames(self, photograph: Photograph) -> list[Framed]:
        return [self._frame(photograph, frame) for frame in range(len(photograph.loaders))]

    def _frame(self, photograph: Photograph, frame: int) -> Framed:
        upright = photograph.decode(self.short_side, frame)
        image = whole = self._turned(upright)
        square, box = self._square(image)
        # Quality is judged on the whole field at one size, whatever the model sees.
        field, covered = square, box
        if self.size < _CHECKED_SIZE:
            whole = photograph.decode(Framing("field", _CHECKED_SIZE).short_side, frame)
        if self.size < _CHECKED_SIZE or self.crop != "field":
            field, covered = field_square(whole, _CHECKED_SIZE)
        if field.width % quality.SIZE:
            field = field.resize((_CHECKED_SIZE, _CHECKED_SIZE), Image.Resampling.BICUBIC)
        checked = np.asarray(field.reduce(field.width // quality.SIZE))
        severities = quality.severities(checked, across=covered[2] - covered[0])
        left, top, right, bottom = np.divide(box, image.size * 2).tolist()
        if mirrored := image is not upright:
            left, right = 1 - right, 1 - left
        box = (left, top, right, bottom)
        return Framed(np.asarray(square), box, severities, upright, frame, mirrored)

    def _turned(self, image: Image.Image) -> Image.Image:
        return ImageOps.mirror(image) if self.one_way and faces_right(image) else image

    def _square(self, image: Image.Image) -> tuple[Image.Image, Box]:
        return self._centre(image) if self.crop == "centre" else field_square(image, self.size)

    def _centre(self, image: Image.Image) -> tuple[Image.Image, Box]:
        # The resize and the crop are one step, on the pixel grid that two steps would give.
        spans = []
        for length in image.size:
            scaled = round(self.size * 256 / 224) * length // min(image.size)
            start = round((scaled - self.size) / 2)
            spans.append((start * length / scaled, (start + self.size) * length / scaled))
        (left, right), (top, bottom) = spans
        box = (left, top, right, bottom)
        return image.resize((self.size, self.size), Image.Resampling.BILINEAR, box), box
