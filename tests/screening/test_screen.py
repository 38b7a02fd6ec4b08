import hashlib
import json
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pandas
import pytest
from dicom_files import dicom
from fhir.resources.R4B.bundle import Bundle
from support import csv_rows, patient_eye, save, screening_day

import swinecat
from swinecat.images.sides import date_in_path, id_and_eye
from swinecat.screening import intake

DAY = {
    **{"1_left.png": 0, "1_right.png": 0},
    **{"2_left.png": 0, "2_right.png": 2},
    **{"3_left.png": 3, "3_right.png": None},
    **{"4_left.png": 0},
    **{"5_left.png": 0, "5_right.png": None},
    **{"6_left.png": 0, "6_right.png": 0, "6_right_2.png": None},
}
OUTCOMES = {"1": "clear", "2": "refer", "3": "urgent", "4": "retake", "5": "retake", "6": "clear"}


@pytest.fixture
def day(tmp_path):
    return screening_day(tmp_path / "camera", DAY)


def outcomes(out, *keys):
    rows = csv_rows(out / "visits.csv")
    return {" ".join(row[key] for key in keys or ["patient"]): row["outcome"] for row in rows}


def test_each_visit_gets_one_outcome_that_can_be_traced(cli, day, findings_model, tmp_path):
    (day / "1_left.pdf").write_bytes(b"%PDF-1.7")
    out, model = tmp_path / "out", ["--model", findings_model.folder]
    result = cli("screen", day, "--out", out, *model, "--format", "json")
    assert result.status == 0 and outcomes(out) == OUTCOMES
    same = swinecat.screen(day, tmp_path / "python", findings_model, sample_share=0)
    assert same.as_json()["visits"] == json.loads(result.out)["visits"]
    assert dict(same.to_frame()[["patient", "outcome"]].values) == OUTCOMES
    cli("predict", day, *model, "--by-patient", tmp_path / "visits.csv")
    assert outcomes(tmp_path) == OUTCOMES

    images = csv_rows(out / "images.csv")
    sums = {str(day / name): hashlib.sha256((day / name).read_bytes()).hexdigest() for name in DAY}
    assert {row["image"]: row["sha256"] for row in images} == sums
    first = csv_rows(out / "visits.csv")[0]
    assert (first["model"], first["refer_for"]) == (findings_model.name, "any disease")
    assert first["sha256"].split("|") == [*sums.values()][:2] and first["screened_at"]


def test_the_rules_are_settings(day, findings_model, tmp_path):
    swinecat.screen(day, tmp_path / "out", findings_model, urgent_for="dr_grade>=2")
    assert outcomes(tmp_path / "out")["2"] == "urgent"
    with pytest.raises(swinecat.SwinecatError, match="--urgent-for 'gout' fits nothing"):
        swinecat.screen(day, tmp_path / "other", findings_model, urgent_for="gout")


def test_a_table_gives_visits_and_eyes_and_its_other_cells_stay(findings_model, tmp_path):
    screening_day(tmp_path, {"a.png": 0, "b.png": 0, "c.png": 0, "d.png": 0, "e.png": 2})
    table = pandas.DataFrame(
        {
            "image": [str(tmp_path / f"{name}.png") for name in "abcde"],
            "patient": ["007", "007", "007", "Ж-1", "Ж-1"],
            "eye": ["OS", "OD", "OS", "L", "R"],
            "date": ["2025-03-01 09:30", "2025-03-01 09:34", *["2026-03-01"] * 3],
            "outcome": ["seen", "seen", "", "=1+1", ""],
            "dr_grade": ["R0", "R1", "", "", "?"],
            "split": "morning",
        }
    )
    swinecat.screen(table, out := tmp_path / "out", findings_model)
    assert outcomes(out, "patient", "visit") == {
        "007 2025-03-01": "clear",
        "007 2026-03-01": "retake",
        "Ж-1 2026-03-01": "refer",
    }
    carried = [
        (r["table outcome"], r["dr_grade"], r["split"]) for r in csv_rows(out / "visits.csv")
    ]
    assert carried == [("seen", "R0|R1", "morning"), ("", "", "morning"), ("'=1+1", "?", "morning")]

    table.loc[2, "date"] = "2025-03-01"  # a slip, corrected
    swinecat.screen(table, out, findings_model)
    assert [*outcomes(out).values()] == ["clear", "refer"] and len(
        csv_rows(out / "images.csv")
    ) == 5


def test_dicom_patients_stay_apart_from_one_run_to_the_next(findings_model, tmp_path):
    for number, (issuer, side) in enumerate([("north", "L"), ("south", "R"), ("north", "R")]):
        tags = {"IssuerOfPatientID": issuer, "ImageLaterality": side, "StudyDate": "20260301"}
        file = dicom(tmp_path / f"{number}.dcm", [patient_eye(seed=[0, 0])], PatientID="7", **tags)
        swinecat.screen(file, tmp_path / "out", findings_model)
    assert outcomes(tmp_path / "out", "issuer", "patient", "visit") == {
        "north 7 2026-03-01": "clear",
        "south 7 2026-03-01": "retake",
    }


@pytest.mark.parametrize(
    ("path", "patient", "day"),
    [
        ("x/P1_2026-01-05_OD.jpg", "P1", "2026-01-05"),
        ("x/P1_right_20260105_093012.jpg", "P1", "2026-01-05"),
        ("x/2026-01-05_P1_R.jpg", "P1", "2026-01-05"),
        ("20260105/colour/P1_right_2.jpg", "P1", "2026-01-05"),
        ("x/20260105_right.jpg", "20260105", None),
        ("x/P1_20269999_right.jpg", "P1_20269999", None),
    ],
)
def test_a_name_gives_the_patient_and_the_day(path, patient, day):
    assert (id_and_eye(path), date_in_path(path)) == ((patient, "right"), day)


