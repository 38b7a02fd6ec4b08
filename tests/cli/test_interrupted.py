"""A kill or a full disk leaves no damaged file, and loses no earlier result."""

import errno
import json
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import photograph, save

import swinecat
from swinecat.api import runs
from swinecat.api.model import Model
from swinecat.folder.layout import private_folder
from swinecat.folder.manifest import read_graph
from swinecat.graphs.runtime_graph import Graph
from swinecat.training.finishing import graph


def test_a_killed_predict_goes_on_where_it_stopped(cli, tiny_model, tmp_path, monkeypatch):
    files = [save(tmp_path / "in" / f"{n:02}.png", photograph(seed=n)) for n in range(30)]
    output, journal = tmp_path / "a.json", tmp_path / ".a.json.journal"
    output.write_text("earlier")
    command = ["predict", tmp_path / "in", "--model", tiny_model, "--output", output]
    stalling = (
        "import time; from swinecat.api.model import Model; answer = Model.answer;"
        "Model.answer = lambda m, i: time.sleep(99) if i[0][-6:] > '20' else answer(m, i);"
        "from swinecat.cli.app import main; main()"
    )
    with subprocess.Popen([sys.executable, "-c", stalling, *map(str, command)]) as process:
        while process.poll() is None and not (
            journal.exists() and journal.read_text().count("\n") == 20
        ):
            time.sleep(0.05)
        process.kill()
    assert output.read_text() == "earlier"
    journal.write_text(journal.read_text() + '["a line cut sh')
    save(files[3], photograph("Myopia"))

    looked, look = [], Model.answer
    monkeypatch.setattr(
        Model, "answer", lambda model, image: (looked.append(image[0]), look(model, image))[1]
    )
    assert cli(*command).status == 0
    assert sorted(looked) == list(map(str, [files[3], *files[20:]]))
    model = swinecat.load(tiny_model)
    assert json.loads(output.read_text()) == [answer.as_json() for answer in model.predict(files)]
    assert {file.name for file in tmp_path.iterdir()} == {"in", "a.json"}
    assert (
        json.loads(output.read_text())[0]["model"] != swinecat.load(tiny_model, error_rate=0.3).name
    )


def test_a_full_disk_stops_predict_with_a_message(tiny_model, photographs, tmp_path):
    (tmp_path / "a.csv").write_text("earlier")
    limited = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000));"
        "from swinecat.cli.app import main; main()"
    )
    command = ["predict", photographs, "--model", tiny_model, "--output", tmp_path / "a.csv"]
    result = subprocess.run(
        [sys.executable, "-Bc", limited, *command], capture_output=True, text=True
    )
    assert result.returncode == 2 and "free space" in result.stderr
    assert "Traceback" not in result.stderr and (tmp_path / "a.csv").read_text() == "earlier"


def test_a_disk_that_fills_at_any_write_leaves_the_earlier_model_whole(
    cli, tiny_model, photographs, tmp_path, monkeypatch
):
    out = shutil.copytree(tiny_model, tmp_path / "model")
    shutil.copytree(private_folder(tiny_model), tmp_path / "model.private")
    before = {file: file.read_bytes() for file in tmp_path.glob("*/*")}
    stored = Graph(read_graph(out, manifest := swinecat.load(out).manifest), manifest.graph)
    monkeypatch.setattr(graph, "runtime_graph", lambda *_: stored)  # exporting is slow
    monkeypatch.setattr(runs, "write_report", lambda target, *_: Path(target).write_text("new"))
    command = ["train", photographs, "--from", tiny_model, "--recipe", "quick", "--seed", "3"]
    command += ["--no-int8"]
    for writes in range(99):
        left = iter(range(writes))

        def sync(_, left=left):
            if next(left, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(os, "fsync", sync)
        if (result := cli(*command, "--out", out, "--overwrite")).status == 0:
            break
        assert result.status == 2 and "No space left" in result.err
        assert {file: file.read_bytes() for file in before} == before
        assert not list(tmp_path.glob("*/.*"))
    assert writes > 8 and swinecat.load(out).manifest.recipe["seed"] == 3


def test_a_kill_between_two_renames_asks_for_resume(tiny_model, tmp_path):
    out = shutil.copytree(tiny_model, tmp_path / "model")
    (out / "model.onnx").write_bytes(b"the next model's graph")
    (out / "checkpoint.safetensors").touch()
    with pytest.raises(swinecat.SwinecatError, match="--resume"):
        swinecat.load(out)
