"""What to do about a run that is already in the output folder."""

from dataclasses import fields
from pathlib import Path
from typing import Any

from swinecat.errors import SwinecatError
from swinecat.inference.manifest import FOLDER_FILES, MANIFEST, read_manifest
from swinecat.training.checkpoint import read_record
from swinecat.training.recipes import Settings


def refuse_to_overwrite(out: Path, names: tuple[str, ...] = FOLDER_FILES) -> None:
    if any((out / name).exists() for name in names):
        raise SwinecatError(
            f"{out} already holds a run. Continue it with --resume, replace it with --overwrite, "
            "or choose another --out."
        )


def earlier_run(out: Path) -> dict[str, Any] | None:
    """The description of the run in `out`, finished or not."""
    if record := read_record(out):
        return record["run"]
    if (out / MANIFEST).exists():
        return read_manifest(out).recipe
    refuse_to_overwrite(out)
    return None


def resumed_settings(out: Path, chosen: dict[str, Any]) -> Settings:
    """The user's choices, with those of the run in `out` for any that are not repeated."""
    earlier = earlier_run(out) or {}
    names = {field.name for field in fields(Settings)} & set(earlier)
    return Settings(**{name: earlier[name] for name in names} | chosen)


def require_same(earlier: dict[str, Any], run: dict[str, Any], out: Path) -> None:
    """Stop unless `run` continues `earlier`."""
    for name, value in run.items():
        if name == "source" or earlier.get(name) == value:  # a source may have moved
            continue
        change = {
            "data": "other images, labels or another split",
            "source_graph": "another --from model",
        }.get(name, f"{name} = {earlier.get(name)}, not {value}")
        raise SwinecatError(
            f"The run in {out} was started with {change}. Resume it as it was, replace it with "
            "--overwrite, or choose another --out."
        )
