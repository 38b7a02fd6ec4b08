"""Any depth, mode and colour profile as 8-bit sRGB."""

import functools
import io
from typing import Any

import numpy as np
from PIL import Image

from swinecat.common.errors import UnreadableImageError


def to_eight_bits(pixels: np.ndarray, bits: int | None = None) -> np.ndarray:
    if pixels.dtype == np.uint8:
        return pixels
    brightest = pixels.max()
    if not (pixels.min() >= 0 and brightest < 2**16):  # also false for NaN
        raise UnreadableImageError("pixel values must lie in 0 to 1, 0 to 255 or 0 to 65535")
    if pixels.dtype.kind in "fb" and brightest <= 1:
        return np.rint(pixels * np.float32(255)).astype(np.uint8)
    # Cameras store fewer bits in 16 without saying so.
    bits = bits or next(bits for bits in (8, 10, 12, 14, 16) if brightest < 2**bits)
    whole, out = pixels.astype(np.uint16, copy=False), np.empty(pixels.shape, np.uint8)
    return np.right_shift(whole, bits - 8, out=out, casting="unsafe")


def from_array(pixels: np.ndarray) -> Image.Image:
    if pixels.ndim == 3 and pixels.shape[2] == 1:
        pixels = pixels[..., 0]
    if not pixels.size or not (pixels.ndim == 2 or pixels.shape[2:] in ((2,), (3,), (4,))):
        raise UnreadableImageError(
            f"an array of shape {pixels.shape}; give height x width x 3 (RGB), or height x width"
        )
    if pixels.shape[2:] in ((2,), (4,)) and pixels.dtype != np.uint8:  # opacity has its own depth
        pixels = np.dstack([to_eight_bits(pixels[..., :-1]), to_eight_bits(pixels[..., -1])])
    return Image.fromarray(to_eight_bits(pixels))


def to_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        image = from_array(np.asarray(image))
    if image.mode == "CMYK":
        image = to_srgb(image, image.info.get("icc_profile"))
    if image.has_transparency_data:  # what is transparent is the dark surround
        black = Image.new("RGBA", image.size, "black")
        image = Image.alpha_composite(black, image.convert("RGBA"))
    return image if image.mode == "RGB" else image.convert("RGB")


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    transform = _transform(profile, image.mode) if profile else None
    return transform.apply(image) if transform else image


@functools.lru_cache(8)
def _transform(profile: bytes, mode: str) -> Any:
    """None where the profile is sRGB already, is damaged, or is for another mode."""
    from PIL import ImageCms

    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if (source.profile.profile_description or "").startswith("sRGB"):
            return None
        return ImageCms.buildTransform(
            source, ImageCms.createProfile("sRGB"), mode, "RGB", flags=ImageCms.Flags.NOCACHE
        )
    except (OSError, ImageCms.PyCMSError):
        return None
