import json

import numpy as np
import pytest
from PIL import Image
from support import photograph, save

import swinecat
from swinecat.inference.manifest import read_manifest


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
    assert "threshold" in cli("train", *options, "--sensitivity", "0.85", "--out", out).out
    both, one = swinecat.load(out).predict([picture(["Glaucoma", "Myopia"], 999), photograph()])
    assert (sorted(both.labels), both.refer) == (["Glaucoma", "Myopia"], True)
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
    assert "--recipe quick" in result.err and read_manifest(tmp_path / "several").trust.multi_label

    result = cli("train", table, *options, "--single-label", "--out", tmp_path / "one")
    assert "30 images with several labels" in result.err
    assert not read_manifest(tmp_path / "one").trust.multi_label
