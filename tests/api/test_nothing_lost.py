"""The two rules that matter most: every input is accounted for, and none is ever changed."""

import io
import json
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest
from dicom_files import dicom
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import class_folders, photograph, save

import swinecat

MANY_CALLS = settings(max_examples=40, suppress_health_check=list(HealthCheck))


def encoded(format):
    photograph().save(buffer := io.BytesIO(), format)
    return buffer.getvalue()


CONTENTS = [
    *map(encoded, ("JPEG", "PNG", "AVIF", "JPEG2000")),
    encoded("PNG")[:200],
    b"",
    b"%PDF-1.7",
    b"notes",
]
names = st.builds(
    "{}{}{}".format,
    st.sampled_from(["", "", "a/", "a/b c/", "@eaDir/", "v.zip/", "v.zip/x/"]),
    st.sampled_from(["eye", "眼 1", ".hidden", "-x", "10_left"]),
    st.sampled_from([".jpg", ".PNG", ".avif", ".j2k", ".heif", ".dcm", ".pdf", ".bak", ""]),
)


@MANY_CALLS
@given(st.dictionaries(names, st.sampled_from(CONTENTS), min_size=1, max_size=8))
def test_files_in_equal_answers_plus_named_omissions_out(cli, tiny_model, tmp_path_factory, files):
    folder = tmp_path_factory.mktemp("in")
    save(folder / "one good.png")
    for name, content in files.items():
        if name.startswith("v.zip/"):
            with ZipFile(folder / "v.zip", "a") as archive:
                archive.writestr(name.removeprefix("v.zip/"), content)
        else:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
    result = cli("predict", folder, "--model", tiny_model, "--format", "json")
    answered = [answer["image"] for answer in json.loads(result.out)]
    named = [
        name
        for line in result.err.splitlines()
        for name in line.partition("): ")[2].split(", ")
        if name
    ]
    expected = {
        str(folder / ("@eaDir" if name.startswith("@") else name))
        for name in ["one good.png", *files]
    }
    assert sorted(answered + named) == sorted(expected)


@pytest.fixture(scope="module")
def clinic(tiny_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("clinic")
    images = sorted(class_folders(folder / "eyes", 2, seed=2).glob("*/*"))
    shutil.copytree(tiny_model, folder / "model")
    dicom(folder / "eyes/Myopia/IM1", [photograph()])
    rows = [
        "image,label,patient",
        *(f"{file.relative_to(folder)},{file.parent.name},1" for file in images),
    ]
    for name in ("labels.csv", "other.txt", "r.predictions.csv", "report.html"):
        (folder / name).write_text("\n".join(rows))
    (folder / "map.csv").write_text("label,class\nNormal,Healthy")
    (folder / "link.csv").symlink_to("labels.csv")
    (folder / "twin.html").hardlink_to(folder / "map.csv")
    return folder


CALLS = [
    "predict eyes --model model --output",
    "predict labels.csv --model model --by-patient",
    "evaluate labels.csv --model model --label-map map.csv --report",
    "audit labels.csv --label-map map.csv --report",
    "audit labels.csv --write-split",
    "export model --output",
    "explain eyes --model model --out",
    "calibrate labels.csv --model model --out",
]
TARGETS = [
    *(
        "labels.csv",
        "other.txt",
        "map.csv",
        "link.csv",
        "twin.html",
        "report.html",
        "r.predictions.csv",
    ),
    *(
        "model/model.json",
        "model/model.onnx",
        "model",
        "eyes/Myopia",
        "eyes/Myopia/IM1",
        "eyes/Myopia/eye-2-00.png",
    ),
]


@settings(MANY_CALLS, max_examples=len(CALLS) * len(TARGETS))
@given(st.sampled_from(CALLS), st.sampled_from(TARGETS))
def test_no_output_ever_changes_the_users_files(cli, clinic, monkeypatch, call, target):
    monkeypatch.chdir(clinic)
    files = [file for file in clinic.rglob("*") if file.is_file() and "explain" not in call]
    before = {file: file.read_bytes() for file in files or map(Path, TARGETS) if file.is_file()}
    result = cli(*call.split(), target)
    assert result.status == 2 or "explain" in call
    assert {file: file.read_bytes() for file in before} == before


def test_our_own_results_are_replaced_and_a_namesake_is_not(cli, clinic, monkeypatch):
    monkeypatch.chdir(clinic)
    mine = Path("r.predictions.csv").read_bytes()
    for _ in range(2):
        assert cli(*CALLS[2].split(), "r.html").status == 0
        for name in ("a.csv", "a.json", "a.txt"):
            assert cli(*CALLS[0].split(), name).status == 0
    assert Path("r.predictions.csv").read_bytes() == mine
    assert [file.name for file in clinic.glob("r.predictions-*")] == ["r.predictions-2.csv"]
    assert "End it in .html" in cli(*CALLS[2].split(), "r.pdf").err
    with pytest.raises(swinecat.SwinecatError, match="would be overwritten"):
        swinecat.compare("labels.csv", clinic, from_model="model")
