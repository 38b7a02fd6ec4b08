"""The one path from an image to a model's input, for training, evaluation and prediction."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from PIL import Image

from swinecat.images.decode import Source, decode
from swinecat.images.field import field_square

Crop = Literal["centre", "field"]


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
        """The model's input: size x size x 3, RGB, uint8. Normalisation is part of the model."""
        image = decode(source, self.short_side)
        return np.asarray(
            self._centre(image) if self.crop == "centre" else field_square(image, self.size)
        )

    def _centre(self, image: Image.Image) -> Image.Image:
        # The resize and the crop are one step, on the pixel grid that two steps would give.
        spans = []
        for length in image.size:
            scaled = self.short_side * length // min(image.size)
            start = round((scaled - self.size) / 2)
            spans.append((start * length / scaled, (start + self.size) * length / scaled))
        (left, right), (top, bottom) = spans
        box = (left, top, right, bottom)
        return image.resize((self.size, self.size), Image.Resampling.BILINEAR, box)
