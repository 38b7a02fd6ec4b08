"""Where a run starts: pretrained weights, a file of weights, random ones, or another model."""

import hashlib
import operator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import torch

from swinecat.common.errors import SwinecatError
from swinecat.folder.architectures import ARCHITECTURES, OUR_SWINS
from swinecat.folder.layout import model_folder
from swinecat.folder.manifest import FORMAT_VERSION, Architecture, Manifest, read_manifest
from swinecat.folder.migrations import Json
from swinecat.graphs.weights import load_classifier
from swinecat.images.preprocess import Framing
from swinecat.images.quality import GATE
from swinecat.labels.names import match, match_grade
from swinecat.labels.task import Task
from swinecat.models.classifier import Classifier
from swinecat.models.registry import build, resolve, size_options
from swinecat.training.device import Device
from swinecat.training.fitting.distillation import Teacher, cut_down
from swinecat.training.inputs.training_set import TrainingSet
from swinecat.training.recipes import Choice, Recipe
from swinecat.training.settings import Settings


class Parent(NamedTuple):
    """The model that --from names."""

    folder: Path
    manifest: Manifest


@dataclass(frozen=True)
class InitialModel:
    """A model to train, before its task is known.

    Attributes:
        name: The architecture as the user named it.
        begun_in: The format in which the run began.
    """

    settings: Settings
    recipe: Recipe
    name: str
    architecture: Architecture
    framing: Framing
    parent: Parent | None = None
    begun_in: int = FORMAT_VERSION

    @classmethod
    def of(cls, settings: Settings, earlier: Json | None = None) -> "InitialModel":
        """An `earlier` run of the same recipe keeps it as it stood, whatever was tuned since."""
        parent = None
        if settings.from_model:
            parent = Parent(folder := model_folder(settings.from_model), read_manifest(folder))
        resumed = earlier is not None and earlier["recipe"] == settings.recipe
        choice = Choice(settings.recipe, "best", {}) if resumed else Choice.of(settings.recipe)
        default = "swinecat" if settings.depths else choice.default_arch
        name = parent.manifest.architecture["name"] if parent else settings.arch or default
        if earlier and earlier["recipe"] == choice.name:
            recipe = Recipe.from_json(earlier["method"])
        else:
            recipe = choice.recipe(name, from_a_model=parent is not None)
        if not recipe.fine_tuning and (settings.learning_rate or settings.batch_size):
            raise SwinecatError(
                "--learning-rate and --batch-size don't apply to a recipe that fits the head alone."
            )
        settings, begun_in = (
            replace(settings, recipe=choice.name),
            earlier["begun_in"] if earlier else FORMAT_VERSION,
        )
        if parent:
            return cls(
                settings, recipe, name, *_inherited(settings, parent, recipe), parent, begun_in
            )
        size = settings.image_size or (ARCHITECTURES[name].size if name in ARCHITECTURES else 224)
        # A large input has pixels to spare, and is decoded at a lower scale for that.
        framing = Framing(
            recipe.crop,
            size,
            size * 7 // 8 if size > 256 and begun_in > 2 and recipe.crop == "field" else None,
            recipe.one_way,
        )
        built_as = resolve(name)
        architecture = Architecture(
            name=built_as, options=size_options(built_as, size) | settings.shape
        )
        return cls(settings, recipe, name, architecture, framing, None, begun_in)

    @property
    def seen(self) -> set[str]:
        """The checksums of the images that the starting weights have already met."""
        return self.parent.manifest.seen if self.parent else set()

    @property
    def weights_checksum(self) -> str | None:
        if not self.settings.weights:
            return None
        with Path(self.settings.weights).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]

    @property
    def gate(self) -> list[str]:
        """A gate is learned where the recipe spoils pictures, and kept with a frozen trunk."""
        if plan := self.recipe.fine_tuning:
            return list(GATE) if plan.spoiled and plan.augmented else []
        return self.parent.manifest.gate if self.parent else []

    def healthy(self, task: Task) -> list[str]:
        """Those of the task's classes that the parent does not refer."""
        if not self.parent:
            return []
        known = self.parent.manifest.task
        return [
            name
            for name, row in match(task.classes, known.classes).items()
            if not known.is_disease[row]
        ]

    def check(self) -> None:
        """Fail now, and not after the images are read, if the model can't be had."""
        network = load_classifier(*self.parent).network if self.parent else self._network(2)
        model, size = Classifier(network, [0] * 3, [1] * 3).eval(), self.framing.size
        try:
            with torch.no_grad():
                model(torch.zeros(1, size, size, 3))
        except (AssertionError, RuntimeError) as error:
            raise SwinecatError(
                f"{self.name} can't take images of {size} pixels ({error}). "
                "Choose another --image-size."
            ) from error
        if getattr(model.head, "bias", None) is None and not self.recipe.fine_tuning:
            raise SwinecatError(
                f"The head of {self.name} is not one linear layer, which the "
                f"{self.settings.recipe} recipe needs. Choose another --recipe."
            )

    @torch.no_grad()
    def model(self, data: TrainingSet) -> Classifier:
        torch.manual_seed(self.settings.seed)
        task, outputs = data.task, len(data.task.outputs) + len(self.gate)
        if self.parent:
            model = load_classifier(*self.parent)
            if self.settings.depths:
                cut_down(model, self.settings.shape["depths"])
            known = model.head
            model.network.reset_classifier(outputs)
        else:
            network = self._network(outputs)
            levels = network.pretrained_cfg["mean"], network.pretrained_cfg["std"]
            if self.recipe.own_levels:
                levels = data.store.mean_and_std(data.indices("train"))
            model = Classifier(network, *levels)
        if getattr(model.head, "bias", None) is None:
            return model
        if self.recipe.fine_tuning and self.recipe.fine_tuning.balanced:
            model.head.weight.mul_(0.1)
            model.head.bias[task.rival_outputs : len(task.outputs)] = torch.from_numpy(
                data.prior_logits[task.rival_outputs :]
            )
        for row, old in (
            _known_rows(task, self.gate, self.parent.manifest).items() if self.parent else ()
        ):
            model.head.weight[row], model.head.bias[row] = known.weight[old], known.bias[old]
        return model

    def teacher(self, task: Task, device: Device) -> Teacher | None:
        """The whole parent, where this run cuts it down."""
        if not (self.parent and (self.settings.depths or self.settings.narrow)):
            return None
        known = self.parent.manifest.task
        same = (known.outputs, known.rival_outputs) == (task.outputs, task.rival_outputs)
        return Teacher(load_classifier(*self.parent).to(device.name), task if same else None)

    def _network(self, outputs: int) -> Any:
        return build(
            self.name,
            outputs,
            pretrained=self.settings.pretrained,
            imagenet_22k=self.recipe.imagenet_22k,
            weights=self.settings.weights,
            **self.architecture["options"],
        )


