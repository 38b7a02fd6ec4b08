import csv
import json

from support import class_folders, photograph, save

import swinecat


def test_only_the_thresholds_change_and_the_images_then_count_as_seen(cli, tiny_model, tmp_path):
    data, out = class_folders(tmp_path / "data", seed=4), tmp_path / "new"
    command = ["calibrate", data, "--model", tiny_model, "--out", out, "--sensitivity", "0.9"]
    assert cli(*command, "--healthy", "myopia", "--healthy", "Healthy").status == 0
    for name in ("model.onnx", "model.safetensors"):
        assert (out / name).read_bytes() == (tiny_model / name).read_bytes()
    answers = swinecat.load(out).predict([photograph("Myopia"), photograph("Glaucoma")])
    assert [answer.refer for answer in answers] == [False, True]
    scores = json.loads(cli("evaluate", data, "--model", out, "--format", "json").out)
    assert (scores["seen_in_training"], scores["trust"]["sensitivity"]) == (60, 0.9)
    assert "already holds a model" in cli(*command).err


def test_images_from_training_cannot_calibrate(cli, tiny_model, photographs, tmp_path):
    result = cli("calibrate", photographs, "--model", tiny_model, "--out", tmp_path / "new")
    assert result.status == 2 and "there are 12" in result.err


def test_a_patient_is_cleared_only_if_every_photograph_is(cli, tiny_model, tmp_path):
    save(tmp_path / "well.png"), save(tmp_path / "also.png"), save(tmp_path / "too.png")
    save(tmp_path / "fine.png"), save(tmp_path / "ill.png", photograph("Myopia"))
    (tmp_path / "bad.png").touch()
    rows = "image,patient\nwell.png,a\ntoo.png,b\nalso.png,a\nill.png,b\nfine.png,=c\nbad.png,=c"
    (tmp_path / "visits.csv").write_text(rows)
    command = ["predict", tmp_path / "visits.csv", "--model", tiny_model, "--by-patient"]
    assert cli(*command, tmp_path / "patients.csv").status == 1
    with (tmp_path / "patients.csv").open() as file:
        found = [(row["patient"], row["refer"], row["labels"]) for row in csv.DictReader(file)]
    assert found == [("a", "no", "Healthy"), ("b", "yes", "Myopia"), ("'=c", "yes", "Healthy")]
    assert cli(*command, tmp_path / "visits.csv").status == 2
    assert "0.05 for 5%" in cli(*command[:-1], "--sensitivity", "95").err
