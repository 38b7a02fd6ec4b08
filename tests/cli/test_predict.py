import csv
import io
import json
import subprocess
import sys

import pytest
from support import photograph, save

from swinecat.common import errors


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(tmp_path / "z.png", photograph("Myopia"))
    save(tmp_path / "=cmd().png", photograph("Glaucoma"))
    (tmp_path / "bad.jpg").write_text("no image")
    return ["z.png", "bad.jpg", "=cmd().png"]


def test_json_has_one_answer_each_in_order(cli, tiny_model, files):
    result = cli("predict", *files, "--model", tiny_model, "--format", "json")
    answers = json.loads(result.out)
    assert result.status == 1
    assert [(a["image"], a["label"]) for a in answers] == [
        *zip(files, ["Myopia", None, "Glaucoma"], strict=True)
    ]
    assert set(answers[0]) >= {"image", "status", "label", "confidence", "probabilities", "reason"}
    assert answers[1]["status"] == "error" and answers[1]["reason"]


def test_csv_is_chosen_by_the_extension_and_is_safe(cli, tiny_model, files, tmp_path):
    result = cli("predict", *files, "--model", tiny_model, "--output", "out/a.csv")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "out/a.csv").read_text())))
    assert result.out == ""
    assert [row["image"] for row in rows] == ["z.png", "bad.jpg", "'=cmd().png"]
    assert rows[0]["confidence"] == rows[0]["p(Myopia)"]


def test_the_table_names_the_class(cli, tiny_model, files):
    result = cli("predict", "z.png", "--model", tiny_model)
    assert (result.status, result.err) == (0, "")
    assert result.out.splitlines()[1].split()[:2] == ["ok", "Myopia"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["predict", "empty"], "no images"),
        (["predict", "z.png", "--model", "empty"], "not a model folder"),
        (["predict", "z.png", "--output", "z.png"], "no name for results"),
        (["predict", "z.png", "--format", "xml"], "xml"),
        (["evaluate", "nowhere"], "does not exist"),
        (["evaluate", "z.png"], "table"),
    ],
)
def test_a_wrong_call_exits_with_2(cli, files, tmp_path, arguments, message):
    (tmp_path / "empty").mkdir()
    result = cli(*arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_a_missing_extra_gives_the_command_that_installs_it(cli, monkeypatch):
    monkeypatch.setattr(errors, "find_spec", lambda name: None)
    result = cli("train", "data", "--out", "model")
    assert result.status == 2 and 'pip install ".[train]"' in result.err
    assert 'pip install "swinecat[train]"' in result.err


def test_help_and_models_import_nothing_heavy():
    code = "import sys, swinecat.cli.app as a; a.app(['models'], standalone_mode=False)"
    code += "; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "torch", "PIL", "openvino", "pydantic"} & set(loaded)


def test_models_lists_plain_counts(cli):
    listed = {m["name"]: m["parameters"] for m in json.loads(cli("models", "--format", "json").out)}
    assert listed["swinecat"] - listed["swin"] == 18
