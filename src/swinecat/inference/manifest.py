"""A model folder's layout, and the JSON file that describes it."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from swinecat.errors import SwinecatError
from swinecat.files import write_text
from swinecat.images.preprocess import Framing
from swinecat.images.quality import CHECKS
from swinecat.inference.trust import Trust

FORMAT_VERSION = 2
MANIFEST = "model.json"
GRAPH = "model.onnx"
WEIGHTS = "model.safetensors"
CHECKPOINT = "checkpoint.safetensors"
FOLDER_FILES = (MANIFEST, GRAPH, WEIGHTS, CHECKPOINT)
STARTER = Path(__file__).parent.parent / "assets" / "starter"


@dataclass(frozen=True)
class Manifest:
    """What `model.json` holds; docs/model-folder.md describes each field."""

    classes: list[str]
    architecture: dict[str, Any]
    preprocessing: dict[str, Any]
    graph: dict[str, Any]
    recipe: dict[str, Any] = field(default_factory=dict)
    history: list[dict[str, float]] = field(default_factory=list)
    metrics: dict[str, Any] = field(default_factory=dict)
    split: dict[str, Any] = field(default_factory=dict)
    trust: Trust = field(default_factory=Trust)

    @property
    def framing(self) -> Framing:
        return Framing(self.preprocessing["crop"], self.preprocessing["size"])

    @property
    def trained_on(self) -> set[str]:
        """The checksums of the images in these weights, or behind a model that they came from."""
        return {*self.split.get("train", ()), *self.split.get("inherited", ())}

    @property
    def seen(self) -> set[str]:
        """Those, and the images that chose its epoch or its thresholds."""
        return self.trained_on.union(self.split.get("val", ()))

    def save(self, target: Path) -> None:
        fields = {"format_version": FORMAT_VERSION, **asdict(self)}
        write_text(target, json.dumps(fields, indent=1, allow_nan=False) + "\n")


def model_folder(path: str | os.PathLike[str] | None) -> Path:
    """The folder that a user means: `starter` is the bundled one, unless such a folder exists."""
    if path is None or (os.fspath(path) == "starter" and not Path(path).exists()):
        return STARTER
    return Path(path)


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        if (folder / CHECKPOINT).is_file():
            raise _unfinished(folder)
        raise SwinecatError(
            f"{folder} is not a model folder: it has no {MANIFEST}. "
            "Give the folder that `swinecat train --out` wrote."
        )
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
        check_version(fields["format_version"], FORMAT_VERSION, folder)
        if fields["format_version"] == 1:
            fields["trust"] = {}
        fields["trust"] = Trust(**fields["trust"])
        manifest = Manifest(**{name: fields[name] for name in Manifest.__dataclass_fields__})
        names = manifest.classes
        if not (manifest.framing and manifest.graph["sha256"] and manifest.architecture["name"]):
            raise ValueError("an empty field")
        if not all(isinstance(name, str) for name in names) or len(set(names)) != len(names):
            raise ValueError("the classes are not distinct names")
        manifest.trust.judge(np.full((1, len(names)), 0.5), np.zeros((1, len(CHECKS))))
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise damaged(folder / MANIFEST, repr(error)) from error
    return manifest


def read_graph(folder: Path, manifest: Manifest) -> bytes:
    if not (folder / GRAPH).is_file():
        raise damaged(folder / GRAPH, "it is missing")
    graph = (folder / GRAPH).read_bytes()
    if hashlib.sha256(graph).hexdigest() != manifest.graph["sha256"]:
        if (folder / CHECKPOINT).is_file():  # killed between two renames
            raise _unfinished(folder)
        raise damaged(folder / GRAPH, f"its checksum is not the one in {MANIFEST}")
    return graph


def check_version(found: int, known: int, what: Path) -> None:
    if found > known:
        raise SwinecatError(
            f"{what} was written by a newer swinecat (format {found}; this one reads up to "
            f"{known}). Upgrade swinecat to open it."
        )


def _unfinished(folder: Path) -> SwinecatError:
    return SwinecatError(f"The run in {folder} is unfinished. Finish it with --resume.")


def damaged(file: Path, why: str) -> SwinecatError:
    return SwinecatError(f"{file} is damaged ({why}). Copy the whole folder again, or retrain.")
