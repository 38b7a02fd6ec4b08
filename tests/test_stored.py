"""What earlier releases wrote, in tests/stored, still opens."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import TINTS, save

import swinecat
from swinecat.inference.manifest import read_manifest

FIRST = Path(__file__).parent / "stored" / "format-1"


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
