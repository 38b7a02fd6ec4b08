import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from support import csv_rows, patient_eye, read_samples, save, screening_day

import swinecat
from swinecat import EyeGrade
from swinecat.screening.performance import Strata


@pytest.fixture
def record(findings_model, tmp_path):
    grades = {1: 0, 2: 2, 3: 3, 4: 0}
    eyes = {f"{n}_{side}.png": g for n, g in grades.items() for side in ("left", "right")}
    day = screening_day(tmp_path / "camera", eyes | {"5_left.png": 0})
    return swinecat.screen(day, tmp_path / "out", findings_model, sample_share=1)


def test_the_worklist_is_by_urgency_and_loses_what_is_graded(record):
    assert [entry.patient for entry in record.worklist()] == ["3", "2", "5", "1", "4"]
    graded = record.grade(3, " A.  Grader ")
    assert (graded.grade.grader, graded.grade.outcome) == ("A. Grader", "urgent")
    assert graded.grade.eyes[0] == EyeGrade(
        "left", "urgent", ["Diabetic Retinopathy"], {"dr_grade": 3}
    )
    assert record.grade(5, "A").grade.outcome == "retake"  # one eye was never photographed
    assert [entry.patient for entry in record.worklist()] == ["2", "1", "4"]
    assert [entry.graded_outcome for entry in record.find("3")] == ["urgent"]


def test_graders_who_differ_unawares_are_both_kept_and_the_worse_stands(record):
    opened = record.visit(2)
    record.grade(opened, "A")
    visit = record.grade(opened, "B", [EyeGrade(side, "clear") for side in ("left", "right")])
    assert (visit.grade.grader, visit.status, len(visit.grades)) == ("A", "preliminary", 2)
    assert [entry.disputed for entry in record.worklist() if entry.id == 2] == [True]
    visit = record.grade(visit, "C", visit.grades[1].eyes)
    assert (visit.outcome, visit.grade.outcome, visit.status) == ("refer", "clear", "final")


def test_many_graders_at_once_lose_nothing(record):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: record.grade(1 + n % 2, f"G{n}"), range(40)))
    assert len({grade.grader for n in (1, 2) for grade in record.visit(n).grades}) == 40


@pytest.mark.parametrize(
    ("grader", "eye", "cause"),
    [
        (" ", EyeGrade("left", "clear"), "grader's name"),
        ("A", EyeGrade("third", "clear"), "no eye 'third'"),
        ("A", EyeGrade("left", "review"), "outcome is one of"),
        ("A", EyeGrade("left", "refer", ["Gout"]), "'Gout' is none of"),
        ("A", EyeGrade("left", "refer", [], {"dr_grade": 9}), "level 9"),
        ("A", EyeGrade("left", "refer", ["Diabetic Retinopathy"], {"dr_grade": 0}), "means no"),
    ],
)
def test_a_grade_that_makes_no_sense_is_refused(record, grader, eye, cause):
    with pytest.raises(swinecat.SwinecatError, match=cause):
        record.grade(1, grader, [eye])
    assert record.visit(1).grades == []


def test_no_one_grades_a_photograph_that_they_have_not_seen(record, findings_model, tmp_path):
    opened = record.visit(5)
    swinecat.screen(save(tmp_path / "camera/5_right.png"), record.folder, findings_model)
    with pytest.raises(swinecat.SwinecatError, match="new photographs"):
        record.grade(opened, "A")
    assert record.photograph(1).size == (96, 80) and record.heat_map(1).heat.shape == (80, 96)
    save(tmp_path / "camera/1_left.png", patient_eye(1))
    with pytest.raises(swinecat.SwinecatError, match="moved or changed"):
        record.photograph(1)


def test_grades_are_data_that_knows_its_chance_of_being_picked(record):
    record.grade(1, "A", [EyeGrade("left", "refer", ["Myopia"]), EyeGrade("right", "retake")])
    record.grade(2, "A")
    record.export()
    assert [row["outcome"] for row in csv_rows(record.folder / "visits.csv")][:2] == [
        "clear",
        "refer",
    ]
    found = [(s.labels, s.grades, s.weight) for s in read_samples(record.folder / "grades.csv")]
    assert found == [(("Myopia",), {}, 2)] + [(("Diabetic Retinopathy",), {"dr_grade": 2}, 1)] * 2


def strata(visits):
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE visits (outcome, sampled, graded_outcome)")
        db.executemany("INSERT INTO visits VALUES (?, ?, ?)", visits)
        return Strata(db)


def test_a_cleared_visit_that_was_looked_up_skews_nothing():
    visits = [("refer", 0, "refer")] * 9 + [("clear", 1, "clear")] * 9 + [("clear", 1, "refer")]
    found = strata(visits + [("clear", 0, None)] * 80 + [("clear", 0, "refer")] * 10)
    assert found.performance()["sensitivity"]["value"] == pytest.approx(9 / 19)
    assert [found.chance("clear", sampled=s) for s in (True, False)] == [10 / 90, 1]
    assert strata([*visits, ("review", 0, None)]).performance()["sensitivity"]["value"] is None


def test_the_intervals_cover_the_truth_though_few_cleared_visits_are_graded():
    random, covered = np.random.default_rng(0), []
    for _ in range(200):
        ill, sampled = random.random((2, 600)) < [[0.15], [0.1]]
        cleared = random.random(600) < np.where(ill, 0.1, 0.8)
        said, truth = np.where(cleared, "clear", "refer"), np.where(ill, "refer", "clear")
        graded = np.where(sampled | ~cleared, truth, None)
        found = strata(zip(said.tolist(), sampled.tolist(), graded, strict=True)).performance()
        truths = {"sensitivity": 0.9, "specificity": 0.8, "agreement": 0.15 * 0.9 + 0.85 * 0.8}
        covered.append([np.searchsorted(found[n]["interval"], t) == 1 for n, t in truths.items()])
    assert np.mean(covered, axis=0).min() > 0.9
