import csv

import swinecat
from swinecat.api import experiments as experiment
from swinecat.images.preprocess import Framing
from swinecat.models import pretrained

SMALL = ["--no-pretrained", "--image-size", "32", "--epochs", "2"]
ARCHS = ["--arch", "timm/test_resnet", "--arch", "timm/test_vit"]


def table(folder):
    with (folder / "table3.csv").open() as file:
        return {row["model"]: row for row in csv.DictReader(file)}


def test_a_failed_run_loses_no_other_and_is_all_that_is_redone(
    cli, photographs, tmp_path, monkeypatch
):
    command = ["compare", photographs, "--out", tmp_path, "--seeds", "2", *ARCHS, *SMALL]
    fit, frame, decoded = experiment.fit, Framing.frames, []

    def failing(initial, study, data, out, resume):
        if out.name == "timm-test_vit-seed0":
            raise MemoryError("out of memory")
        return fit(initial, study, data, out, resume=resume)

    with monkeypatch.context() as patch:
        patch.setattr(experiment, "fit", failing)
        patch.setattr(Framing, "frames", lambda f, s: (decoded.append(f.size), frame(f, s))[1])
        assert cli(*command).status == 1
    assert decoded.count(32) == 60
    assert [row["seeds"] for row in table(tmp_path).values()] == ["2", "1"]
    assert "out of memory" in (tmp_path / "report.html").read_text()

    again = cli(*command)
    assert (again.status, again.err.count("already finished")) == (0, 3)
    assert [row["seeds"] for row in table(tmp_path).values()] == ["2", "2"]
    assert (tmp_path / "figure3.pdf").read_bytes().startswith(b"%PDF")
    models = [swinecat.load(run) for run in sorted(tmp_path.glob("runs/*-seed?"))]
    assert [model.manifest.split for model in models] == [models[0].manifest.split] * 4
    assert len({model.manifest.graph["sha256"] for model in models}) == 4
    accuracies = [model.manifest.metrics["test"]["accuracy"] for model in models[:2]]
    assert float(table(tmp_path)["timm/test_resnet"]["accuracy"]) == round(sum(accuracies) / 2, 6)

    # Neither another recipe's runs nor a user's edits may reach the figures.
    before = table(tmp_path)
    for number, private in enumerate(tmp_path.glob("runs/*.private")):
        header, *rows = (private / "predictions.csv").read_text().splitlines()
        (private / "predictions.csv").write_text("\n".join([header, *reversed(rows)]))
        (private / "readings.npz").write_bytes(b"" if number % 2 else b"PK")
    assert (cli(*command).status, table(tmp_path)) == (0, before)
    other = ["--arch", "timm/test_efficientnet", "--recipe", "quick", "--seeds", "1", *SMALL]
    assert cli(*command[:4], *other).status == 0
    run = swinecat.load(tmp_path / "runs/timm-test_efficientnet-seed0").manifest
    assert (run.recipe["method"]["fine_tuning"], run.history) == (None, [])

    clash = cli(*command, "--split", "random")
    assert clash.status == 2 and "--overwrite" in clash.err


def test_folds_score_every_image_once(cli, photographs, tiny_model, tmp_path):
    options = ["--from", tiny_model, "--recipe", "quick", "--seeds", "1", "--folds", "2"]
    assert cli("compare", photographs, "--out", tmp_path, *options).status == 0
    assert "60 test images" in (tmp_path / "report.html").read_text()
    assert table(tmp_path)["swinecat"]["accuracy"] == "1.0"


def test_missing_weights_stop_it_before_any_training(cli, photographs, tmp_path, monkeypatch):
    def offline(*_):
        raise ConnectionError

    monkeypatch.setattr(pretrained, "hf_hub_download", offline)
    result = cli("compare", photographs, "--out", tmp_path / "out", *ARCHS)
    assert result.status == 2 and "--no-pretrained" in result.err
    assert not (tmp_path / "out").exists()
