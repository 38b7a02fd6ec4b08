import json
import shutil
from pathlib import Path

import pytest
from support import eye, read_samples, save

from swinecat.repeats import search

TABLE = """image,label,patient,split,site
0.png,A,p0,train,x
same.png,<b>,p9,test,x
1.png,A,p1,train,x
turned.jpg,A,,train,y
2.png,A,p2,train,y
3.png,A,p2,test,y
4.png,A|<b>,p4,test,y
bad.png,A,p5,train,y
"""


@pytest.fixture
def data(tmp_path):
    folder = tmp_path / "data"
    for seed in range(5):
        save(folder / f"{seed}.png", eye(seed))
    shutil.copy(folder / "0.png", folder / "same.png")
    save(folder / "turned.jpg", eye(1).rotate(20))
    (folder / "bad.png").touch()
    (folder / "labels.csv").write_text(TABLE)
    return folder


def names(findings):
    return [[Path(path).name for path in group["images"]] for group in findings["groups"]]


def test_every_kind_of_fault_is_reported_and_no_file_is_changed(cli, data, tmp_path):
    before = {path: path.read_bytes() for path in data.iterdir()}
    outputs = ["--report", tmp_path / "audit.html", "--write-split", tmp_path / "clean.csv"]
    result = cli("audit", data / "labels.csv", "--format", "json", *outputs)
    found = json.loads(result.out)
    assert result.status == 1
    assert names(found) == [["0.png", "same.png"], ["1.png", "turned.jpg"]]
    assert [(g["kind"], g["labels"]) for g in found["groups"]] == [
        ("identical", ["<b>", "A"]),
        ("copies", ["A"]),
    ]
    assert (found["conflicting_groups"], found["accuracy_ceiling"]) == (1, 6 / 7)
    assert (found["crossing_groups"], found["crossing_patients"]) == (1, ["p2"])
    assert (found["leaked_test_images"], found["test_images"]) == (2, 3)
    assert found["small_classes"] == {"<b>": 2, "A": 4}
    assert [Path(file["image"]).name for file in found["unreadable"]] == ["bad.png"]

    page = (tmp_path / "audit.html").read_text()
    assert page.count("<img") == 4 and "<b><b>" not in page and "at most 85.7%" in page
    clean = read_samples(tmp_path / "clean.csv")
    assert (clean[-1].labels, clean[-1].columns["site"]) == (("A", "<b>"), "y")
    assert "leaks" in cli("audit", data / "labels.csv").out
    assert "leaks" not in cli("audit", tmp_path / "clean.csv").out
    assert cli("audit", data, "--write-split", data / "labels.csv").status == 2
    assert {path: path.read_bytes() for path in data.iterdir()} == before


def test_a_second_run_reads_no_image_until_a_file_changes(cli, data, monkeypatch):
    first = cli("audit", data, "--format", "json").out
    with monkeypatch.context() as patch:
        patch.delattr(search, "each_opened")
        assert cli("audit", data, "--format", "json").out == first
    save(data / "same.png", eye(77))
    assert names(json.loads(cli("audit", data, "--format", "json").out)) == [
        ["1.png", "turned.jpg"]
    ]


def test_one_image_and_no_place_for_a_cache(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("SWINECAT_CACHE", str(save(tmp_path / "a.png")))
    assert cli("audit", tmp_path).out.startswith("1 image of 1 distinct eye")
