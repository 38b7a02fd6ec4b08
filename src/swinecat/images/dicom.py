"""DICOM ophthalmic photographs."""

import io
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from swinecat.errors import UnreadableImageError
from swinecat.images.find import first_bytes, is_dicom

MAX_FRAMES = 32

_DEFLATED = b"1.2.840.10008.1.2.1.99"
_JPEG_BASELINE = "1.2.840.10008.1.2.4.50"
_PLACEHOLDERS = {"", "0", "anon", "anonymous", "anonymized", "anonymised", "unknown", "none"}


def frames_and_eye(content: bytes, most_pixels: int) -> tuple[list[bytes | np.ndarray], str | None]:
    """Each frame, as a JPEG file or an array in RGB or grey; and `left`, `right` or None."""
    data = _parse(content)
    if "PixelData" not in data:
        raise UnreadableImageError("a DICOM file with no picture in it, or one that is cut short")
    count = int(data.get("NumberOfFrames") or 1)
    if count > MAX_FRAMES or count * data.Rows * data.Columns > most_pixels:
        raise UnreadableImageError(
            f"more than {MAX_FRAMES} frames or {most_pixels // 10**6} million pixels; "
            "export one frame, or a smaller copy"
        )
    side = str(data.get("ImageLaterality") or data.get("Laterality")).strip().upper()
    return _frames(data, count), {"L": "left", "R": "right"}.get(side)


def patient_id(path: str) -> str | None:
    """None if the file has no real one, or can't be read, which is reported elsewhere."""
    if not is_dicom(first_bytes(path)):
        return None
    try:
        with Path(path).open("rb") as file:
            found = str(_parse(file.read(2**20), stop_before_pixels=True).get("PatientID") or "")
    except Exception:  # parsers raise all kinds of errors on damaged files
        return None
    return None if found.strip().casefold() in _PLACEHOLDERS else found.strip()


def traits(content: bytes) -> tuple[str, int, int, str]:
    """The camera, the width, the height and the format."""
    data = _parse(content, stop_before_pixels=True)
    camera = " ".join(str(data.get(tag) or "") for tag in ("Manufacturer", "ManufacturerModelName"))
    return camera, data.Columns, data.Rows, f"DICOM ({data.file_meta.TransferSyntaxUID.name})"


def _parse(content: bytes, **options: Any) -> Any:
    try:
        import pydicom
    except ImportError as error:
        raise UnreadableImageError("DICOM needs pydicom; run: pip install pydicom") from error
    if _DEFLATED in content[:1024]:  # it would be inflated whole, before its size can be checked
        raise UnreadableImageError("a deflated DICOM file; export it uncompressed or as JPEG")
    return pydicom.dcmread(io.BytesIO(content), **options)


def _frames(data: Any, count: int) -> list[bytes | np.ndarray]:
    from pydicom import encaps, pixels

    syntax, colours = data.file_meta.TransferSyntaxUID, data.PhotometricInterpretation
    if syntax == _JPEG_BASELINE and colours.startswith("YBR_FULL"):
        # An ordinary JPEG file, which our own reader shrinks as it decodes.
        return [*islice(encaps.generate_frames(data.PixelData, number_of_frames=count), count)]
    if syntax not in _readable_syntaxes():
        raise UnreadableImageError(
            f"DICOM in {syntax.name}, which can't be decoded; export it uncompressed"
        )
    found: list[bytes | np.ndarray] = []
    for index in range(count):
        frame = pixels.pixel_array(data, index=index).clip(0)
        if colours == "PALETTE COLOR":
            frame = pixels.apply_color_lut(frame, data)[..., :3]
        elif data.BitsStored < 16:  # with 16, the brightest pixel says how many are used
            frame = (frame >> max(data.BitsStored - 8, 0)).astype(np.uint8)
        found.append(2 ** (8 * frame.itemsize) - 1 - frame if colours == "MONOCHROME1" else frame)
    return found


def _readable_syntaxes() -> list[str]:
    from pydicom import uid

    compressed = [uid.JPEGBaseline8Bit, uid.JPEG2000, uid.JPEG2000Lossless, uid.RLELossless]
    return [*uid.UncompressedTransferSyntaxes, *compressed, uid.HTJ2K, uid.HTJ2KLossless]
