"""What a file gives away about where it came from, whatever it shows."""

import io
import zlib

from PIL import ExifTags, Image


def camera_traits(content: bytes) -> dict[str, str]:
    """The traits of a file that is known to decode."""
    with Image.open(io.BytesIO(content)) as image:
        exif = image.getexif() if "exif" in image.info or image.format == "TIFF" else {}
        names = [
            str(exif.get(tag, "")).strip("\0 ") for tag in (ExifTags.Base.Make, ExifTags.Base.Model)
        ]
        tables = getattr(image, "quantization", None)
        settings = f" (settings {zlib.crc32(repr(tables).encode()):08x})" if tables else ""
        return {
            "camera": " ".join(names).strip() or "not recorded",
            "image size": f"{image.width}x{image.height}",
            "image shape": f"{image.width / image.height:.1f} to 1",
            "file format": f"{image.format}{settings}",
        }
