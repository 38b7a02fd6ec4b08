import csv
import json

import numpy as np
import pytest
from dicom_files import dicom
from pydicom import uid
from pydicom.pixels import convert_color_space
from support import TINTS, photograph, read_samples, save

import swinecat
from swinecat.common.errors import UnreadableImageError
from swinecat.images.decode import decode
from swinecat.images.find import find_images

RGB = np.asarray(photograph())
YBR = convert_color_space(RGB, "RGB", "YBR_FULL")
GREY = RGB[..., 0]


@pytest.mark.parametrize(
    ("frame", "options", "slack"),
    [
        (RGB, {}, 0),
        (RGB, {"syntax": uid.ImplicitVRLittleEndian}, 0),
        (RGB, {"syntax": uid.RLELossless}, 0),
        (RGB, {"syntax": uid.JPEG2000Lossless}, 0),
        (RGB, {"syntax": uid.JPEG2000Lossless, "colours": "YBR_RCT"}, 0),
        (RGB, {"syntax": uid.JPEGLSLossless}, 0),
        (RGB, {"syntax": uid.JPEGLosslessSV1}, 0),
        (YBR, {"syntax": uid.JPEGLosslessSV1, "colours": "YBR_FULL"}, 1),
        (RGB.astype(np.uint16) << 4, {"bits": 12, "syntax": uid.JPEGLosslessSV1}, 0),
        (RGB, {"syntax": uid.JPEGBaseline8Bit}, 1),
        (RGB, {"syntax": uid.JPEGBaseline8Bit, "colours": "YBR_FULL"}, 3),
        (YBR, {"colours": "YBR_FULL"}, 1),
        (YBR, {"colours": "YBR_FULL", "syntax": uid.RLELossless}, 1),
        (RGB, {"PlanarConfiguration": 1, "PixelData": RGB.transpose(2, 0, 1).tobytes()}, 0),
        (RGB.astype(np.uint16) << 2, {"bits": 10}, 0),
        (RGB.astype(np.uint16) << 4, {"bits": 12, "syntax": uid.JPEG2000Lossless}, 0),
        (RGB.astype(np.uint16) * 257, {"bits": 16}, 0),
    ],
)
def test_every_colour_encoding_gives_the_picture(tmp_path, frame, options, slack):
    pixels = np.asarray(decode(dicom(tmp_path / "a", [frame], **options), 80), int)
    assert np.abs(pixels - RGB).mean() <= slack


@pytest.mark.parametrize(
    ("frame", "colours", "bits"),
    [
        (GREY, "MONOCHROME2", 8),
        (255 - GREY, "MONOCHROME1", 8),
        (4095 - (GREY.astype(np.uint16) << 4), "MONOCHROME1", 12),
        (4095 - (GREY.astype(np.uint16) << 4), "MONOCHROME1", 16),
    ],
)
def test_grey_is_the_right_way_up(tmp_path, frame, colours, bits):
    pixels = np.asarray(decode(dicom(tmp_path / "a", [frame], colours, bits=bits), 80))
    assert np.array_equal(pixels[..., 1], GREY)


def test_a_palette_is_applied(tmp_path):
    indexed, tags = photograph().quantize(256), {}
    table = np.resize(np.array(indexed.getpalette(), "<u2"), (256, 3)) * 257
    for colour, levels in zip(("Red", "Green", "Blue"), table.T, strict=True):
        tags[f"{colour}PaletteColorLookupTableDescriptor"] = [256, 0, 16]
        tags[f"{colour}PaletteColorLookupTableData"] = levels.tobytes()
    path = dicom(tmp_path / "a", [np.asarray(indexed)], "PALETTE COLOR", **tags)
    assert np.array_equal(decode(path, 80), indexed.convert("RGB"))


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.JPEGBaseline8Bit])
def test_disease_in_any_frame_is_reported_with_the_eye(tiny_model, tmp_path, syntax):
    frames = [RGB * 0, RGB, photograph("Myopia")]
    path = dicom(tmp_path / "a.dcm", frames, syntax=syntax, ImageLaterality="L")
    (answer,) = swinecat.load(tiny_model).predict(path)
    assert (answer.label, answer.frame, answer.eye) == ("Myopia", 3, "left")


