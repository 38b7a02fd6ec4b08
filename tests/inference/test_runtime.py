import subprocess
import sys

import numpy as np
from support import photograph

import swinecat
from swinecat.inference.runtimes import compiling
from swinecat.inference.runtimes.library import openvino
from swinecat.inference.runtimes.pointwise import lacks_quick_kernels, make_pointwise

RACE = """
import sys, threading
import numpy as np
import swinecat

runtime = swinecat.load(sys.argv[1]).runtime
barrier, answers = threading.Barrier(8), []

def answer():
    barrier.wait()
    answers.append(runtime(np.zeros((64, 64, 3), np.uint8)))

sys.setswitchinterval(1e-6)
threads = [threading.Thread(target=answer) for _ in range(8)]
[thread.start() for thread in threads]
[thread.join() for thread in threads]
print(len(answers))
"""


def test_threads_that_race_for_the_first_answer_do_not_deadlock(tiny_model):
    for _ in range(5):
        command = [sys.executable, "-c", RACE, tiny_model]
        assert subprocess.check_output(command, timeout=60).strip() == b"8"


def test_int8_layers_answer_the_same_as_convolutions(tiny_model, prepared):
    core, answers, convolutions = openvino.Core(), [], []
    for change in (lambda _: None, make_pointwise):
        model = core.read_model(tiny_model / "model.onnx")
        model.reshape([1, 64, 64, 3])
        change(model)
        kinds = [node.get_type_name() for node in model.get_ops()]
        convolutions.append(kinds.count("Convolution"))
        compiled = core.compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
        answers.append(
            [compiled(prepared.store.batch([n]))["probabilities"] for n in range(0, 60, 6)]
        )
    assert convolutions[1] - convolutions[0] == kinds.count("FakeQuantize") > 0
    assert not lacks_quick_kernels(compiled)
    np.testing.assert_allclose(*answers, atol=0.005)


def test_the_cache_saves_compiling_and_never_changes_an_answer(tiny_model, tmp_path, monkeypatch):
    compile_anew, compiled = compiling._compile, []
    monkeypatch.setattr(compiling, "_compile", lambda *a: compiled.append(1) or compile_anew(*a))

    def answer(cache):
        monkeypatch.setenv("SWINECAT_CACHE", str(cache))
        return swinecat.load(tiny_model).predict(photograph())

    first = answer(tmp_path)
    assert (answer(tmp_path), len(compiled)) == (first, 1)
    (file,) = tmp_path.iterdir()
    spoiled = bytearray(file.read_bytes())
    spoiled[5000] ^= 64
    file.write_bytes(spoiled)
    assert (answer(tmp_path), len(compiled)) == (first, 2)
    assert answer(file / "not a folder") == first
