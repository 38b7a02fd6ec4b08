"""What to do about a run that is already in the output folder."""

from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from swinecat.errors import SwinecatError
from swinecat.inference.manifest import CHECKPOINT, FOLDER_FILES, MANIFEST, read_manifest
from swinecat.training.checkpoint import read_record
from swinecat.training.recipes import RECIPES, FineTuning, Recipe, Settings

# Format 1 stored only a recipe's name.
_FORMAT_1_BEST = Recipe("field", True, False, FineTuning(1e-4, 32, None, 8, 0.05, True, True, True))
# These don't shape the weights, or are covered by the data's fingerprint.
_FREE = ("source", "int8", "method", "single_label", "prevalence")
_FREE_UNTIL_FINISHED = ("epochs", "error_rate", "sensitivity", "healthy")


def check_output(out: Path, resume: bool, overwrite: bool) -> None:
    if resume and overwrite:
        raise SwinecatError("--resume continues a run and --overwrite replaces it. Give one.")
    if out.exists() and not out.is_dir():
        raise SwinecatError(f"{out} is a file. --out names a folder.")
    if not resume and not overwrite:
        refuse_to_overwrite(out)


def refuse_to_overwrite(out: Path) -> None:
    if any((out / name).exists() for name in FOLDER_FILES):
        raise SwinecatError(
            f"{out} already holds a run. Continue it with --resume, replace it with --overwrite, "
            "or choose another --out."
        )


def earlier_recipe(out: Path) -> Recipe | None:
    """The recipe as it stood when the run in `out` began. A later release may have tuned it."""
    if (earlier := earlier_run(out)) is None:
        return None
    if "method" not in earlier:
        return _FORMAT_1_BEST if earlier["recipe"] == "best" else RECIPES[earlier["recipe"]]
    recipe, plan = Recipe(**earlier["method"]), earlier["method"]["fine_tuning"]
    return replace(recipe, fine_tuning=plan and FineTuning(**plan))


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
    if earlier and "method" not in earlier:  # format 1 knew only single labels
        earlier = earlier | {"single_label": True}
    names = {field.name for field in fields(Settings)} & set(earlier)
    return Settings(**{name: earlier[name] for name in names} | chosen)


def continues(run: dict[str, Any], out: Path) -> bool:
    """Whether `out` holds this run, finished or not. If it holds another, that is an error."""
    if (earlier := earlier_run(out)) is None:
        return False
    if (out / CHECKPOINT).exists():
        earlier = earlier | {name: run[name] for name in _FREE_UNTIL_FINISHED}
    for name, value in run.items():
        if name in _FREE or earlier.get(name) == value:
            continue
        change = {
            "data": "other images, labels or another split",
            "source_graph": "another --from model",
        }.get(name, f"{name} = {earlier.get(name)}, not {value}")
        raise SwinecatError(
            f"The run in {out} was started with {change}. Resume it as it was, replace it with "
            "--overwrite, or choose another --out."
        )
    return True
