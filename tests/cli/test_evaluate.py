import csv
import json

import pytest
from support import class_folders, clinic_table, eye, photograph, save

import swinecat


def test_classes_match_by_name_and_the_rest_are_accounted_for(cli, tiny_model, tmp_path):
    class_folders(tmp_path, each=4, seed=7, labels=["Healthy", "Myopia"])
    (tmp_path / "Myopia").rename(tmp_path / "MYOPIA [Color Fundus]")
    save(tmp_path / "Cataract" / "a.png")
    (tmp_path / "Healthy" / "bad.png").touch()
    result = cli("evaluate", tmp_path, "--model", tiny_model, "--format", "json")
    scores = json.loads(result.out)
    assert result.status == 1
    assert (scores["images"], scores["accuracy"], scores["macro_f1"]) == (8, 1, 1)
    assert scores["confusion"] == [[0, 0, 0], [0, 4, 0], [0, 0, 4]]
    assert scores["per_class"]["Glaucoma"]["recall"] is None
    assert (scores["unknown_classes"], len(scores["unreadable"])) == ({"Cataract": 1}, 1)
    assert "Cataract" in result.err and "bad.png" in result.err
    assert (scores["seen_in_training"], scores["averaged_over"]) == (0, ["Healthy", "Myopia"])
    assert scores["screening"]["images"]["diseased"] == 5  # the cataract too
    intervals = scores["per_class"]["Myopia"]["intervals"]
    assert intervals["auroc"] is None and intervals["recall"][0] < 0.52


def test_images_from_training_are_scored_apart(cli, tiny_model, photographs):
    scores = json.loads(cli("evaluate", photographs, "--model", tiny_model, "--format", "json").out)
    assert (scores["images"], scores["seen_in_training"], scores["unseen"]["images"]) == (60, 54, 6)
    assert "met 54 of these 60" in cli("evaluate", photographs, "--model", tiny_model).out


def test_data_with_none_of_the_models_classes_is_refused(cli, tiny_model, tmp_path):
    save(tmp_path / "Cataract" / "a.png")
    result = cli("evaluate", tmp_path, "--model", tiny_model)
    assert result.status == 2 and "Glaucoma, Healthy, Myopia" in result.err


def test_the_report_holds_everything_and_users_text_stays_text(cli, tiny_model, tmp_path):
    files = sorted(class_folders(tmp_path, each=6, seed=8).glob("*/*"))
    files[0] = files[0].rename(tmp_path / "<script>.png")
    cameras = ["<b>north</b>", "south"]
    rows = [f"{f},Myopia,{i // 2},{cameras[i < 12]},{i % 9}" for i, f in enumerate(files)]
    (tmp_path / "t.csv").write_text("\n".join(["image,label,patient,camera,age", *rows]))
    command = ["evaluate", tmp_path / "t.csv", "--model", tiny_model, "--format", "json"]
    scores = json.loads(cli(*command, "--report", tmp_path / "t.html").out)
    by_camera = {camera: row["accuracy"] for camera, row in scores["by"].pop("camera").items()}
    assert (by_camera, scores["patients"]) == ({cameras[0]: 1, "south": 0}, 9)
    assert list(scores["by"]["age"]) == ["under 3", "3 to under 6", "6 or more"]

    page = (tmp_path / "t.html").read_text()
    assert "<script" not in page and "<b>north" not in page and "&lt;b&gt;north" in page
    assert page.count('src="data:image/jpeg') == 12 and 'src="http' not in page
    assert "the class has no images here" in page
    with (tmp_path / "t.predictions.csv").open() as file:
        assert [row["correct"] for row in csv.DictReader(file)] == ["0"] * 12 + ["1"] * 6

    assert len(json.loads(cli(*command, "--by", "AGE:3,6").out)["by"]["age"]) == 3
    assert "'camera', 'age'" in cli(*command, "--by", "site").err
    assert cli(*command, "--report", tmp_path / "t.csv").status == 2


def test_precision_that_leaves_out_a_missed_class_comes_with_a_caution(cli, tiny_model, tmp_path):
    class_folders(tmp_path, each=2, seed=9, labels=["Healthy"])
    save(tmp_path / "Glaucoma" / "looks healthy.png")
    scores = json.loads(cli("evaluate", tmp_path, "--model", tiny_model, "--format", "json").out)
    assert scores["per_class"]["Glaucoma"]["undefined"] == "it was never predicted"
    assert "never predicted Glaucoma" in scores["cautions"][-1]


def test_no_sick_eye_is_dropped_from_its_patient(cli, tiny_model, tmp_path):
    second_eyes = {"a": "Healthy", "b": "Myopia|Glaucoma", "c": "Cataract", "d": "", "e": "Myopia"}
    rows = ["image,label,patient"]
    for seed, (patient, label) in enumerate(second_eyes.items()):
        for side, own in enumerate(("Healthy", label)):
            file = save(tmp_path / f"{patient}{side}.png", photograph(seed=[seed, side]))
            rows.append(f"{file.name},{own},{patient}")
    (tmp_path / "e1.png").write_text("cut short")
    (tmp_path / "t.csv").write_text("\n".join(rows))
    result = cli("evaluate", tmp_path / "t.csv", "--model", tiny_model, "--format", "json")
    found = json.loads(result.out)["screening"]["patients"]
    assert (found["count"], found["diseased"], found["undecided"]) == (4, 3, 1)
    assert (found["sensitivity"], found["specificity"]) == (pytest.approx(1 / 3), 1)


def test_repeats_of_an_eye_count_once_in_the_intervals(tiny_model, tmp_path):
    for seed in range(4):
        for angle in (0, 10, 20):
            save(tmp_path / "Myopia" / f"{seed}-{angle}.png", eye(seed).rotate(angle))
    scores = swinecat.evaluate(tmp_path, tiny_model)
    assert (scores.images, scores.patients, scores.seen_in_training) == (12, 4, 0)


def test_two_models_are_scored_on_the_same_images_and_tested(cli, findings_model, tmp_path):
    data = clinic_table(tmp_path / "new", 120, seed=5)
    swinecat.calibrate(data, tmp_path / "lax", findings_model, sensitivity=0.5)
    models = ["--model", findings_model.folder, "--model", tmp_path / "lax"]
    found = json.loads(
        cli("evaluate", data, *models, "--format", "json", "--report", tmp_path / "r.html").out
    )
    rates = [own["screening"]["images"]["sensitivity"] for own in found["models"].values()]
    tests = {test["figure"]: test for test in found["tests"]}
    assert list(found["models"]) == ["model", "lax"]
    assert tests.keys() >= {"auroc", "kappa", "sensitivity", "specificity"}
    assert tests["sensitivity"]["difference"] == pytest.approx(rates[0] - rates[1])
    assert tests["sensitivity"]["corrected_p"] < 0.01 and tests["auroc"]["p"] > 0.05
    assert "Differences" in (tmp_path / "r.html").read_text()
