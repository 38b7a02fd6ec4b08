"""Telling what a file is, by its name and by its first bytes."""

import re

# With formats that we can't decode, so that such a photograph gets an error that says so.
SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".tif", ".tiff", ".bmp", ".webp", ".gif", ".avif"),
    *(".ppm", ".pgm", ".pnm", ".jp2", ".j2k", ".j2c", ".jpx", ".jpf", ".dcm", ".dicom"),
    *(".heic", ".heif", ".hif", ".jxl"),
)
OVERLAY_KEY = "swinecat"  # of the note in each heat map that `explain` draws

_IMAGE = re.compile(
    rb"\xff\xd8\xff|\x89PNG|II[*+]\0|MM\0[*+]|RIFF....WEBP|BM....\0{4}|GIF8[79]a|P[56]\s"
    rb"|....ftyp(avi[fs]|hei[cx]|mif1)|\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    re.DOTALL,
)
# Without its preamble, a file starts with a low tag of group 2 or 8, and that tag's type or length.
_DICOM = re.compile(
    rb"(.{128})?DICM|[\x02\x08]\0[\0-\x18]\0(UL|OB|UI|CS|DA|TM|[\0-\x40]\0\0\0)", re.DOTALL
)


def names_images(folder: str) -> bool:
    """Whether a folder's name says only that images are in it, like `1. Original Images`."""
    return bool(re.search(r"image|img|photo|picture|fundus", folder, re.IGNORECASE))


def is_image_name(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def is_dicom(start: bytes) -> bool:
    return start[128:132] == b"DICM" or bool(_DICOM.match(start))


def is_image(start: bytes) -> bool:
    return is_dicom(start) or bool(_IMAGE.match(start))


def is_overlay(start: bytes) -> bool:
    return start.startswith(b"\x89PNG") and f"tEXt{OVERLAY_KEY}\0".encode() in start
