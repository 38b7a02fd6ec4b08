"""Made-up DICOM files."""

import io

import imagecodecs
import numpy as np
from PIL import Image
from pydicom import Dataset, uid
from pydicom.encaps import encapsulate

CODECS = {
    uid.JPEG2000Lossless: lambda frame, colours, bits: imagecodecs.jpeg2k_encode(
        frame, codecformat="j2k", reversible=True, mct=colours == "YBR_RCT", bitspersample=bits
    ),
    uid.JPEGLSLossless: lambda frame, colours, bits: imagecodecs.jpegls_encode(frame),
    uid.JPEGLosslessSV1: lambda frame, colours, bits: imagecodecs.jpeg8_encode(
        frame, lossless=True, predictor=1, bitspersample=bits
    ),
}


def dicom(path, frames, colours="RGB", syntax=uid.ExplicitVRLittleEndian, bits=8, **tags):
    """Save arrays (frames x rows x columns, perhaps x 3) as an ophthalmic photograph."""
    data, frames = Dataset(), np.asarray(frames)
    data.SOPClassUID = uid.OphthalmicPhotography8BitImageStorage
    data.set_pixel_data(
        frames if len(frames) > 1 else frames[0], colours.replace("YBR_RCT", "RGB"), bits
    )
    data.PhotometricInterpretation = colours
    data.PatientName = "Secret^Name"
    if syntax == uid.JPEGBaseline8Bit:
        files = [io.BytesIO() for _ in frames]
        for frame, file in zip(frames, files, strict=True):
            Image.fromarray(frame).save(file, "JPEG", quality=98, keep_rgb=colours == "RGB")
        data.PixelData = encapsulate([file.getvalue() for file in files])
        data["PixelData"].is_undefined_length = True
        data.file_meta.TransferSyntaxUID = syntax
    elif syntax in CODECS:
        data.PixelData = encapsulate([CODECS[syntax](frame, colours, bits) for frame in frames])
        data["PixelData"].is_undefined_length = True
        data.file_meta.TransferSyntaxUID = syntax
    elif syntax.is_compressed:
        data.compress(syntax)
    else:
        data.file_meta.TransferSyntaxUID = syntax
    for name, value in tags.items():
        setattr(data, name, value)
    path.parent.mkdir(parents=True, exist_ok=True)
    data.save_as(path, enforce_file_format=True)
    return path
