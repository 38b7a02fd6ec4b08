"""`model.json`, which describes a model. docs/model-folder.md describes each field."""

import hashlib
import json
import re
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import numpy as np

from swinecat.common.errors import SwinecatError
from swinecat.common.files import write_text
from swinecat.folder.layout import CHECKPOINT, GRAPH, MANIFEST, check_version, damaged, unfinished
from swinecat.folder.migrations import Json, migrate
from swinecat.folder.trust import Trust
from swinecat.images.preprocess import Crop, Framing
from swinecat.labels.kinds import KINDS
from swinecat.labels.records import Grade
from swinecat.labels.task import Task

FORMAT_VERSION = 4

_LIST_OF_NUMBERS = re.compile(r"\[\n[-\d.,\senul]*\]")  # a string can't hold a line break


class Architecture(TypedDict):
    name: str
    options: dict[str, int | list[int]]
    parameters: NotRequired[int]


class Preprocessing(TypedDict):
    crop: Crop
    size: int
    decoded_side: int | None
    one_way: bool
    mean: list[float]
    std: list[float]


class GraphRecord(TypedDict):
    precision: str
    sha256: str
    int8_agreement: NotRequired[float]
    checked_images: NotRequired[int]
    float_inputs: NotRequired[float]


class Epoch(TypedDict):
    epoch: int
    train_loss: float
    train_accuracy: float
    val_loss: float
    val_accuracy: float
    kept: NotRequired[bool]


@dataclass(frozen=True)
class Manifest:
    """`recipe` and `metrics` are the records of training and evaluation, which lie above this."""

    task: Task
    architecture: Architecture
    preprocessing: Preprocessing
    graph: GraphRecord
    gate: list[str] = field(default_factory=list)
    recipe: Json = field(default_factory=dict)
    history: list[Epoch] = field(default_factory=list)
    metrics: Json = field(default_factory=dict)
    split: dict[str, list[str]] = field(default_factory=dict)
    trust: Trust = field(default_factory=Trust)
    name: str = ""

    @property
    def framing(self) -> Framing:
        settings = self.preprocessing
        return Framing(
            settings["crop"], settings["size"], settings["decoded_side"], settings["one_way"]
        )

    @property
    def outputs(self) -> list[str]:
        """What each row of the network's last layer is for."""
        return [*self.task.outputs, *(f"picture: {state}" for state in self.gate)]

    @property
    def trained_on(self) -> set[str]:
        """The checksums of the images in these weights, or behind a model that they came from."""
        return {*self.split.get("train", ()), *self.split.get("inherited", ())}

    @property
    def seen(self) -> set[str]:
        """Those, and the images that chose its epoch or its thresholds."""
        return self.trained_on.union(self.split.get("val", ()))

    def named(self) -> "Manifest":
        """With a name made from the stored values that shape an answer, and from nothing else."""
        stored = self._as_json()
        parts = [stored[key] for key in ("classes", "task", "preprocessing", "gate", "trust")]
        return replace(self, name=self.variant(self.graph["sha256"], *parts))

    def variant(self, *changes: object) -> str:
        """The name of this model with some changes."""
        digest = hashlib.sha256(json.dumps(changes, sort_keys=True).encode()).hexdigest()
        return f"{self.architecture['name']}-{digest[:12]}"

    def save(self, target: Path) -> None:
        text = json.dumps(self._as_json(), indent=1, allow_nan=False)
        write_text(target, _LIST_OF_NUMBERS.sub(lambda row: "".join(row[0].split()), text) + "\n")

    def _as_json(self) -> Json:
        task = {"kind": self.task.kind, **asdict(self.task)}
        head = {"format_version": FORMAT_VERSION, "name": self.name, "classes": task.pop("classes")}
        return head | vars(self) | {"task": task, "trust": vars(self.trust)}


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST).is_file():
        if (folder / CHECKPOINT).is_file():
            raise unfinished(folder)
        raise SwinecatError(
            f"{folder} is not a model folder: it has no {MANIFEST}. "
            "Give the folder that `swinecat train --out` wrote."
        )
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
        check_version(fields["format_version"], FORMAT_VERSION, folder)
        fields = migrate(fields)
        fields |= {"task": _task(fields), "trust": Trust(**fields["trust"])}
        manifest = Manifest(**{name: fields[name] for name in Manifest.__dataclass_fields__})
        _check(manifest)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise damaged(folder / MANIFEST, repr(error)) from error
    return manifest


def read_graph(folder: Path, manifest: Manifest) -> bytes:
    if not (folder / GRAPH).is_file():
        raise damaged(folder / GRAPH, "it is missing")
    graph = (folder / GRAPH).read_bytes()
    if hashlib.sha256(graph).hexdigest() != manifest.graph["sha256"]:
        if (folder / CHECKPOINT).is_file():  # killed between two renames
            raise unfinished(folder)
        raise damaged(folder / GRAPH, f"its checksum is not the one in {MANIFEST}")
    return graph


def _task(fields: Json) -> Task:
    stored = fields["task"]
    grades = tuple(Grade(**grade) for grade in stored["grades"])
    return KINDS[stored["kind"]](tuple(fields["classes"]), tuple(stored["healthy"]), grades)


def _check(manifest: Manifest) -> None:
    """Values that would give no error, but a wrong answer or NaN."""
    trust, task = manifest.trust, manifest.task
    if not (manifest.framing and manifest.graph["sha256"] and manifest.architecture["name"]):
        raise ValueError("an empty field")
    positive: list[Any] = [
        trust.temperature,
        trust.miss_cost,
        *trust.limits.values(),
        *trust.eased_up_to.values(),
    ]
    finite: list[Any] = [trust.offsets, trust.adjustment, trust.thresholds, trust.gate_offset]
    finite += [trust.most_doubt, trust.refer_above, *(trust.familiar or {}).values()]
    if trust.familiar:
        positive += [*trust.familiar["spreads"], *trust.familiar["reaches"]]
    if min(positive) < 1e-6 or not all(np.isfinite(x).all() for x in [*finite, positive] if x):
        raise ValueError("a figure under `trust` is not a number, or must be above 0")
    for values, names in ((trust.offsets, task.outputs), (trust.thresholds, task.classes)):
        if values is not None and len(values) != len(names):
            raise ValueError("the figures under `trust` don't match the classes")
