"""The state of an unfinished run: one safetensors file, replaced atomically."""

import json
import time
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from swinecat.common.errors import SwinecatError
from swinecat.common.files import replacing
from swinecat.folder.layout import CHECKPOINT, check_version
from swinecat.folder.migrations import Json

FORMAT_VERSION = 4
SECONDS_BETWEEN_SAVES = 120

Tensors = dict[str, Tensor]


def save_tensors(target: Path, tensors: Tensors, metadata: dict[str, str] | None = None) -> None:
    with replacing(target) as draft:
        mode = draft.stat().st_mode
        try:
            save_file({k: v.cpu().contiguous() for k, v in tensors.items()}, draft, metadata)
        except SafetensorError as error:
            raise OSError(f"{target} could not be written: {error}") from error
        draft.chmod(mode)  # safetensors makes its files private, unlike the rest of the folder


def read_record(folder: Path) -> Json | None:
    """What a folder's checkpoint says besides its tensors; None if there is none."""
    path = folder / CHECKPOINT
    if not path.exists():
        return None
    try:
        with safe_open(path, "pt") as file:
            record = json.loads(file.metadata()["swinecat"])
        check_version(record["format_version"], FORMAT_VERSION, path)
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        raise SwinecatError(f"{path} is damaged. Start again with --overwrite.") from error
    return record


class Checkpoint:
    """Saves and restores named sets of tensors, with the progress that goes with them."""

    def __init__(self, folder: Path, run: Json) -> None:
        self.path = folder / CHECKPOINT
        self._run = run
        self._saved_at = time.monotonic()

    @property
    def due(self) -> bool:
        return time.monotonic() - self._saved_at >= SECONDS_BETWEEN_SAVES

    def save(self, progress: Json, **sets: Tensors) -> None:
        record = {"format_version": FORMAT_VERSION, "run": self._run, "progress": progress}
        flat = {
            f"{name}/{key}": value for name, held in sets.items() for key, value in held.items()
        }
        save_tensors(self.path, flat, {"swinecat": json.dumps(record)})
        self._saved_at = time.monotonic()

    def load(self) -> tuple[Json, dict[str, Tensors]]:
        record = read_record(self.path.parent)
        sets: dict[str, Tensors] = {}
        for flat, tensor in load_file(self.path).items() if record else ():
            name, _, key = flat.partition("/")
            sets.setdefault(name, {})[key] = tensor.clone()  # let go of the mapped file
        return record["progress"] if record else {}, sets
