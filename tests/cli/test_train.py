import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import class_folders, eye, save

import swinecat
from swinecat.data.dataset import read_samples
from swinecat.inference.manifest import read_manifest

QUICK = ["--recipe", "quick"]


def test_a_table_in_and_a_shareable_model_out(cli, tiny_model, tmp_path):
    files = sorted(
        class_folders(tmp_path / "clinic", seed=3, labels=["Myopia", "Healthy"]).glob("*/*")
    )
    files[0].write_bytes(files[0].read_bytes()[:200])
    rows = [f"{file},{file.parent.name},secret-{index // 2}" for index, file in enumerate(files)]
    (tmp_path / "labels.csv").write_text("\n".join(["image,label,patient", *rows]))
    out = tmp_path / "model"
    result = cli("train", tmp_path / "labels.csv", "--out", out, "--from", tiny_model, *QUICK)
    assert result.status == 1 and files[0].name in result.err
    assert "Macro F1" in result.out

    assert {file.name for file in out.iterdir()} == {
        "model.json",
        "model.onnx",
        "model.safetensors",
    }
    for file in out.iterdir():
        for private in ("secret-", "eye-", str(tmp_path.parent), sys.prefix, swinecat.__path__[0]):
            assert private.encode() not in file.read_bytes()
    saved = read_samples(tmp_path / "model.private" / "split.csv")
    assert len(saved) == 39
    assert len({(sample.patient, sample.part) for sample in saved}) == 20

    moved = swinecat.load(out.rename(tmp_path / "moved"))
    assert moved.classes == ["Healthy", "Myopia"]
    assert [a.label for a in moved.predict(files[1:])] == [file.parent.name for file in files[1:]]
    assert moved.manifest.seen >= read_manifest(tiny_model).seen

    cli("train", tmp_path / "clinic", "--out", out, "--from", tiny_model, *QUICK, "--no-int8")
    assert read_samples(tmp_path / "model.1.private" / "split.csv") == saved


def test_resume_after_a_real_kill_gives_the_same_model(cli, tiny_model, photographs, tmp_path):
    options = [photographs, "--from", tiny_model, "--recipe", "paper", "--epochs", "8", "--out"]
    assert cli("train", *options, tmp_path / "unbroken").status == 0

    out = tmp_path / "killed"
    command = [sys.executable, "-m", "swinecat", "train", *map(str, options), str(out)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Epoch 2"))
        process.kill()
    assert "--resume" in cli("predict", photographs, "--model", out).err
    assert "seed = 0, not 1" in cli("train", *options, out, "--resume", "--seed", "1").err
    result = cli("train", photographs, "--out", out, "--resume")
    assert result.status == 0 and "Resuming" in result.err
    for name in ("model.safetensors", "model.onnx", "model.json"):
        assert (out / name).read_bytes() == (tmp_path / "unbroken" / name).read_bytes()
    assert len(list(out.iterdir())) == 3
    assert "already finished" in cli("train", *options, out, "--resume").err


def test_a_random_split_shows_leaked_and_clean_scores_apart(cli, tiny_model, tmp_path):
    for seed in range(60):
        image = save(tmp_path / "data" / "AB"[seed % 2] / f"{seed}.png", eye(seed))
        if seed < 30:
            save(image.with_suffix(".jpg"), eye(seed).rotate(15))
    options = ["--from", tiny_model, *QUICK, "--no-int8", "--out"]
    assert cli("train", tmp_path / "data", *options, tmp_path / "grouped").status == 0
    saved = read_samples(tmp_path / "grouped.private/split.csv")
    assert len({(Path(sample.path).stem, sample.part) for sample in saved}) == 60

    result = cli("train", tmp_path / "data", "--split", "random", *options, tmp_path / "random")
    saved = read_samples(tmp_path / "random.private/split.csv")
    met = {Path(sample.path).stem for sample in saved if sample.part != "test"}
    leaked = [Path(sample.path).stem in met for sample in saved if sample.part == "test"]
    assert f"{sum(leaked)} seen" in result.out and f"{leaked.count(False)} unseen" in result.out
    assert "Leaked and clean" in (tmp_path / "random.private/report.html").read_text()

    again = cli("evaluate", tmp_path / "data", "--model", tmp_path / "random", "--format", "json")
    assert json.loads(again.out)["unseen"]["images"] == leaked.count(False)


def test_an_earlier_run_is_replaced_only_when_asked(cli, tiny_model, photographs, tmp_path):
    out = shutil.copytree(tiny_model, tmp_path / "model")
    (out / "notes.txt").write_text("mine")
    command = ["train", photographs, "--out", out, "--from", tiny_model, *QUICK, "--seed", "5"]
    refused = cli(*command)
    assert refused.status == 2 and "--overwrite" in refused.err
    assert read_manifest(out) == read_manifest(tiny_model)
    assert cli(*command, "--overwrite").status == 0
    assert json.loads((out / "model.json").read_text())["recipe"]["seed"] == 5
    assert (out / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("labels", "each", "message"),
    [(["Myopia"], 9, "two classes"), (["Myopia", "Healthy"], 1, "Too few")],
)
def test_too_little_data_is_refused(cli, tiny_model, tmp_path, labels, each, message):
    data = class_folders(tmp_path / "data", each, labels=labels)
    result = cli("train", data, "--out", tmp_path / "model", "--from", tiny_model)
    assert result.status == 2 and message in result.err
