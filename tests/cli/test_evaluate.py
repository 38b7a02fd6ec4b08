import csv
import json

from support import class_folders, save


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
    assert scores["seen_in_training"] == 0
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
    assert (by_camera, scores["by"], scores["patients"]) == ({cameras[0]: 1, "south": 0}, {}, 9)

    page = (tmp_path / "t.html").read_text()
    assert "<script" not in page and "<b>north" not in page and "&lt;b&gt;north" in page
    assert page.count('src="data:image/jpeg') == 12 and 'src="http' not in page
    assert "NaN: no image is of this class" in page
    with (tmp_path / "t.predictions.csv").open() as file:
        assert [row["correct"] for row in csv.DictReader(file)] == ["0"] * 12 + ["1"] * 6

    assert len(json.loads(cli(*command, "--by", "AGE").out)["by"]["age"]) == 9
    assert "'camera', 'age'" in cli(*command, "--by", "site").err
    assert cli(*command, "--report", tmp_path / "t.csv").status == 2


def test_precision_that_leaves_out_a_missed_class_comes_with_a_caution(cli, tiny_model, tmp_path):
    class_folders(tmp_path, each=2, seed=9, labels=["Healthy"])
    save(tmp_path / "Glaucoma" / "looks healthy.png")
    scores = json.loads(cli("evaluate", tmp_path, "--model", tiny_model, "--format", "json").out)
    assert scores["per_class"]["Glaucoma"]["undefined"] == "it was never predicted"
    assert "never predicted Glaucoma" in scores["cautions"][-1]