def test_another_run_adds_to_the_record_and_loses_nothing(day, findings_model, tmp_path):
    (day / "7_left.png").write_bytes((day / "1_left.png").read_bytes()[:100])  # still being copied
    record = swinecat.screen(day, out := tmp_path / "out", findings_model)
    assert record.errors == 1
    record.grade(2, "A", [swinecat.EyeGrade("right", "clear")])
    record.grade(4, "A")
    before = csv_rows(out / "images.csv")[:-1]

    moved = day.rename(tmp_path / "archive")
    shutil.copy(moved / "1_left.png", moved / "7_left.png")
    shutil.copy(moved / "1_right.png", moved / "4_right.png")
    swinecat.screen(moved, out, findings_model, refer_for="dr_grade>=2")
    after = {row["image"]: row for row in csv_rows(out / "images.csv")}
    for row in before:
        path = row["image"].replace("camera", "archive")
        assert after[path] == row | {"image": path}
    assert outcomes(out) == OUTCOMES | {"4": "clear", "7": "retake"}
    second, fourth = record.visit(2), record.visit(4)
    assert (second.outcome, second.grade.outcome, second.status) == ("refer", "clear", "final")
    assert (len(fourth.grades), fourth.status) == (1, "preliminary")
    assert fourth.setting("refer_for") == "any disease|dr_grade>=2"


def test_it_survives_a_kill_and_two_runs_at_once(findings_model, tmp_path):
    names = [f"{n}_{side}.png" for n in range(100, 130) for side in ("left", "right")]
    day, out = screening_day(tmp_path / "camera", dict.fromkeys(names, 2)), tmp_path / "out"
    command = [*map(str, ["screen", day, "--out", out, "--model", findings_model.folder])]
    stalling = (
        "import time; from swinecat.api.model import Model; answer = Model.answer;"
        "from swinecat.screening import intake; intake._SAVE_SECONDS = 0;"
        "Model.answer = lambda m, i: time.sleep(99) if '110_r' in i[0] else answer(m, i);"
        "from swinecat.cli.app import main; main()"
    )

    def on_record():
        exists = (out / "screening.sqlite").exists()
        return sum(swinecat.Screening(out).visits.values()) if exists else 0

    with subprocess.Popen([sys.executable, "-c", stalling, *command]) as process:
        while process.poll() is None and on_record() < 10:
            time.sleep(0.05)
        process.kill()
    assert on_record() == 10 and swinecat.Screening(out).visits["retake"] == 0
    both = [subprocess.Popen([sys.executable, "-m", "swinecat", *command]) for _ in range(2)]
    assert [process.wait() for process in both] == [0, 0]
    assert [row["image"] for row in csv_rows(out / "images.csv")] == [str(day / n) for n in names]


def test_the_bundle_is_valid_fhir_and_final_only_when_graded(day, findings_model, tmp_path):
    save(day / "nobody.png", patient_eye(2))
    record = swinecat.screen(day, tmp_path / "out", findings_model)
    record.grade(2, "A", [swinecat.EyeGrade("right", "urgent", grades={"dr_grade": 3})])
    record.export()
    text = (tmp_path / "out/fhir.json").read_text()
    Bundle.model_validate_json(text)  # R4B leaves these four resources as they were in R4
    entries = {entry["fullUrl"]: entry["resource"] for entry in json.loads(text)["entry"]}
    links = {part.split('"')[0] for part in text.split('"reference": "')[1:]}
    assert links <= entries.keys() and '""' not in text and "[]" not in text
    reports = [own for own in entries.values() if own["resourceType"] == "DiagnosticReport"]
    assert [r["status"] for r in reports] == ["preliminary", "final", *["preliminary"] * 5]
    left, right = (entries[link["reference"]] for link in reports[1]["result"])
    assert (left["bodySite"]["text"], right["valueCodeableConcept"]) == (
        "Left eye",
        {"text": "urgent"},
    )
    by_model = entries[right["derivedFrom"][0]["reference"]]
    assert by_model["valueCodeableConcept"] == {"text": "refer"}
    assert entries[by_model["device"]["reference"]]["modelNumber"] == findings_model.name


def test_a_folder_that_is_not_ours_or_is_newer_is_left_alone(cli, day, findings_model, tmp_path):
    (day / "visits.csv").write_text("mine")
    refused = cli("screen", day, "--out", day, "--model", findings_model.folder)
    assert refused.status == 2 and (day / "visits.csv").read_text() == "mine"
    assert "holds no screening" in cli("serve", "--screening", day).err
    swinecat.screen(day, out := tmp_path / "out", findings_model)
    with closing(sqlite3.connect(out / "screening.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(swinecat.SwinecatError, match="newer swinecat"):
        swinecat.screen(day, out, findings_model)
    (out / "screening.sqlite").write_text("damaged " * 100)
    with pytest.raises(swinecat.SwinecatError, match="restore it from a backup"):
        swinecat.Screening(out)


def test_files_that_are_all_alike_are_looked_for_once_and_known_elsewhere(
    findings_model, tmp_path, monkeypatch
):
    looks, outer_file = [], intake.outer_file
    monkeypatch.setattr(intake, "outer_file", lambda path: looks.append(path) or outer_file(path))
    camera = screening_day(tmp_path / "camera", {f"blank{n}.png": None for n in range(30)})
    swinecat.screen(camera, tmp_path / "out", findings_model)
    swinecat.screen(camera.rename(tmp_path / "moved"), tmp_path / "out", findings_model)
    rows = csv_rows(tmp_path / "out/images.csv")
    assert len({row["image"] for row in rows if "moved" in row["image"]}) == len(rows) == 30
    assert len(looks) < 60
