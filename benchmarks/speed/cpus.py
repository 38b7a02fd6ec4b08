"""This CPU as it is, and as one with no VNNI or bfloat16."""

import sys
from pathlib import Path

from benchmarks.measure import measure

_NEWER_THAN_AVX2 = (
    "from numpy._core._multiarray_umath import __cpu_features__ as has;"
    "from swinecat.inference.runtimes.library import openvino;"
    "can = openvino.Core().get_property('CPU', 'OPTIMIZATION_CAPABILITIES');"
    "print(has['AVX512F'] or 'BF16' in can)"
)


def environments(scratch):
    """By name, the variables that a process needs. Holding it to AVX2 takes a C compiler."""
    if measure(sys.executable, "-c", _NEWER_THAN_AVX2).output.strip() == "False":
        return {"AVX2": {}}
    library = scratch / "avx2.so"
    measure("cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("avx2.c"))
    held = {"LD_PRELOAD": str(library), "HELD_TO": "avx2"}
    if measure(sys.executable, "-c", _NEWER_THAN_AVX2, **held).output.strip() != "False":
        print("This machine can't be held to AVX2, since it does not trap CPUID.")
        return {"As it is": {}}
    return {"As it is": {}, "Held to AVX2": held}
