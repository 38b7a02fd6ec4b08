import subprocess
import sys

RACE = """
import sys, threading
import numpy as np
from swinecat.inference.runtime import Runtime

runtime = Runtime(open(sys.argv[1], "rb").read(), 64)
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
        command = [sys.executable, "-c", RACE, tiny_model / "model.onnx"]
        assert subprocess.check_output(command, timeout=60).strip() == b"8"
