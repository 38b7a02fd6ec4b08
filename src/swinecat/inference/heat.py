"""Heat maps: where in a photograph a model found the evidence for a class."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from swinecat.common.errors import SwinecatError
from swinecat.common.text import some
from swinecat.images.decode import Photograph
from swinecat.images.field import Box, lit_pixels
from swinecat.inference.predictor import Predictor, Sight
from swinecat.labels.names import match

SHORT_SIDE = 400  # of the picture under the map, at least, where the photograph has as much

_TILES = 6  # across, where parts of the picture must be hidden in turn
_STRONG = 2.5  # a smaller rise in log odds is drawn fainter, so that a clean eye does not glow
_LIKELY = 0.1  # and so is the map of a finding that is less likely than this
_LEVELS = np.linspace(0, 1, 256)
# Violet through cyan to white, none of which a retina has; red, green, blue and opacity.
_STOPS = [(60, 0, 200, 0), (70, 40, 255, 90), (0, 190, 255, 150), (215, 255, 255, 175)]
_PALETTE = np.stack(
    [np.interp(_LEVELS, (0.15, 0.4, 0.7, 1), channel) for channel in zip(*_STOPS, strict=True)], 1
).astype(np.uint8)


@dataclass(frozen=True)
class HeatMap:
    """The evidence for one class.

    Attributes:
        finding: The class whose evidence is mapped.
        photograph: The whole upright photograph, perhaps reduced.
        heat: For each of its pixels, the log odds that the model gives `finding` there.
        chance: The probability of `finding` in the whole photograph.
    """

    finding: str
    photograph: Image.Image
    heat: np.ndarray
    chance: float

    @cached_property
    def _excess(self) -> np.ndarray:
        """Attention spreads a sure answer over the whole retina, so only the excess is drawn."""
        excess = self.heat - max(0, np.quantile(self.heat[::8, ::8], 0.6))
        return excess * min(1, self.chance / _LIKELY) ** 2

    @property
    def stands_out(self) -> bool:
        """Whether any of the map is strong enough to be seen."""
        return bool(self._excess.max() > 0.25 * _STRONG)

    def colours(self) -> Image.Image:
        """The map as a translucent layer, with a palette."""
        excess = self._excess
        levels = (excess * (255 / max(float(excess.max()), _STRONG))).clip(0, 255)
        layer = Image.fromarray(levels.astype(np.uint8))
        layer.putpalette(_PALETTE.tobytes(), "RGBA")
        return layer

    def overlay(self) -> Image.Image:
        layer, picture = self.colours().convert("RGBA"), self.photograph.copy()
        picture.paste(layer, mask=layer)
        picture.info.clear()  # such as a colour profile, which may be for CMYK
        return picture


def class_index(model: Predictor, name: str | None) -> int | None:
    if name is not None and not match([name], model.classes):
        raise SwinecatError(f"The model has no class {name!r}. Use {some(model.classes, 20)}.")
    return None if name is None else match([name], model.classes)[name]


def picture_for(photograph: Photograph, sight: Sight, short_side: int) -> Image.Image:
    """The whole upright photograph, decoded again only if it is wanted larger."""
    decoded, frame = sight.framed.decoded, sight.framed.frame
    return decoded if min(decoded.size) >= short_side else photograph.decode(short_side, frame)


def heat_map(model: Predictor, sight: Sight, index: int | None, picture: Image.Image) -> HeatMap:
    """From what `model.look` gave, map class `index` or, with None, the likeliest disease."""
    chances = model.task.probabilities(model.judge.calibrated(sight.readings)).classes[0]
    if index is None:
        index = int(np.where(model.task.is_disease, chances, -1).argmax())
    maps = sight.outputs.maps
    heat = model.task.evidence(_by_hiding(model, sight) if maps is None else maps, index)
    laid = _lay(heat[:, ::-1] if sight.framed.mirrored else heat, sight.framed.box, picture)
    return HeatMap(model.classes[index], picture, laid, float(chances[index]))


def _by_hiding(model: Predictor, sight: Sight) -> np.ndarray:
    """For a graph with no maps: what each output loses when a tile is painted over."""
    pixels, before = sight.framed.pixels, sight.outputs.logits
    edges = np.linspace(0, len(pixels), _TILES + 1).round().astype(int)
    lit = lit_pixels(pixels)
    paint = np.median(pixels[lit], axis=0) if lit.any() else 0  # the retina's usual colour
    losses = np.empty((_TILES, _TILES, len(before)))
    for row, column in np.ndindex(_TILES, _TILES):
        hidden = pixels.copy()
        tile = np.s_[edges[row] : edges[row + 1], edges[column] : edges[column + 1]]
        hidden[tile][lit[tile]] = paint
        losses[row, column] = before - model.runtime(hidden).logits
    return losses * _TILES**2


def _lay(heat: np.ndarray, box: Box, photograph: Image.Image) -> np.ndarray:
    """Stretch a map over its box. What the model did not see, or is not retina, is coldest."""
    width, height = photograph.size
    left, top, right, bottom = np.multiply(box, photograph.size * 2).round().astype(int).tolist()
    size = (max(1, right - left), max(1, bottom - top))
    stretched = Image.fromarray(heat.astype(np.float32)).resize(size, Image.Resampling.BICUBIC)
    coldest = min(float(np.asarray(stretched).min()), 0)
    laid = Image.new("F", (width, height), coldest)
    laid.paste(stretched, (left, top))
    return np.where(lit_pixels(np.asarray(photograph)), np.asarray(laid), np.float32(coldest))
