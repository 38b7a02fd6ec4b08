"""What earlier releases wrote, in tests/stored, still opens."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from stored_data import format_2_tables
from support import TINTS, csv_rows, read_samples, save

import swinecat
from swinecat.folder.manifest import read_manifest
from swinecat.training.state.checkpoint import Checkpoint
from swinecat.training.state.migrations import named_moments

FIRST = Path(__file__).parents[1] / "stored" / "format-1"
SECOND = FIRST.with_name("format-2")
THIRD = FIRST.with_name("format-3")
FOURTH = FIRST.with_name("format-4")


@pytest.fixture
def data(tmp_path):
    """The stored runs' images. BMP gives the same bytes, and so checksums, everywhere."""
    for label, tint in TINTS.items():
        for index in range(10):
            pixels = np.full((40, 40, 3), tint, np.uint8) + np.uint8(index)
            save(tmp_path / "data" / label / f"{index}.bmp", Image.fromarray(pixels))
    return tmp_path / "data"


def test_a_format_1_model_gives_the_answers_that_it_gave(data):
    model = swinecat.load(FIRST / "model")
    for label, expected in json.loads((FIRST / "answers.json").read_text()).items():
        (answer,) = model.predict(data / label / "0.bmp")
        assert (answer.status, answer.refer) == ("ok", None)
        assert answer.probabilities == pytest.approx(expected, abs=0.02)
    with pytest.raises(swinecat.SwinecatError, match="swinecat calibrate"):
        swinecat.load(FIRST / "model", error_rate=0.05)


def test_a_format_1_model_can_be_scored_explained_and_calibrated(cli, data, photographs, tmp_path):
    model = ["--model", FIRST / "model"]
    assert cli("evaluate", data, *model, "--report", tmp_path / "report.html").status == 0
    assert cli("explain", data / "Myopia/0.bmp", *model, "--out", tmp_path / "maps").status == 0
    assert cli("calibrate", photographs, *model, "--out", tmp_path / "new").status == 0
    assert swinecat.load(tmp_path / "new").predict(photographs / "Myopia")[0].refer


def test_a_format_1_checkpoint_resumes_by_the_recipe_that_it_began_with(cli, data, tmp_path):
    out = shutil.copytree(FIRST / "unfinished", tmp_path / "run")
    result = cli("train", data, "--out", out, "--from", FIRST / "model", "--resume")
    assert result.status == 0 and "Resuming after 1 epochs" in result.err
    manifest, then = read_manifest(out), json.loads((FIRST / "history.json").read_text())
    assert manifest.history[0] == then[0]
    assert manifest.history[1]["val_loss"] == pytest.approx(then[1]["val_loss"], rel=0.2)
    assert manifest.recipe["method"]["fine_tuning"]["batch_size"] == 32


@pytest.fixture(scope="module")
def second_data(tmp_path_factory):
    return format_2_tables(tmp_path_factory.mktemp("second") / "data")


def test_a_format_1_model_keeps_its_name_and_gives_features(data):
    model = swinecat.load(FIRST / "model")
    assert model.name == "swinecat-e88bbfdec59b"
    file, network = data / "Myopia/0.bmp", model.to_torch()
    expected = network.outputs(torch.tensor(model.framing.pixels(file)[None]))[1]
    np.testing.assert_allclose(model.embed(file), expected.detach(), atol=0.1)


@pytest.mark.parametrize("name", ["model", "several"])
def test_a_format_2_model_gives_the_answers_that_it_gave(second_data, name):
    model = swinecat.load(SECOND / name)
    for then in json.loads((SECOND / "answers.json").read_text())[name]:
        (now,) = model.predict(second_data / then["image"]).as_json()
        assert now["probabilities"] == pytest.approx(then["probabilities"], abs=0.03)
        same = ("status", "label", "labels", "refer", "caution", "model")
        assert [*map(now.get, same)] == [*map(then.get, same)]
    assert "Macro F1" in repr(model.scores)
    assert swinecat.load(SECOND / name, sensitivity=0.5).trust.refer_above > 0.5
    with pytest.raises(swinecat.SwinecatError, match="swinecat calibrate"):
        swinecat.load(SECOND / name, refer_for="DR")