def _inherited(settings: Settings, parent: Parent, recipe: Recipe) -> tuple[Architecture, Framing]:
    architecture, framing = parent.manifest.architecture, parent.manifest.framing
    name, options = architecture["name"], architecture["options"]
    if settings.arch not in (None, name):
        raise SwinecatError(f"{settings.from_model} is a {name}. Leave out --arch with --from.")
    if settings.image_size and settings.image_size != framing.size:
        if "img_size" in options:
            raise SwinecatError(f"A {name} keeps its image size. Leave out --image-size.")
        framing = Framing(framing.crop, settings.image_size)
    if settings.depths:
        whole, depths = options.get("depths") or OUR_SWINS.get(name, ()), settings.shape["depths"]
        assert not isinstance(whole, int)
        if (
            len(depths) != len(whole)
            or any(map(operator.gt, depths, whole))
            or not recipe.fine_tuning
        ):
            raise SwinecatError(
                f"With --from, --depths cuts down one of our Swins, here to at most "
                f"{','.join(map(str, whole))}. It keeps every stage, and can't use quick."
            )
    plan = recipe.fine_tuning
    if settings.narrow and (name not in OUR_SWINS or not plan or plan.anchored):
        raise SwinecatError(
            f"--narrow is for the architectures {', '.join(OUR_SWINS)}, and for a recipe that "
            "trains every weight and is not anchored."
        )
    architecture = Architecture(name=name, options={**options, **settings.shape})
    return architecture, replace(framing, one_way=recipe.one_way)


def _known_rows(task: Task, gate: list[str], parent: Manifest) -> dict[int, int]:
    """For each output that the parent has too, its row in the parent's last layer."""
    old = parent.task
    found = match(task.classes[: task.class_outputs], old.classes[: old.class_outputs])
    rows = {task.outputs.index(name): row for name, row in found.items()}
    for grade in task.grades:
        if (index := match_grade(grade.name, [own.name for own in old.grades])) is None:
            continue
        for level in grade.learned_cuts:
            twin = old.grades[index]
            name = (
                twin.finding
                if twin.finding and level == twin.lowest + 1
                else f"{twin.name}>={level}"
            )
            if name in old.outputs:
                rows[task.outputs.index(f"{grade.name}>={level}")] = old.outputs.index(name)
    if gate == parent.gate:
        rows |= {len(task.outputs) + n: len(old.outputs) + n for n in range(len(gate))}
    return rows
