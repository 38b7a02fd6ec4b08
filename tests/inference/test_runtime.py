import subprocess
import sys

from support import photograph

import swinecat
from swinecat.inference.runtimes import compiling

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
