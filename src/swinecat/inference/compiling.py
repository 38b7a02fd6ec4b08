"""Compiling a graph for this CPU with OpenVINO, or taking the result from the cache."""

import hashlib
import io
import os
import sys
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from swinecat.cache import cache_folder
from swinecat.files import replacing

# Importing OpenVINO reports to an analytics service unless this module is missing.
sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]

import openvino  # noqa: E402

_KEPT = 4  # compiled graphs in the cache


def compile_graph(graph: bytes, size: int, streams: int, int8: bool, key: str | None) -> Any:
    """The graph for one image of `size`, with `streams` at once.

    Args:
        int8: Whether the graph is. Then bfloat16, which is finer, may run its other layers.
        key: The graph's checksum, if the result is worth keeping.
    """
    core = openvino.Core()
    abilities = core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    options = {
        "PERFORMANCE_HINT": "THROUGHPUT",
        "NUM_STREAMS": str(streams),
        # The default is bfloat16 or float16 on some CPUs, which would move a float graph's answers.
        "INFERENCE_PRECISION_HINT": "bf16" if int8 and "BF16" in abilities else "f32",
        "ENABLE_CPU_PINNING": False,
    }
    if not (key and (folder := cache_folder())):
        return _compile(core, graph, size, options)
    cpu = [core.get_property("CPU", "FULL_DEVICE_NAME"), os.environ.get("ONEDNN_MAX_CPU_ISA")]
    state = repr([key, size, options, abilities, cpu, openvino.get_version()])
    file = folder / f"graph-{hashlib.sha256(state.encode()).hexdigest()[:32]}.bin"
    with suppress(OSError, RuntimeError):  # absent or damaged: make it anew
        stored = file.read_bytes()
        if stored[:4] == _check(blob := stored[4:]):
            return core.import_model(io.BytesIO(blob), "CPU", options)
    compiled = _compile(core, graph, size, options)
    with suppress(OSError, RuntimeError):
        _keep(compiled.export_model().getvalue(), file)
    return compiled


def _compile(core: Any, graph: bytes, size: int, options: dict[str, Any]) -> Any:
    model = core.read_model(graph)
    model.reshape([1, size, size, 3])
    try:
        return core.compile_model(model, "CPU", options)
    except RuntimeError:
        # It can choose kernels that need VNNI or bfloat16 where those are switched off.
        plain = {"DYNAMIC_QUANTIZATION_GROUP_SIZE": "0", "INFERENCE_PRECISION_HINT": "f32"}
        return core.compile_model(model, "CPU", options | plain)


def _check(blob: bytes) -> bytes:
    """OpenVINO would run damaged weights without a word."""
    return zlib.crc32(blob).to_bytes(4)


def _keep(blob: bytes, file: Path) -> None:
    with replacing(file) as draft:
        draft.write_bytes(_check(blob) + blob)
    for old in sorted(file.parent.glob("graph-*.bin"), key=os.path.getmtime)[:-_KEPT]:
        old.unlink()
