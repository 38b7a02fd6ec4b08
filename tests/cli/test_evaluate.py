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


def test_images_from_training_are_scored_apart(cli, tiny_model, photographs):
    scores = json.loads(cli("evaluate", photographs, "--model", tiny_model, "--format", "json").out)
    assert (scores["images"], scores["seen_in_training"], scores["unseen"]["images"]) == (60, 54, 6)
    assert "met 54 of these 60" in cli("evaluate", photographs, "--model", tiny_model).out


def test_data_with_none_of_the_models_classes_is_refused(cli, tiny_model, tmp_path):
    save(tmp_path / "Cataract" / "a.png")
    result = cli("evaluate", tmp_path, "--model", tiny_model)
    assert result.status == 2 and "Glaucoma, Healthy, Myopia" in result.err
