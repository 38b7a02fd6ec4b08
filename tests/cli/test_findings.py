import json

import numpy as np
import pandas
import pytest
from PIL import Image
from sklearn import metrics
from support import clinic_table, patient_eye, photograph, save

import swinecat
from swinecat.folder.manifest import read_manifest


def picture(labels, seed):
    """The left half has the first label's tint, and the right half the last one's."""
    left, right = (np.asarray(photograph(label, seed)) for label in (labels[0], labels[-1]))
    return Image.fromarray(np.hstack([left[:, :48], right[:, 48:]]))


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    folder, rows = tmp_path_factory.mktemp("multi"), ["image,label"]
    for seed in range(120):
        labels = [["Healthy"], ["Myopia"], ["Glaucoma"], ["Glaucoma", "Myopia"]][seed % 4]
        rows.append(f"{save(folder / f'{seed}.png', picture(labels, seed))},{'|'.join(labels)}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder / "labels.csv"


def test_several_labels_go_through_every_command(cli, tiny_model, table, tmp_path):
    out = tmp_path / "model"
    options = [table, "--from", tiny_model, "--recipe", "quick"]
    assert "Threshold" in cli("train", *options, "--sensitivity", "0.85", "--out", out).out
    both, one = swinecat.load(out).predict([picture(["Glaucoma", "Myopia"], 999), photograph()])
    assert sorted(both.labels) == ["Glaucoma", "Myopia"]
    # At 0.85, some diseased eyes are meant to go unreferred, and this may be one.
    assert swinecat.load(out, sensitivity=0.99).predict(picture(both.labels, 999))[0].refer
    assert (one.labels, one.refer) == (["Healthy"], False)
    assert sum(both.probabilities.values()) > 1.3

    report = ["--format", "json", "--report", tmp_path / "report.html"]
    scores = json.loads(cli("evaluate", table, "--model", out, *report).out)
    assert (scores["images"], scores["per_class"]["Myopia"]["images"]) == (120, 60)
    assert scores["macro_f1"] > 0.95 and "Threshold" in (tmp_path / "report.html").read_text()
    assert cli("explain", table.with_name("3.png"), "--model", out, "--out", tmp_path).status == 0
    assert cli("compare", *options, "--seeds", "1", "--out", tmp_path / "all").status == 0


def test_the_default_recipe_says_how_long_it_will_take(cli, tiny_model, table, tmp_path):
    options = ["--from", tiny_model, "--epochs", "1", "--no-int8"]
    result = cli("train", table, *options, "--out", tmp_path / "several")
    assert result.err.index("training will take") < result.err.index("Epoch 1")
    assert (
        "--recipe quick" in result.err
        and read_manifest(tmp_path / "several").task.kind == "findings"
    )

    result = cli("train", table, *options, "--single-label", "--out", tmp_path / "one")
    assert "30 images with several labels" in result.err
    assert read_manifest(tmp_path / "one").task.kind == "one class"


def test_blanks_are_unknown_and_grades_follow_their_finding(findings_model):
    assert findings_model.classes == ["Diabetic Retinopathy", "Healthy", "Myopia"]
    eyes = [patient_eye(grade, myopia, 999) for grade in (0, 3) for myopia in (False, True)]
    answers = findings_model.predict(eyes)
    assert [sorted(answer.labels) for answer in answers] == [
        ["Healthy"],
        ["Myopia"],
        ["Diabetic Retinopathy"],
        ["Diabetic Retinopathy", "Myopia"],
    ]
    assert [answer.grades["dr_grade"].grade for answer in answers] == [0, 0, 3, 3]
    for answer in answers:
        levels = answer.as_json()["grades"]["dr_grade"]["probabilities"]
        assert sum(levels) == pytest.approx(1)
        assert sum(levels[1:]) == pytest.approx(answer.probabilities["Diabetic Retinopathy"])
    # A quarter of the myopic eyes were never assessed. Read as "no", they would hold it to 0.75.
    assert answers[1].probabilities["Myopia"] > 0.9


def test_scores_are_scikit_learns_on_the_images_assessed(cli, findings_model, tmp_path):
    table = pandas.read_csv(clinic_table(tmp_path, 100, seed=3))
    random = np.random.default_rng(0)
    table["dr_grade"] = (table["dr_grade"] + random.choice([-1, 0, 0, 1], 100)).clip(0, 3)
    table["Myopia"] = abs(table["Myopia"] - (random.random(100) < 0.2))
    table.to_csv(tmp_path / "noisy.csv", index=False)
    options = ["--model", findings_model.folder, "--refer-for", "dr_grade>=2", "--format", "json"]
    scores = json.loads(cli("evaluate", tmp_path / "noisy.csv", *options).out)
    said = swinecat.predict(
        tmp_path / "noisy.csv", findings_model, refer_for="dr_grade>=2"
    ).to_frame()

    known, grades = table["Myopia"].notna(), scores["grades"]["dr_grade"]
    area = metrics.roc_auc_score(table["Myopia"][known], said["p(Myopia)"][known])
    assert scores["per_class"]["Myopia"]["assessed"] == known.sum() < 100
    assert scores["per_class"]["Myopia"]["auroc"] == pytest.approx(area, abs=2e-3)
    pair = table["dr_grade"], said["dr_grade"]
    assert grades["kappa"] == pytest.approx(metrics.cohen_kappa_score(*pair, weights="quadratic"))
    assert grades["confusion"] == metrics.confusion_matrix(*pair).tolist()
    referable = said["p(dr_grade=2)"] + said["p(dr_grade=3)"]
    assert grades["auroc"]["2"] == pytest.approx(
        metrics.roc_auc_score(pair[0] >= 2, referable), abs=0.01
    )
    assert grades["intervals"]["kappa"][0] < grades["kappa"] < grades["intervals"]["kappa"][1]
    screening = scores["screening"]["images"]
    assert screening["sensitivity"] == metrics.recall_score(
        pair[0] >= 2, said["refer"].astype(bool)
    )
    assert set(scores["by"]["source"]) == {"north", "south"}


def test_a_lone_column_is_a_grade_when_the_user_says_so(cli, findings_table, tiny_model, tmp_path):
    table = pandas.read_csv(findings_table)[["image", "dr_grade"]].rename(
        columns={"dr_grade": "stage"}
    )
    options = {"images": findings_table.parent, "grade": "stage", "recipe": "quick", "int8": False}
    model = swinecat.train(
        table,
        tmp_path / "model",
        from_model=tiny_model,
        refer_for="stage>=2",
        sensitivity=0.85,
        **options,
    )
    answers = model.predict([patient_eye(grade, seed=777) for grade in range(4)])
    assert [(a.label, a.grades["stage"].grade, a.refer) for a in answers] == [
        (str(grade), grade, grade >= 2) for grade in range(4)
    ]
    assert model.scores.grades["stage"]["kappa"] > 0.9
    # What it is for is stored, and is not guessed again from a table that reads as classes.
    table.rename(columns={"stage": "level"}).to_csv(tmp_path / "t.csv", index=False)
    result = cli(
        "evaluate", tmp_path / "t.csv", "--model", model.folder, "--images", findings_table.parent
    )
    assert "Quadratic kappa" in result.out


def test_each_source_can_be_left_out_in_turn(findings_table, tiny_model, tmp_path):
    options = {"from_model": tiny_model, "recipe": "quick", "seeds": 1, "leave_out": "Source"}
    result = swinecat.compare(findings_table, tmp_path, **options)
    assert (
        set(result.left_out) == {"north", "south"}
        and result.left_out["south"]["swinecat"]["kappa"] > 0.8
    )
    for private in tmp_path.glob("runs/*.private"):
        split = pandas.read_csv(private / "split.csv")
        assert split.groupby("source")["split"].agg(lambda parts: "test" in set(parts)).sum() == 1
        assert split[split["split"] == "test"]["source"].nunique() == 1
    assert "Referral AUROC" in (tmp_path / "sources.csv").read_text()


def test_a_finding_with_no_healthy_column_gets_no_finding(findings_table, tiny_model, tmp_path):
    options = {"from_model": tiny_model, "recipe": "quick", "int8": False, "findings": "Myopia"}
    table = pandas.read_csv(findings_table).drop(columns="dr_grade")
    model = swinecat.train(table, tmp_path / "model", images=findings_table.parent, **options)
    answers = model.predict([patient_eye(3, myopia, 5) for myopia in (False, True)])
    assert [(a.labels, a.refer) for a in answers] == [(["No finding"], False), (["Myopia"], True)]
