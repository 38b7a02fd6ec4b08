"""Heat maps: where in a photograph a model found the evidence for a class."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from swinecat.data.classes import match
from swinecat.errors import SwinecatError
from swinecat.images.field import Box, lit_pixels
from swinecat.images.preprocess import Framed
from swinecat.inference.model import Model
from swinecat.inference.trust import logits
from swinecat.text import some

SHORT_SIDE = 400  # of the picture under the map, at least, where the photograph has as much

_TILES = 6  # across, where parts of the picture must be hidden in turn
_STRONG = 2.5  # a smaller rise in log odds is drawn fainter, so that a clean eye does not glow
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
    """

    finding: str
    photograph: Image.Image
    heat: np.ndarray

    def colours(self) -> Image.Image:
        """The map as a translucent layer, with a palette."""
        # Attention spreads a sure answer over the whole retina, so only the excess is drawn.
        excess = self.heat - max(0, np.quantile(self.heat[::8, ::8], 0.6))
        levels = (excess * (255 / max(float(excess.max()), _STRONG))).clip(0, 255)
        layer = Image.fromarray(levels.astype(np.uint8))
        layer.putpalette(_PALETTE.tobytes(), "RGBA")
        return layer

    def overlay(self) -> Image.Image:
        layer, picture = self.colours().convert("RGBA"), self.photograph.copy()
        picture.paste(layer, mask=layer)
        picture.info.clear()  # such as a colour profile, which may be for CMYK
        return picture


def class_index(model: Model, name: str | None) -> int | None:
    if name is not None and not match([name], model.classes):
        raise SwinecatError(f"The model has no class {name!r}. Use {some(model.classes, 20)}.")
    return None if name is None else match([name], model.classes)[name]


def heat_map(
    model: Model,
    framed: Framed,
    outputs: list[np.ndarray],
    index: int | None,
    photograph: Image.Image,
) -> HeatMap:
    """From what `model.look` gave, map class `index` or, with None, the likeliest disease."""
    (raw, *maps), trust = outputs, model.trust
    if index is None:
        scores = trust.calibrated(raw)
        scores[trust.healthy] = -1
        index = int(scores.argmax())
    evidence = maps[0] if maps else _by_hiding(model, framed.pixels, raw)
    heat = evidence[..., index]
    if not trust.multi_label:  # a softmax knows only differences: against healthy, if possible
        others = [c for c in range(len(raw)) if c != index]
        rivals = others if index in trust.healthy else trust.healthy or others
        heat = heat - evidence[..., rivals].mean(axis=-1)
    return HeatMap(model.classes[index], photograph, _lay(heat, framed.box, photograph))


def _by_hiding(model: Model, pixels: np.ndarray, raw: np.ndarray) -> np.ndarray:
    """For a graph with no maps: what each class's logit loses when a tile is painted over."""
    edges = np.linspace(0, len(pixels), _TILES + 1).round().astype(int)
    before = logits(raw, model.trust.multi_label)
    lit = lit_pixels(pixels)
    paint = np.median(pixels[lit], axis=0) if lit.any() else 0  # the retina's usual colour
    losses = np.empty((_TILES, _TILES, len(raw)))
    for row, column in np.ndindex(_TILES, _TILES):
        hidden = pixels.copy()
        tile = np.s_[edges[row] : edges[row + 1], edges[column] : edges[column + 1]]
        hidden[tile][lit[tile]] = paint
        losses[row, column] = before - logits(model.runtime(hidden), model.trust.multi_label)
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
