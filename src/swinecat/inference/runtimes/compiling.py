"""Compiling a graph for this CPU with OpenVINO, or taking the result from the cache."""

import hashlib
import io
import os
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from swinecat.common.cache import cache_folder
from swinecat.common.files import replacing
from swinecat.folder.manifest import GraphRecord
from swinecat.inference.runtimes.library import openvino
from swinecat.inference.runtimes.pointwise import lacks_quick_kernels, make_pointwise

_KEPT = 4  # compiled graphs in the cache
# Making fused kernels takes two fifths of a load, and in float32 they run no faster.
_FUSING = "SNIPPETS_MODE"


class Job(NamedTuple):
    """A graph to compile for one image at a time.

    Attributes:
        features: Add the input of its last layer to its outputs.
        keep: Whether the result is worth a place in the cache.
    """

    graph: bytes
    size: int
    record: GraphRecord
    features: bool = False
    keep: bool = False


def compile_graph(job: Job, streams: int) -> Any:
    # Where the layers' inputs are rounded to int8, bfloat16, which is finer, may run the rest.
    coarse = job.record.get("precision") == "int8" and job.record.get("float_inputs", 0) < 1
    core = openvino.Core()
    abilities = core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    options = {
        "PERFORMANCE_HINT": "THROUGHPUT",
        "NUM_STREAMS": str(streams),
        # The default is bfloat16 or float16 on some CPUs, which would move a float graph's answers.
        "INFERENCE_PRECISION_HINT": "bf16" if coarse and "BF16" in abilities else "f32",
        "ENABLE_CPU_PINNING": False,
    }
    if not coarse:
        options[_FUSING] = "DISABLE"
    if not (job.keep and (folder := cache_folder())):
        return _compile(core, job, options)
    cpu = [core.get_property("CPU", "FULL_DEVICE_NAME"), os.environ.get("ONEDNN_MAX_CPU_ISA")]
    state = repr(
        [
            job.record["sha256"],
            job.size,
            job.features,
            options,
            abilities,
            cpu,
            openvino.get_version(),
        ]
    )
    file = folder / f"graph-{hashlib.sha256(state.encode()).hexdigest()[:32]}.bin"
    with suppress(OSError, RuntimeError):  # absent or damaged: make it anew
        stored = file.read_bytes()
        if stored[:4] == _check(blob := stored[4:]):
            return core.import_model(io.BytesIO(blob), "CPU", options)
    compiled = _compile(core, job, options)
    with suppress(OSError, RuntimeError):
        _keep(compiled.export_model().getvalue(), file)
    return compiled


def _compile(core: Any, job: Job, options: dict[str, Any]) -> Any:
    model = core.read_model(job.graph)
    model.reshape([1, job.size, job.size, 3])
    if job.features:
        _expose_features(model)
    compiled = _with_kernels_that_run(core, model, options)
    if not lacks_quick_kernels(compiled):
        return compiled
    del compiled  # or memory would hold both
    make_pointwise(model)
    return _with_kernels_that_run(core, model, options)


def _with_kernels_that_run(core: Any, model: Any, options: dict[str, Any]) -> Any:
    try:
        return core.compile_model(model, "CPU", options)
    except RuntimeError:
        # It can choose kernels that need VNNI or bfloat16 where those are switched off.
        plain = {"DYNAMIC_QUANTIZATION_GROUP_SIZE": "0", "INFERENCE_PRECISION_HINT": "f32"}
        public = {key: value for key, value in options.items() if key != _FUSING}
        return core.compile_model(model, "CPU", public | plain)


def _expose_features(model: Any) -> None:
    last = [op for op in model.get_ordered_ops() if op.get_type_name() in ("MatMul", "Convolution")]
    (output,) = model.add_outputs(last[-1].input_value(0))
    output.get_tensor().add_names({"features"})


def _check(blob: bytes) -> bytes:
    """OpenVINO would run damaged weights without a word."""
    return zlib.crc32(blob).to_bytes(4)


def _keep(blob: bytes, file: Path) -> None:
    with replacing(file) as draft:
        draft.write_bytes(_check(blob) + blob)
    for old in sorted(file.parent.glob("graph-*.bin"), key=os.path.getmtime)[:-_KEPT]:
        old.unlink()
