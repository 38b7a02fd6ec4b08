"""Where a run starts: pretrained weights, random ones, or another model."""

import operator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from swinecat.data.classes import match
from swinecat.data.prepared import Prepared
from swinecat.errors import SwinecatError
from swinecat.images.preprocess import Framing
from swinecat.inference.manifest import Manifest, model_folder, read_manifest
from swinecat.models.classifier import Classifier
from swinecat.models.registry import build, size_options
from swinecat.models.swinecat import DEPTHS
from swinecat.training.device import Device
from swinecat.training.distillation import Teacher, cut_down
from swinecat.training.recipes import RECIPES, Recipe, Settings
from swinecat.training.weights import load_classifier


@dataclass(frozen=True)
class Start:
    """A model to train, before the data's classes are known."""

    settings: Settings
    recipe: Recipe
    architecture: dict[str, Any]
    framing: Framing
    source: tuple[Path, Manifest] | None

    @classmethod
    def of(cls, settings: Settings, recipe: Recipe | None = None) -> "Start":
        """`recipe` is for a run that began when the settings' recipe meant something else."""
        recipe = recipe or RECIPES[settings.recipe]
        if settings.source is None:
            name = settings.arch or "swinecat"
            framing = Framing(recipe.crop, settings.image_size or 224)
            options = size_options(name, framing.size) | settings.shape
            return cls(settings, recipe, {"name": name, "options": options}, framing, None)
        folder = model_folder(settings.source)
        manifest = read_manifest(folder)
        name, framing = manifest.architecture["name"], manifest.framing
        if settings.arch not in (None, name):
            raise SwinecatError(f"{settings.source} is a {name}. Leave out --arch with --from.")
        if settings.image_size not in (None, framing.size):
            if "img_size" in manifest.architecture["options"]:
                raise SwinecatError(f"A {name} keeps its image size. Leave out --image-size.")
            framing = Framing(framing.crop, settings.image_size or framing.size)
        architecture = manifest.architecture
        if settings.depths:
            whole = architecture["options"].get("depths", DEPTHS)
            depths = settings.shape["depths"]
            fits = len(depths) == len(whole) and all(map(operator.le, depths, whole))
            if not fits or name not in ("swinecat", "swin") or not recipe.fine_tuning:
                raise SwinecatError(
                    f"With --from, --depths cuts down a swinecat or swin, here to at most "
                    f"{','.join(map(str, whole))}. It keeps every stage, and can't use quick."
                )
            architecture = architecture | {"options": architecture["options"] | settings.shape}
        return cls(settings, recipe, architecture, framing, (folder, manifest))

    @property
    def seen(self) -> set[str]:
        """The checksums of the images that the starting weights have already met."""
        return self.source[1].seen if self.source else set()

    def healthy(self, classes: list[str]) -> list[str]:
        """Those of `classes` that the source does not refer."""
        if not self.source:
            return []
        manifest = self.source[1]
        rows = match(classes, manifest.classes)
        return [name for name, row in rows.items() if row in manifest.trust.healthy]

    def check(self) -> None:
        """Fail now, and not after the images are read, if the model can't be had."""
        network = load_classifier(*self.source).network if self.source else self._network(2)
        model, size = Classifier(network, [0] * 3, [1] * 3).eval(), self.framing.size
        try:
            with torch.no_grad():
                model(torch.zeros(1, size, size, 3))
        except (AssertionError, RuntimeError) as error:
            raise SwinecatError(
                f"{self.architecture['name']} can't take images of {size} pixels ({error}). "
                "Choose another --image-size."
            ) from error
        plain_head = getattr(model.head, "bias", None) is not None
        if not plain_head and not self.recipe.fine_tuning:
            raise SwinecatError(
                f"The head of {self.architecture['name']} is not one linear layer, which the "
                f"{self.settings.recipe} recipe needs. Choose another --recipe."
            )

    def model(self, data: Prepared) -> Classifier:
        torch.manual_seed(self.settings.seed)
        if self.source:
            model = load_classifier(*self.source)
            if self.settings.depths:
                cut_down(model, self.settings.shape["depths"])
            return _with_classes(model, self.source[1].classes, data.classes)
        network = self._network(len(data.classes))
        if self.recipe.own_levels:
            return Classifier(network, *data.store.mean_and_std(data.indices("train")))
        levels = network.pretrained_cfg
        return Classifier(network, levels["mean"], levels["std"])

    def teacher(self, data: Prepared, device: Device) -> Teacher | None:
        """The whole source, where this run cuts it down."""
        if not (self.source and self.settings.depths):
            return None
        manifest = self.source[1]
        same = (manifest.classes, manifest.trust.multi_label) == (data.classes, data.multi_label)
        return Teacher(load_classifier(*self.source).to(device.name), same, data.multi_label)

    def _network(self, classes: int) -> Any:
        return build(
            self.architecture["name"],
            classes,
            pretrained=self.settings.pretrained,
            imagenet_22k=self.recipe.imagenet_22k,
            **self.architecture["options"],
        )


@torch.no_grad()
def _with_classes(model: Classifier, old: list[str], new: list[str]) -> Classifier:
    """Give the model a head for `new`, in which the classes that it knows keep their weights."""
    known, rows = model.head, match(new, old)
    model.network.reset_classifier(len(new))
    for row, name in enumerate(new):
        if name in rows:
            model.head.weight[row] = known.weight[rows[name]]
            model.head.bias[row] = known.bias[rows[name]]
    return model
