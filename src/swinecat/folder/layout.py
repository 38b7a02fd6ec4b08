"""The files of a model folder."""

import os
from pathlib import Path

from swinecat.common.errors import SwinecatError

MANIFEST = "model.json"
GRAPH = "model.onnx"
WEIGHTS = "model.safetensors"
CHECKPOINT = "checkpoint.safetensors"
FOLDER_FILES = (MANIFEST, GRAPH, WEIGHTS, CHECKPOINT)
STARTER = Path(__file__).parent.parent / "assets" / "starter"
EXAMPLE = STARTER.with_name("example.jpg")
"""A photograph of a normal left eye (Mikael Häggström, CC0)."""


def model_folder(path: str | os.PathLike[str] | None) -> Path:
    """The folder that a user means: `starter` is the bundled one, unless such a folder exists."""
    if path is None or (os.fspath(path) == "starter" and not Path(path).exists()):
        return STARTER
    return Path(path)


def private_folder(out: Path) -> Path:
    """Beside the model folder, the place for all that names a patient or shows a photograph."""
    out = out.absolute() if out.name not in ("", "..") else out.resolve()
    return out.with_name(f"{out.name}.private")


def holds_a_run(folder: Path) -> bool:
    return any((folder / name).exists() for name in FOLDER_FILES)


def check_version(found: int, known: int, what: Path) -> None:
    if found > known:
        raise SwinecatError(
            f"{what} was written by a newer swinecat (format {found}; this one reads up to "
            f"{known}). Upgrade swinecat to open it."
        )


def unfinished(folder: Path) -> SwinecatError:
    return SwinecatError(f"The run in {folder} is unfinished. Finish it with --resume.")


def damaged(file: Path, why: str) -> SwinecatError:
    return SwinecatError(f"{file} is damaged ({why}). Copy the whole folder again, or retrain.")
