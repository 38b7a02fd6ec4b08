"""What a file gives away about where it came from, whatever it shows."""

import io
import zlib

from PIL import ExifTags, Image

from swinecat.images import dicom
from swinecat.images.kinds import is_dicom


def camera_traits(content: bytes) -> dict[str, str]:
    """The traits of a file that is known to decode."""
    camera, width, height, format = (_of_dicom if is_dicom(content) else _traits)(content)
    return {
        "camera": camera.strip() or "not recorded",
        "image size": f"{width}x{height}",
        "image shape": f"{width / height:.1f} to 1",
        "file format": format,
    }


def _of_dicom(content: bytes) -> tuple[str, int, int, str]:
    data = dicom.parse(content, stop_before_pixels=True)
    camera = " ".join(str(data.get(tag) or "") for tag in ("Manufacturer", "ManufacturerModelName"))
    return camera, data.Columns, data.Rows, f"DICOM ({data.file_meta.TransferSyntaxUID.name})"


def _traits(content: bytes) -> tuple[str, int, int, str]:
    with Image.open(io.BytesIO(content)) as image:
        exif = image.getexif() if "exif" in image.info or image.format == "TIFF" else {}
        names = [
            str(exif.get(tag, "")).strip("\0 ") for tag in (ExifTags.Base.Make, ExifTags.Base.Model)
        ]
        tables = getattr(image, "quantization", None)
        settings = f" (settings {zlib.crc32(repr(tables).encode()):08x})" if tables else ""
        return " ".join(names), image.width, image.height, f"{image.format}{settings}"
