import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image
from support import TINTS, photograph, save

import swinecat


@pytest.fixture(scope="module")
def model(tiny_model):
    return swinecat.load(tiny_model)


def test_paths_images_and_arrays_get_one_answer(model, tmp_path):
    image = photograph("Myopia", 99)
    path = save(tmp_path / "eye.png", image)
    answers = model.predict([path, str(path), tmp_path, image, np.asarray(image)])
    answers += model.predict(np.stack([image, image])) + model.predict(image)
    assert [answer.image for answer in answers[:5]] == [str(path)] * 3 + ["<image 3>", "<image 4>"]
    assert [answer.probabilities for answer in answers] == [answers[0].probabilities] * 8
    assert (answers[0].label, answers[0].status, answers[0].reason) == ("Myopia", "ok", None)
    assert answers[0].confidence == max(answers[0].probabilities.values())
    assert sum(answers[0].probabilities.values()) == pytest.approx(1, abs=1e-5)
    assert (model.classes, model.image_size) == (list(TINTS), 64)


def test_one_bad_image_gives_one_error(model, tmp_path):
    good = save(tmp_path / "good.jpg", photograph("Myopia"))
    (tmp_path / "cut.jpg").write_bytes(good.read_bytes()[:-300])
    with Image.open(tmp_path / "cut.jpg") as lazy:
        answers = model.predict([good, tmp_path / "cut.jpg", lazy, good])
    assert [answer.label or answer.status for answer in answers] == [
        "Myopia",
        "error",
        "error",
        "Myopia",
    ]
    assert (answers[1].label, answers[1].confidence, answers[1].probabilities) == (None,) * 3


def test_threads_do_not_mix_answers(model):
    images = [photograph(label, seed) for seed in range(20) for label in TINTS]
    with ThreadPoolExecutor(8) as pool:
        together = [answer.probabilities for (answer,) in pool.map(model.predict, images)]
    assert together == [answer.probabilities for answer in model.predict(images)]


def edit(folder, **changes):
    manifest = json.loads((folder / "model.json").read_text())
    (folder / "model.json").write_text(json.dumps(manifest | changes))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "model.json").unlink(), "not a model folder"),
        (lambda folder: (folder / "model.json").write_text("{"), "damaged"),
        (lambda folder: (folder / "model.onnx").unlink(), "missing"),
        (lambda folder: os.truncate(folder / "model.onnx", 999), "checksum"),
        (lambda folder: edit(folder, format_version=99), "newer swinecat"),
        (lambda folder: edit(folder, classes=["A", "Healthy"]), "classes"),
        (lambda folder: edit(folder, preprocessing={"crop": "centre", "size": 40}), "damaged"),
        (lambda folder: edit(folder, trust={"temperature": 0}), "above 0"),
        (lambda folder: edit(folder, trust={"offsets": [0, 0, float("nan")]}), "not a number"),
        (lambda folder: edit(folder, trust={"offsets": [1]}), "don't match"),
    ],
)
def test_a_damaged_folder_gets_a_clear_message(tiny_model, tmp_path, damage, message):
    damage(shutil.copytree(tiny_model, tmp_path / "copy"))
    with pytest.raises(swinecat.SwinecatError, match=message):
        swinecat.load(tmp_path / "copy")


def test_the_starter_is_int8_and_clears_the_normal_example():
    starter = swinecat.load()
    assert (starter.manifest.graph["precision"], len(starter.classes)) == ("int8", 14)
    (answer,) = starter.predict(swinecat.EXAMPLE)
    assert (answer.status, answer.label, answer.refer) == ("ok", "Healthy", False)


WATCHED = """
import json, sys
events = []
sys.addaudithook(lambda event, _: event.startswith(("socket.", "os.fork")) and events.append(event))
import swinecat
(answer,) = swinecat.load().predict(swinecat.EXAMPLE)
loaded = [name for name in ("torch", "openvino_telemetry") if sys.modules.get(name)]
print(json.dumps([events, loaded, answer.probabilities]))
"""


def test_prediction_uses_no_network_no_telemetry_and_no_torch(tmp_path):
    # Telemetry keeps quiet where CI is set, which would hide it from this test.
    environment = {"HOME": str(tmp_path), "SWINECAT_CACHE": os.environ["SWINECAT_CACHE"]}
    printed = subprocess.check_output([sys.executable, "-c", WATCHED], env=environment)
    assert json.loads(printed)[:2] == [[], []]
    assert not list(tmp_path.iterdir())


def test_int8_answers_hold_on_a_cpu_without_vnni():
    environment = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    for _ in ("compiled", "from the cache"):
        printed = subprocess.check_output([sys.executable, "-c", WATCHED], env=environment)
    (native,) = swinecat.load().predict(swinecat.EXAMPLE)
    assert json.loads(printed)[2] == pytest.approx(native.probabilities, abs=0.03)
