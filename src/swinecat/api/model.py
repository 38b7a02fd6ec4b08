"""`swinecat.load`, and the model that it gives."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from swinecat.common.errors import (
    SwinecatError,
    UnreadableImageError,
    check_choice,
    require_training,
)
from swinecat.common.parallel import ordered_map
from swinecat.data.readers.options import TABLES, as_list
from swinecat.decision.prediction import Prediction
from swinecat.decision.thresholds import with_settings
from swinecat.folder.layout import model_folder
from swinecat.folder.manifest import Manifest, read_manifest
from swinecat.images.decode import Photograph, Source, opened
from swinecat.images.find import Omission
from swinecat.images.sources import named
from swinecat.inference.formats import csv_header, csv_row
from swinecat.inference.predictor import Predictor, cpu_runtime
from swinecat.inference.runtimes.protocol import Runtime
from swinecat.labels.task import Task
from swinecat.report.table import Cell, Table, data_frame

if TYPE_CHECKING:
    from collections.abc import Callable

    import pandas
    from torch import nn

Images: TypeAlias = "Source | Iterable[Source] | pandas.DataFrame"
ModelLike: TypeAlias = "Model | str | os.PathLike[str] | None"

_SHOWN = 50  # answers, in a notebook


class Predictions(list[Prediction]):
    """A list of answers."""

    def __init__(self, answers: Iterable[Prediction], task: Task) -> None:
        super().__init__(answers)
        self._task = task

    def as_json(self) -> list[dict[str, Any]]:
        """What `predict --format json` prints."""
        return [answer.as_json() for answer in self]

    def to_frame(self) -> "pandas.DataFrame":
        """The columns of `predict --format csv`, with `refer` as True, False or None."""
        frame = data_frame([csv_row(answer, self._task) for answer in self], csv_header(self._task))
        return frame.assign(refer=[answer.refer for answer in self])

    def _repr_html_(self) -> str:
        grades = [grade.name for grade in self._task.grades]
        rows: list[list[Cell]] = [
            [
                *(
                    a.image,
                    a.status,
                    " + ".join(a.labels or [a.label or ""]),
                    a.confidence,
                    str(a.refer),
                ),
                *(a.grades[name].grade if a.grades else None for name in grades),
                a.reason or a.caution or "",
            ]
            for a in self[:_SHOWN]
        ]
        header = ["image", "status", "label", "confidence", "refer", *grades, "why"]
        return Table(
            "answers", f"{len(rows):,} of {len(self):,} answers", header, rows
        )._repr_html_()


class Model(Predictor):
    """A trained model. One instance can serve many threads.

    Attributes:
        unreadable: The files that `train` or `calibrate` could not read, where one of them made it.
    """

    unreadable: Sequence[Omission] = ()

    def predict(self, images: Images) -> Predictions:
        """Answer for each image, in order. An unreadable one gets the status `error`.

        Args:
            images: Paths of files or folders, PIL images or RGB arrays, one or several; or a table
                or a DataFrame that lists files.
        """
        return Predictions(self.stream(_listed(images)), self.task)

    def explain(self, images: Images, finding: str | None = None) -> list[np.ndarray]:
        """For each image, the log odds of `finding` at each pixel of the upright photograph.

        By default it is the likeliest disease. A large photograph is reduced by 2, 4 or 8.
        """
        from swinecat.inference.heat import SHORT_SIDE, class_index, heat_map, picture_for

        index = class_index(self, finding)

        def heat(photograph: Photograph) -> np.ndarray:
            sight = self.look(photograph)
            return heat_map(self, sight, index, picture_for(photograph, sight, SHORT_SIDE)).heat

        return list(self._each(heat, images))

    def embed(self, images: Images) -> np.ndarray:
        """images x features, in float32: what the last layer is given."""
        model = self._with_features
        rows = list(self._each(lambda photograph: model.look(photograph).outputs.features, images))
        return np.array(rows, np.float32) if rows else np.zeros((0, 0), np.float32)

    def to_torch(self) -> "nn.Module":
        """The network: a batch of `framing.pixels` to raw logits for `manifest.outputs`."""
        require_training()
        from swinecat.graphs.weights import load_classifier

        return load_classifier(self.folder, self.manifest)

    def as_json(self) -> dict[str, Any]:
        """What the model is for, how it is set, and its scores on held-out images."""
        manifest, trust = self.manifest, self.trust
        return {
            "model": self.name,
            "classes": self.classes,
            "healthy": list(self.task.healthy),
            "grades": {grade.name: list(grade.levels) for grade in self.task.grades},
            "untrusted": trust.untrusted,
            "image_size": self.image_size,
            "parameters": manifest.architecture.get("parameters"),
            "training_images": len(manifest.split.get("train", ())),
            "error_rate": trust.error_rate,
            "sensitivity": trust.sensitivity,
            "refer_for": str(self.judge.rule) if self.judge.rule.decides else None,
            "scores": next(iter(manifest.metrics.values()), None),
        }

    @property
    def scores(self) -> Any:
        """An `Evaluation` on its test part or, after `calibrate`, by cross-validation; or None."""
        from swinecat.api.evaluate import Evaluation

        return next((Evaluation(own, part) for part, own in self.manifest.metrics.items()), None)

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each class, with its scores if there are any."""
        return self.scores.to_frame() if self.scores else data_frame({"Class": self.classes})

    def __repr__(self) -> str:
        return f"<swinecat.Model {self.name}: {', '.join(self.classes)}>"

    def _repr_html_(self) -> str:
        facts = [
            (k, v) for k, v in self.as_json().items() if k != "scores" and v not in (None, [], {})
        ]
        rows = [
            [key, ", ".join(value) if isinstance(value, list | dict) else str(value)]
            for key, value in facts
        ]
        return Table("model", "Model", ["", ""], rows)._repr_html_() + (
            self.scores._repr_html_() if self.scores else ""
        )

    @cached_property
    def _with_features(self) -> Predictor:
        """A graph of format 1 or 2 must be compiled again to give them."""
        if self.runtime(np.zeros((self.image_size, self.image_size, 3), np.uint8)).features.size:
            return self
        return Predictor(
            self.folder, self.manifest, cpu_runtime(self.folder, self.manifest, features=True)
        )

    def _each(
        self, work: "Callable[[Photograph], np.ndarray]", images: Images
    ) -> Iterator[np.ndarray]:
        """An array has no room for an error, so an unreadable image stops it."""

        def one(image: tuple[str, Source]) -> np.ndarray:
            try:
                with opened(image[1]) as photograph:
                    return work(photograph)
            except UnreadableImageError as error:
                raise SwinecatError(f"{image[0]} can't be read: {error}.") from error

        return ordered_map(one, named(_listed(images)), self.workers)