@pytest.mark.parametrize(
    ("options", "cut", "message"),
    [
        ({}, 2000, "incomplete"),
        ({"syntax": uid.JPEGBaseline8Bit, "colours": "YBR_FULL"}, 1200, "cut short|incomplete"),
        ({}, 200, "cut short|incomplete"),
        ({"Rows": 60000, "Columns": 60000}, None, "million pixels"),
        ({"NumberOfFrames": 10**6}, None, "frames"),
        ({"syntax": uid.DeflatedExplicitVRLittleEndian}, None, "deflated"),
    ],
)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_bad_file_gets_its_reason(tmp_path, options, cut, message):
    with pytest.raises(UnreadableImageError, match=message):
        decode(dicom(tmp_path / "a", [RGB], **options).read_bytes()[:cut], 80)


def test_files_with_no_extension_are_found_among_clutter(tmp_path):
    wanted = [dicom(tmp_path / name, [RGB]) for name in ("1.2.840.7", "IM0001", "a.ima")]
    wanted.append(save(tmp_path / "photo", format="JPEG"))
    dicom(tmp_path / "DICOMDIR", [RGB])
    save(tmp_path / "photo.bak", format="JPEG")
    for name in ("README", "Thumbs.db", ".DS_Store"):
        (tmp_path / name).write_text("BMI and other notes")
    for file, cut in zip(wanted, (132, 128), strict=False):  # with no preamble
        file.write_bytes(file.read_bytes()[cut:])
        assert np.array_equal(decode(file, 80), RGB)
    assert list(find_images(str(tmp_path))) == list(map(str, wanted))


def test_the_patient_id_groups_images_and_is_written_only_when_asked(cli, tiny_model, tmp_path):
    data = tmp_path / "data"
    for number in range(60):
        label = list(TINTS)[number // 20]
        frames = [photograph(label, 500 + number)]
        dicom(data / label / f"IM{number}", frames, PatientID=f"SECRET{number // 2}")
    options = ["--from", tiny_model, "--recipe", "quick", "--no-int8"]
    results = [
        cli("train", data, "--out", tmp_path / "out/model", *options),
        cli("evaluate", data, "--model", tiny_model, "--report", tmp_path / "out/scores.html"),
        cli("audit", data, "--format", "json", "--report", tmp_path / "out/audit.html"),
        cli("explain", data / "Myopia", "--model", tiny_model, "--out", tmp_path / "out/maps"),
        cli("predict", data, "--model", tiny_model, "--format", "json"),
    ]
    assert [result.status for result in results] == [0] * 5
    assert len(json.loads(results[-1].out)) == 60
    split = read_samples(tmp_path / "out/model.private/split.csv")
    assert len({(sample.patient, sample.part) for sample in split}) == 30
    written = [file.read_bytes() for file in (tmp_path / "out").rglob("*.*") if file.is_file()]
    for text in [*written, *((result.out + result.err).encode() for result in results)]:
        assert b"SECRET" not in text and b"Secret^" not in text

    cli("predict", data, "--model", tiny_model, "--by-patient", tmp_path / "patients.csv")
    with (tmp_path / "patients.csv").open() as file:
        assert {(row["patient"][:6], row["images"]) for row in csv.DictReader(file)} == {
            ("SECRET", "2")
        }


def test_reports_and_scans_are_no_fault_and_issuers_tell_patients_apart(cli, tiny_model, tmp_path):
    for issuer in ("north", "south"):
        known = {"PatientID": "Ab7", "IssuerOfPatientID": issuer}
        for side in "LR":
            dicom(tmp_path / "in" / issuer / side, [RGB], ImageLaterality=side, **known)
        dicom(tmp_path / "in" / issuer / "scan.dcm", [GREY], "MONOCHROME2", Modality="OPT", **known)
        report = dicom(
            tmp_path / "in" / issuer / "report",
            [RGB],
            SOPClassUID=uid.EncapsulatedPDFStorage,
            **known,
        )
    result = cli(
        "predict",
        tmp_path / "in",
        report,
        "--model",
        tiny_model,
        "--by-patient",
        tmp_path / "p.csv",
    )
    assert (
        result.status == 0
        and result.err.count("scan.dcm") == 2
        and "not a photograph" in result.out
    )
    with (tmp_path / "p.csv").open() as file:
        assert [(r["patient"], r["refer"], r["images"]) for r in csv.DictReader(file)] == [
            ("Ab7", "no", "2")
        ] * 2
