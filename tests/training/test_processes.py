import json
import socket
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import load_file

from swinecat.folder.manifest import read_manifest
from swinecat.training.processes import Processes

# Notes each rename, which is how every file is written.
WATCHED = """
import os, sys
def note(event, arguments):
    if event == "os.rename" and sys.argv[-1] in str(arguments[1]):
        os.write(1, f"rank {os.environ['RANK']} wrote\\n".encode())
sys.addaudithook(note)
from swinecat.cli.app import main
main()
"""


def torchrun(folder, *arguments):
    (folder / "watched.py").write_text(WATCHED)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launcher = ["torch.distributed.run", "--nproc-per-node=2", f"--master-port={port}"]
    command = [sys.executable, "-m", *launcher, folder / "watched.py", "--", *arguments]
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    assert "rank 0 wrote" in result.stdout and "rank 1 wrote" not in result.stdout
    return result


@given(st.integers(0, 70), st.integers(1, 9))
def test_the_shares_hold_each_image_once(images, size):
    team, rows = Processes(), []
    for team.size, team.rank in ((size, rank) for rank in range(size)):
        rows += team.share(images)
    assert rows == list(range(images))


def test_two_processes_train_the_model_that_one_does(cli, tiny_model, photographs, tmp_path):
    command = ["train", photographs, "--from", tiny_model, "--epochs", "2", "--no-int8", "--out"]
    assert cli(*command, tmp_path / "one").status == 0
    result = torchrun(tmp_path, *command, tmp_path / "two")
    assert "in 2 processes" in result.stderr and result.stdout.count("Macro F1") == 1
    one, two = (read_manifest(tmp_path / name) for name in ("one", "two"))
    assert two.history == [pytest.approx(epoch, rel=0.02) for epoch in one.history]
    assert two.metrics["test"]["confusion"] == one.metrics["test"]["confusion"]
    start, alone, together = (
        load_file(folder / "model.safetensors")["layers.0.blocks.0.mlp.fc1.weight"]
        for folder in (tiny_model, tmp_path / "one", tmp_path / "two")
    )
    assert abs(together - alone).mean() < 0.05 * abs(alone - start).mean()


def test_compare_runs_in_two_processes_with_or_without_batch_norm(photographs, tmp_path):
    archs = ["--arch", "timm/test_resnet", "--arch", "timm/test_vit", "--seeds", "1"]
    small = ["--no-pretrained", "--image-size", "32", "--epochs", "1"]
    torchrun(tmp_path, "compare", photographs, *archs, *small, "--out", tmp_path / "all")
    manifests = [json.loads(file.read_text()) for file in tmp_path.glob("all/runs/*/model.json")]
    assert [manifest["metrics"]["test"]["images"] for manifest in manifests] == [6, 6]
    assert (tmp_path / "all" / "report.html").exists()
