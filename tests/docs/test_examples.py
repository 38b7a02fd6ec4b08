"""The manual's examples work as they are written."""

import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from support import clinic_table, csv_rows, patient_eye, save

import swinecat

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_readmes_python(capsys):
    exec(*blocks("README.md", "python"))
    assert capsys.readouterr().out.startswith("ok Healthy")


def test_the_python_page(findings_model, tmp_path):
    answers, workflows, pytorch = blocks("docs/python.md", "python")
    exec(answers, names := {})
    assert names["heat"].ndim == 2 and names["features"].shape == (1, 960)
    shutil.copytree(findings_model.folder, "starter")  # it knows our drawn eyes
    clinic_table(tmp_path, seed=5), clinic_table(tmp_path / "other_clinic", 100, seed=6)
    exec(workflows + pytorch, names)
    assert names["scores"].grades["dr_grade"]["kappa"] > 0.5
    assert names["ours"].trust.refer_for == ["dr_grade>=2"]
    assert names["logits"].shape == (1, len(names["model"].manifest.outputs))


def test_a_screening_day(cli, findings_model, monkeypatch):
    morning, afternoon, serve, calibrate = (
        [*shlex.split(block)[1:], "--model", findings_model.folder]
        for block in blocks("docs/screening.md", "sh")
    )
    for command, patients in ((morning, range(30)), (afternoon, range(30, 60))):
        for patient in patients:
            for number, eye in enumerate(("left", "right")):
                picture = patient_eye(patient % 4, seed=[9, patient, number])
                save(Path(f"camera/2027-01-04/{patient}_{eye}.png"), picture)
        assert cli(*command).status == 0
    visits = csv_rows(Path("clinic/visits.csv"))
    assert len(visits) == 60 and {visit["visit"] for visit in visits} == {"2027-01-04"}
    assert {"urgent", "clear"} <= {visit["outcome"] for visit in visits}

    opened = []
    monkeypatch.setattr("swinecat.web.app.serve", lambda *given: opened.append(given[-1]))
    assert cli(*serve).status == 0 and opened[0].worklist()[0].outcome == "urgent"
    exec(*blocks("docs/screening.md", "python"))
    assert not opened[0].worklist()
    entries = json.loads(Path("clinic/fhir.json").read_text())["entry"]
    assert "final" in {entry["resource"].get("status") for entry in entries}
    assert cli(*calibrate).status == 0
    assert swinecat.load("runs/ours").trust.refer_for == ["dr_grade>=2"]


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))])
def test_links_lead_somewhere(page):
    for file, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles]