def load(
    path: ModelLike = None,
    *,
    device: str | None = None,
    error_rate: float | None = None,
    sensitivity: float | None = None,
    refer_for: str | Sequence[str] | None = None,
) -> Model:
    """Open a model folder for prediction. Settings that are None stay the model's.

    Args:
        path: The folder, or a model; by default, the bundled starter.
        device: `cpu`, or `cuda`, which needs the `train` extra.
        error_rate: The share of `ok` answers that may be wrong.
        sensitivity: The share of eyes with what is screened for that are to be referred.
        refer_for: What is screened for: classes, or floors such as `dr_grade>=2`.
    """
    check_choice(("cpu", "cuda"), device=device)
    if not isinstance(path, Model | str | os.PathLike | None):
        raise SwinecatError(
            f"A model is a folder or a swinecat.Model, not a {type(path).__name__}."
        )
    folder = path.folder if isinstance(path, Model) else model_folder(path)
    manifest = path.manifest if isinstance(path, Model) else read_manifest(folder)
    trust = with_settings(
        manifest.task, manifest.trust, error_rate, sensitivity, as_list(refer_for)
    )
    if trust != manifest.trust:
        settings = (trust.most_doubt, trust.refer_for, trust.refer_above, trust.refer_named)
        manifest = replace(manifest, trust=trust, name=manifest.variant(manifest.name, *settings))
    if device == "cuda":  # float weights answer a little otherwise than int8 ones
        manifest = replace(manifest, name=manifest.variant(manifest.name, device))
        return Model(folder, manifest, _cuda_runtime(folder, manifest))
    kept = isinstance(path, Model) and device is None
    return Model(folder, manifest, path.runtime if kept else cpu_runtime(folder, manifest))  # type: ignore[union-attr]


def _cuda_runtime(folder: Path, manifest: Manifest) -> Runtime:
    require_training()
    from swinecat.graphs.weights import load_classifier
    from swinecat.inference.runtimes.cuda import BatchingRuntime
    from swinecat.models.classifier import AllOutputs
    from swinecat.training.device import Device

    return BatchingRuntime(AllOutputs(load_classifier(folder, manifest)), Device("cuda").name)


def _listed(images: Any) -> Any:
    """The paths in a table or a DataFrame; anything else as it is."""
    is_table = isinstance(images, str | os.PathLike) and os.fspath(images).lower().endswith(TABLES)
    if not (hasattr(images, "columns") or (is_table and os.path.isfile(images))):
        return images
    from swinecat.data.readers.dataset import read_data

    return read_data(images, labels="ignored").paths
