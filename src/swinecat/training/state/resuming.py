"""What to do about a run that is already in the output folder."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from swinecat.common.errors import SwinecatError
from swinecat.folder.layout import CHECKPOINT, MANIFEST, holds_a_run
from swinecat.folder.manifest import read_manifest
from swinecat.folder.migrations import Json
from swinecat.training.settings import Settings
from swinecat.training.state.checkpoint import read_record
from swinecat.training.state.migrations import migrated_run

# These don't shape the weights, or are covered by the data's fingerprint or by a checksum.
_FREE = (
    "from_model",
    "int8",
    "method",
    "single_label",
    "prevalence",
    "device",
    "begun_in",
    "versions",
)
_FREE_UNTIL_FINISHED = ("epochs", "error_rate", "sensitivity", "healthy", "refer_for")
_PATHS = ("weights", "ungradable")  # a run records what they held, and not where they were


def check_output(out: Path, resume: bool, overwrite: bool) -> None:
    if resume and overwrite:
        raise SwinecatError("--resume continues a run and --overwrite replaces it. Give one.")
    if not resume and not overwrite:
        _refuse_to_overwrite(out)


def _refuse_to_overwrite(out: Path) -> None:
    if holds_a_run(out):
        raise SwinecatError(
            f"{out} already holds a run. Continue it with --resume, replace it with --overwrite, "
            "or choose another --out."
        )


def earlier_run(out: Path) -> Json | None:
    """The description of the run in `out`, finished or not."""
    if record := read_record(out):
        return migrated_run(record["run"])
    if (out / MANIFEST).exists():
        return migrated_run(read_manifest(out).recipe)
    _refuse_to_overwrite(out)
    return None


def resumed_settings(earlier: Json | None, chosen: dict[str, Any]) -> Settings:
    """The user's choices, with those of the earlier run for any that are not repeated."""
    earlier = earlier or {}
    names = {field.name for field in fields(Settings)} & set(earlier) - set(_PATHS)
    return Settings(**{name: earlier[name] for name in names} | chosen)


def continues(run: Json, out: Path) -> bool:
    """Whether `out` holds this run, finished or not. If it holds another, that is an error."""
    if (earlier := earlier_run(out)) is None:
        return False
    if (out / CHECKPOINT).exists():
        earlier = earlier | {name: run[name] for name in _FREE_UNTIL_FINISHED}
    for name, value in run.items():
        if name in _FREE or earlier.get(name) == value:
            continue
        change = {
            "data": "other images, labels, --ungradable or another split",
            "source_graph": "another --from model",
            "weights": "other --weights",
        }.get(name, f"{name} = {earlier.get(name)}, not {value}")
        raise SwinecatError(
            f"The run in {out} was started with {change}. Resume it as it was, replace it with "
            "--overwrite, or choose another --out."
        )
    return True