def test_a_format_2_model_can_be_calibrated_and_trained_from(second_data, tmp_path):
    table = second_data / "several.csv"
    clinic = format_2_tables(tmp_path / "clinic", seed=120) / "several.csv"
    calibrated = swinecat.calibrate(
        clinic, tmp_path / "new", SECOND / "several", refer_for="Myopia"
    )
    assert [
        a.refer
        for a in calibrated.predict([second_data / "0_left.bmp", second_data / "1_left.bmp"])
    ] == [False, True]
    trained = swinecat.train(
        table, tmp_path / "more", from_model=SECOND / "several", recipe="quick", int8=False
    )
    assert trained.manifest.trained_on >= calibrated.manifest.trained_on


def test_a_format_2_checkpoint_resumes_on_its_own_split_with_its_moments(
    cli, second_data, tmp_path
):
    out = shutil.copytree(SECOND / "unfinished", tmp_path / "run")
    network = swinecat.load(FIRST / "model").to_torch().network
    moments = named_moments(Checkpoint(out, {}).load()[1], network)
    assert {name: moments[f"{name}.exp_avg"].shape for name, _ in network.named_parameters()} == {
        name: weight.shape for name, weight in network.named_parameters()
    }
    result = cli(
        "train", second_data / "one.csv", "--out", out, "--from", FIRST / "model", "--resume"
    )
    assert result.status == 0 and "Resuming after 1 epochs" in result.err
    history, then = read_manifest(out).history, json.loads((SECOND / "history.json").read_text())
    assert history[0] == then[0] and history[1]["val_loss"] == pytest.approx(
        then[1]["val_loss"], rel=0.2
    )
    old, new = (
        read_samples(table, {"images": second_data})
        for table in (SECOND / "split.csv", tmp_path / "run.private/split.csv")
    )
    assert [(s.path, s.labels, s.part) for s in old] == [(s.path, s.labels, s.part) for s in new]


@pytest.mark.parametrize("stored", [THIRD, FOURTH], ids=["3", "4"])
def test_a_later_model_gives_the_answers_that_it_gave(second_data, stored):
    model = swinecat.load(stored / "model")
    for name, then in json.loads((stored / "answers.json").read_text()).items():
        (now,) = model.predict(second_data / name)
        assert now.probabilities == pytest.approx(then["probabilities"], abs=0.01)
        assert (now.model, now.status, now.refer) == (then["model"], then["status"], then["refer"])
    assert model.framing.one_way == model.trust.familiar["by_direction"] == (stored == FOURTH)
    assert model.to_torch().head.out_features == len(model.manifest.outputs)


@pytest.mark.parametrize("stored", [THIRD, FOURTH], ids=["3", "4"])
def test_a_later_checkpoint_resumes(cli, second_data, tmp_path, stored):
    out, parent = shutil.copytree(stored / "unfinished", tmp_path / "run"), SECOND / "model"
    result = cli("train", second_data / "one.csv", "--out", out, "--from", parent, "--resume")
    assert result.status == 0 and "Resuming after 1 epochs" in result.err
    assert swinecat.load(out).framing.one_way == (stored == FOURTH)


def test_a_stored_screening_exports_the_visits_and_grades_that_it_did(tmp_path):
    folder = shutil.copytree(THIRD / "screening", tmp_path / "record")
    swinecat.Screening(folder).export()
    then, now = csv_rows(THIRD / "visits.csv"), csv_rows(folder / "visits.csv")
    assert [{name: row[name] for name in then[0]} for row in now] == then
    assert [row["grader"] for row in now].count("grader 1") == 1
