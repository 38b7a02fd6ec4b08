"""Each workflow gives the same result from Python, on a DataFrame, as from the command line."""

import inspect
import json

import numpy as np
import pandas
import pytest
import torch
import typer
from support import clinic_table, patient_eye

import swinecat
from swinecat.cli.app import app
from swinecat.data.readers.options import DataOptions


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return clinic_table(tmp_path_factory.mktemp("other clinic"), 80, seed=9)


@pytest.fixture(scope="module")
def frame(table):
    read = pandas.read_csv(table)
    return read.assign(image=[str(table.parent / name) for name in read["image"]])


def printed(cli, *arguments):
    return json.loads(cli(*arguments, "--format", "json").out)


def test_train(cli, findings_model, findings_table, tiny_model, tmp_path):
    options = ["--from", tiny_model, "--recipe", "quick", "--no-int8", "--out", tmp_path]
    assert printed(cli, "train", findings_table, *options) == findings_model.as_json()
    assert findings_model.name == swinecat.load(tmp_path).name


def test_predict_evaluate_and_audit(cli, findings_model, table, frame):
    model = ["--model", findings_model.folder]
    results = {
        "predict": swinecat.predict(frame, findings_model),
        "evaluate": swinecat.evaluate(frame, findings_model),
        "audit": swinecat.audit(frame, model=findings_model),
    }
    for command, result in results.items():
        assert result.as_json() == printed(cli, command, table, *model)
        assert isinstance(result.to_frame(), pandas.DataFrame) and "<table>" in result._repr_html_()
    assert results["evaluate"].to_frame()["Class"].tolist() == findings_model.classes


def test_calibrate(cli, findings_model, table, frame, tmp_path):
    model = swinecat.calibrate(
        frame, tmp_path / "a", findings_model, refer_for="dr_grade>=2", sensitivity=0.9
    )
    options = [
        "--model",
        findings_model.folder,
        "--refer-for",
        "dr_grade>=2",
        "--sensitivity",
        "0.9",
    ]
    assert printed(cli, "calibrate", table, *options, "--out", tmp_path / "b") == model.as_json()
    assert [a.refer for a in model.predict([patient_eye(grade, seed=5) for grade in (0, 3)])] == [
        False,
        True,
    ]
    assert "more labelled images" in repr(model.scores)


def test_compare(cli, tiny_model, table, frame, tmp_path):
    result = swinecat.compare(frame, tmp_path, from_model=tiny_model, recipe="quick", seeds=1)
    options = ["--from", tiny_model, "--recipe", "quick", "--seeds", "1", "--out", tmp_path]
    assert printed(cli, "compare", table, *options) == result.as_json()
    assert result.to_frame()["kappa"][0] == pytest.approx(
        result.models["swinecat"]["kappa"], abs=1e-6
    )


def test_explain_embed_and_to_torch(cli, findings_model, table, tmp_path):
    file = table.with_name("3_left.png")
    cli("explain", file, "--model", findings_model.folder, "--out", tmp_path)
    assert np.array_equal(findings_model.explain(file)[0], np.load(tmp_path / "3_left.npy"))
    features, network = findings_model.embed([file, file]), findings_model.to_torch()
    logits = network(torch.tensor(findings_model.framing.pixels(file)[None]))
    assert (features.shape, features.dtype) == ((2, 32), np.float32)
    torch.testing.assert_close(network.head(torch.tensor(features[:1])), logits, atol=1e-2, rtol=0)
    with pytest.raises(swinecat.SwinecatError, match=r"nowhere\.png"):
        findings_model.embed([file, "nowhere.png"])


@pytest.mark.parametrize(
    "name", ["train", "evaluate", "calibrate", "audit", "compare", "predict", "explain"]
)
def test_every_option_of_a_command_is_a_keyword(name):
    options = {
        p.name.removeprefix("no_") for p in typer.main.get_command(app).commands[name].params
    }
    keywords = {
        *inspect.signature(getattr(swinecat, name)).parameters,
        *DataOptions.__annotations__,
    }
    assert options - keywords <= {"format"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"epochs": 0}, "--epochs"),
        ({"sensitivity": 95}, "0.05 for 5%"),
        ({"split": "by eye"}, "grouped, random"),
        ({"recipe": "fast"}, "best, quick, paper"),
        ({"lable_column": "x"}, "no option called 'lable_column'"),
        ({"recipe": "quick", "batch_size": 4}, "head alone"),
    ],
)
def test_the_api_checks_the_options_itself(photographs, tmp_path, options, message):
    with pytest.raises(swinecat.SwinecatError, match=message):
        swinecat.train(photographs, tmp_path / "out", **options)
    assert not list(tmp_path.iterdir())
