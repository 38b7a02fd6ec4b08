"""DICOM files: what their headers say, and their frames."""

import io
import re
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from swinecat.common.errors import NotAPhotographError, UnreadableImageError
from swinecat.images.kinds import is_dicom
from swinecat.images.reading import first_bytes

if TYPE_CHECKING:
    import numpy as np

_DEFLATED = b"1.2.840.10008.1.2.1.99"
_HEADER_BYTES = 2**20
# Storage classes of photographs (visible light, and secondary capture), and what is no such thing.
_PHOTOGRAPH_CLASSES = re.compile(
    r"1\.2\.840\.10008\.5\.1\.4\.1\.1\.(7(\.\d)?|77\.1\.([1-4]|5\.[1256]))"
)
_OTHER_MODALITIES = {"OPT", "OCT", "OPTENF", "OPTBSV", "OPM", "OPV", "OAM", "DOC", "SR", "PR", "KO"}


class Header(NamedTuple):
    """`other_kind` says what the file is, where it is no photograph."""

    patient: str | None = None
    issuer: str = ""
    eye: str | None = None
    date: str | None = None
    other_kind: str | None = None


def read_header(path: str) -> Header:
    """Empty if the file is not DICOM, or can't be read, which is reported elsewhere."""
    if not is_dicom(first_bytes(path)):
        return Header()
    try:
        return header(parse(first_bytes(path, _HEADER_BYTES), stop_before_pixels=True))
    except Exception:  # parsers raise all kinds of errors on damaged files
        return Header()


def header(data: Any) -> Header:
    def text(*tags: str) -> str:
        return str(next(filter(None, map(data.get, tags)), "")).strip()

    kind, other_kind = text("SOPClassUID"), None
    standard = kind.startswith("1.2.840.10008.") and len(kind) > len("1.2.840.10008.5.1.4.1.1")
    if text("Modality") in _OTHER_MODALITIES or (
        standard
        and not _PHOTOGRAPH_CLASSES.fullmatch(kind)
        and text("Modality") not in ("OP", "XC")
    ):
        other_kind = "not a photograph, but a DICOM report or scan"
    day = re.match(r"(\d{4})(\d\d)(\d\d)", text("StudyDate", "AcquisitionDateTime", "ContentDate"))
    return Header(
        text("PatientID") or None,
        text("IssuerOfPatientID"),
        {"L": "left", "R": "right"}.get(text("ImageLaterality", "Laterality").upper()),
        day and "-".join(day.groups()),
        other_kind,
    )


def parse(content: bytes, **options: Any) -> Any:
    try:
        import pydicom
    except ImportError as error:
        raise UnreadableImageError("DICOM needs pydicom; run: pip install pydicom") from error
    if _DEFLATED in content[:1024]:  # it would be inflated whole, before its size can be checked
        raise UnreadableImageError("a deflated DICOM file; export it uncompressed or as JPEG")
    stream = io.BytesIO(bytes(128) + content if content.startswith(b"DICM") else content)
    data = pydicom.dcmread(stream, force=True, **options)
    if "TransferSyntaxUID" not in data.file_meta:  # a bare data set
        uid, implicit = pydicom.uid, data.original_encoding[0]
        syntax = uid.ImplicitVRLittleEndian if implicit else uid.ExplicitVRLittleEndian
        data.file_meta.TransferSyntaxUID = syntax
    return data


def frame_count(data: Any) -> int:
    if other_kind := header(data).other_kind:
        raise NotAPhotographError(other_kind)
    if "PixelData" not in data:
        raise UnreadableImageError("a DICOM file with no picture in it, or one that is cut short")
    return int(data.get("NumberOfFrames") or 1)


def colour_profile(data: Any) -> bytes | None:
    paths = data.get("OpticalPathSequence") or [data]
    return data.get("ICCProfile") or paths[0].get("ICCProfile")


def frame(data: Any, index: int) -> "bytes | np.ndarray":
    """One frame: a JPEG file, or an array in RGB or grey."""
    from pydicom import encaps, pixels, uid

    from swinecat.images.levels import to_eight_bits

    syntax, colours = data.file_meta.TransferSyntaxUID, data.PhotometricInterpretation
    if syntax in (*uid.UncompressedTransferSyntaxes, uid.RLELossless):
        found = pixels.pixel_array(data, index=index)
    else:
        frames = encaps.generate_frames(data.PixelData, number_of_frames=frame_count(data))
        encoded = next(islice(frames, index, None))
        if syntax == uid.JPEGBaseline8Bit and colours.startswith("YBR_FULL"):
            return encoded  # an ordinary JPEG file, which our own reader shrinks as it decodes
        found = _decompress(encoded, data)
    if colours == "PALETTE COLOR":
        return pixels.apply_color_lut(found, data)[..., :3]
    # With 16 bits declared, the brightest pixel says how many are used.
    bits = max(8, data.BitsStored) if data.BitsStored < 16 else None
    found = to_eight_bits(found.clip(0) if found.dtype.kind == "i" else found, bits)
    return 255 - found if colours == "MONOCHROME1" else found


def _decompress(encoded: bytes, data: Any) -> "np.ndarray":
    import imagecodecs
    import numpy as np
    from pydicom import pixels, uid

    syntax, colours = data.file_meta.TransferSyntaxUID, data.PhotometricInterpretation
    shape = (data.Rows, data.Columns, data.SamplesPerPixel)
    # Given the array to fill, a codec refuses a frame that is larger than the header says.
    out = np.empty(shape[: 2 + (shape[2] > 1)], np.uint8 if data.BitsStored <= 8 else np.uint16)
    if syntax in uid.JPEG2000TransferSyntaxes:
        out = imagecodecs.jpeg2k_decode(encoded, out=out)
    elif syntax in uid.JPEGLSTransferSyntaxes:
        out = imagecodecs.jpegls_decode(encoded, out=out)
    elif syntax in uid.JPEGTransferSyntaxes:
        space = (
            "RGB" if shape[2] > 1 else None
        )  # the samples as they are; the header has the last word
        out = imagecodecs.jpeg8_decode(encoded, colorspace=space, outcolorspace=space, out=out)
    else:
        raise UnreadableImageError(
            f"DICOM in {syntax.name}, which can't be decoded; export it uncompressed"
        )
    if colours.startswith("YBR_FULL"):
        return pixels.convert_color_space(out, "YBR_FULL", "RGB")
    return out
