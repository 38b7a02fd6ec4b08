"""`swinecat.train`."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Unpack

from swinecat.api.model import Model, ModelLike, load
from swinecat.common.errors import SwinecatError, require_training
from swinecat.common.progress import log
from swinecat.data.readers.dataset import Data, read_data
from swinecat.data.readers.options import DataOptions, as_list
from swinecat.folder.layout import STARTER, private_folder

File = str | os.PathLike[str] | None


def train(
    data: Data,
    out: str | os.PathLike[str],
    *,
    recipe: File = None,
    arch: str | None = None,
    from_model: ModelLike = None,
    weights: File = None,
    pretrained: bool | None = None,
    split: str | None = None,
    seed: int | None = None,
    epochs: int | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    image_size: int | None = None,
    depths: str | Sequence[int] | None = None,
    narrow: float | None = None,
    device: str | None = None,
    int8: bool | None = None,
    single_label: bool | None = None,
    ungradable: File = None,
    error_rate: float | None = None,
    sensitivity: float | None = None,
    prevalence: float | None = None,
    healthy: str | Sequence[str] | None = None,
    refer_for: str | Sequence[str] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    **options: Unpack[DataOptions],
) -> Model:
    """Train a model into the folder `out`, and score it. Needs the `train` extra.

    None is the default or, with `resume`, what the earlier run had. docs/training.md has more.

    Args:
        recipe: `best`, `quick`, `paper`, or a TOML file of changes to one.
        arch: A name that `swinecat models` lists, `timm/NAME` or `hf-hub:OWNER/NAME`.
        from_model: A model, its folder or `starter` to start from.
        weights: A safetensors file of `arch` to start from.
        pretrained: False to start from random weights.
        split: `grouped` or `random`.
        depths: Each stage's blocks, for a smaller SwinECAT. `from_model` then teaches it.
        narrow: The share of `from_model`'s hidden work to drop. The whole one teaches the rest.
        device: `cuda`, `mps` or `cpu`; by default, the first of those that there is.
        int8: False to keep a float graph.
        single_label: Leave out the images that have several labels.
        ungradable: A folder or list of photographs that can't be graded, for the gate.
        healthy: The classes that need no referral, where their names don't say so.
    """
    chosen = chosen_settings(locals())
    require_training()
    from swinecat.api import runs
    from swinecat.training.device import Device
    from swinecat.training.initial_model import InitialModel
    from swinecat.training.inputs.preparing import Protocol
    from swinecat.training.processes import Processes
    from swinecat.training.state.resuming import check_output, earlier_run, resumed_settings

    folder, processes = Path(out), Processes()
    resumed_settings(None, chosen)  # a wrong option stops it before anything is read
    found = read_data(data, options)
    with runs.exclusively(folder):
        check_output(folder, resume, overwrite)
        earlier = earlier_run(folder) if resume else None
        initial = InitialModel.of(resumed_settings(earlier, chosen), earlier)
        if initial.parent and initial.parent.folder.resolve() == folder.resolve():
            raise SwinecatError("--out is the --from model. Choose another --out.")
        Device(initial.settings.device)
        initial.check()
        private = private_folder(folder)
        protocol = Protocol(initial.settings.split, initial.settings.seed)
        with runs.studying(found, initial, protocol, private) as study:
            read_here = any(private.resolve() in table.resolve().parents for table in found.tables)
            if processes.leads and not (resume or overwrite or read_here):
                runs.set_aside(private)
            runs.fit(initial, study, study.splits[""], folder, resume=resume)
        processes.meet()
    log.info("The model is in %s, and its report and split in %s", folder, private)
    model = load(folder)
    model.unreadable = study.splits[""].store.unreadable
    return model


def chosen_settings(given: dict[str, Any]) -> dict[str, Any]:
    """Of a call's keywords, those that are set, as the plain values that a run records."""
    others = ("data", "out", "options", "resume", "overwrite")
    chosen = {
        name: value for name, value in given.items() if value is not None and name not in others
    }
    if isinstance(parent := chosen.get("from_model"), Model):
        chosen["from_model"] = "starter" if parent.folder == STARTER else parent.folder
    if not isinstance(chosen.get("depths", ""), str):
        chosen["depths"] = ",".join(map(str, chosen["depths"]))
    for name in chosen.keys() & {"healthy", "refer_for"}:
        chosen[name] = as_list(chosen[name]) or None
    return {name: _plain(value) for name, value in chosen.items()}


def _plain(value: Any) -> Any:
    if isinstance(value, str | os.PathLike):
        return str(os.fspath(value))
    return value.item() if hasattr(value, "item") else value  # NumPy's numbers are no JSON
