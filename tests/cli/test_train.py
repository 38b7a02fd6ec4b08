import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from PIL import Image
from support import class_folders, eye, read_samples, save

import swinecat
from swinecat.common.locking import locked
from swinecat.folder.manifest import read_manifest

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
    assert list(tmp_path.glob("killed.private/decoded-*"))
    assert "seed = 0, not 1" in cli("train", *options, out, "--resume", "--seed", "1").err
    result = cli("train", photographs, "--out", out, "--resume")
    assert result.status == 0 and "Resuming" in result.err
    for name in ("model.safetensors", "model.onnx", "model.json"):
        assert (out / name).read_bytes() == (tmp_path / "unbroken" / name).read_bytes()
    assert len(list(out.iterdir())) == 3 and not list(tmp_path.rglob("decoded-*"))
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
    assert f"{sum(leaked)} seen" in (tmp_path / "random.private/report.html").read_text()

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


def test_thresholds_are_never_fitted_on_what_the_from_model_learned(
    cli, tiny_model, photographs, tmp_path
):
    learned, options = (
        read_manifest(tiny_model).trained_on,
        ["--from", tiny_model, *QUICK, "--no-int8"],
    )
    assert (
        cli("train", photographs, *options, "--seed", "7", "--out", tmp_path / "dealt").status == 0
    )
    split = read_manifest(tmp_path / "dealt").split
    assert split["val"] and learned.isdisjoint(split["val"] + split["test"])

    files = sorted(photographs.glob("*/*"))
    rows = [f"{file},{file.parent.name},{('val', 'train')[n % 2]}" for n, file in enumerate(files)]
    (tmp_path / "t.csv").write_text("\n".join(["image,label,split", *rows]))
    result = cli("train", tmp_path / "t.csv", *options, "--out", tmp_path / "given")
    manifest = read_manifest(tmp_path / "given")
    assert len(manifest.trust.held_out["logits"]) == len(set(manifest.split["val"]) - learned) < 15
    assert "they set no threshold" in result.err


def test_a_recipe_file_and_options_reach_the_optimiser(cli, tiny_model, photographs, tmp_path):
    (tmp_path / "r.toml").write_text('base = "paper"\nepochs = 2\nweight_decay = 0.5\npatience = 0')
    command = [
        "train",
        photographs,
        "--from",
        tiny_model,
        "--no-int8",
        "--recipe",
        tmp_path / "r.toml",
    ]
    result = cli(
        *command,
        "--learning-rate",
        "1e-12",
        "--batch-size",
        "7",
        "--device",
        "cpu",
        "--out",
        tmp_path / "m",
    )
    manifest = read_manifest(tmp_path / "m")
    assert result.status == 0 and len(manifest.history) == 2
    assert manifest.history[0]["val_loss"] == pytest.approx(
        manifest.history[1]["val_loss"], abs=1e-7
    )
    assert (
        "AdamW at a learning rate of 1e-12 in batches of 7"
        in (tmp_path / "m.private/report.html").read_text()
    )
    for text, message in [
        ("epoch = 2", "no setting"),
        ("epochs = 1.5", "whole number"),
        ("epochs", "can't be read"),
    ]:
        (tmp_path / "r.toml").write_text(text)
        assert message in cli(*command, "--out", tmp_path / "no").err
    assert not (tmp_path / "no").exists()


def test_a_second_run_cannot_enter_the_folder_of_a_first(cli, tiny_model, photographs, tmp_path):
    command = [
        sys.executable,
        "-m",
        "swinecat",
        "calibrate",
        photographs,
        "--model",
        tiny_model,
        "--out",
        tmp_path,
    ]
    with locked(tmp_path):
        assert "Another run" in subprocess.run(command, capture_output=True, text=True).stderr
        result = cli("train", photographs, "--from", tiny_model, "--overwrite", "--out", tmp_path)
    assert result.status == 2 and "Another run" in result.err and not list(tmp_path.iterdir())


def test_the_starters_recipe_runs_whole_and_its_graph_holds_its_weights(cli, photographs, tmp_path):
    options = [
        "--no-pretrained",
        "--image-size",
        "64",
        "--epochs",
        "1",
        "--ungradable",
        photographs / "Myopia",
    ]
    assert cli("train", photographs, *options, "--out", tmp_path / "model").status == 0
    model = swinecat.load(tmp_path / "model")
    assert (model.manifest.architecture["name"], model.manifest.gate[0]) == (
        "swinecat-conv",
        "gradable",
    )
    (tmp_path / "model" / "model.safetensors").unlink()
    pixels = model.framing.pixels(swinecat.EXAMPLE)
    logits = model.to_torch()(torch.tensor(pixels[None]))[0].detach()
    assert logits.tolist() == pytest.approx(model.runtime(pixels).logits, abs=0.05)
    # One epoch teaches no gate, so the hand-set checks must still stand.
    assert model.predict(Image.new("RGB", (400, 400)))[0].status == "rejected"
