"""The ways to train. docs/training.md gives the evidence for each choice."""

import hashlib
import tomllib
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any, get_type_hints

from swinecat.common.errors import SwinecatError
from swinecat.common.text import decode_text
from swinecat.folder.architectures import CONVOLUTIONAL
from swinecat.folder.migrations import Json
from swinecat.images.preprocess import Crop


@dataclass(frozen=True)
class FineTuning:
    """Training of every weight. The defaults are the paper's (section 4.1), but for the limit.

    Attributes:
        patience: Stop after this many epochs with no better validation loss, and keep the best.
            With None, every epoch runs and the last is kept.
        annealed: Warm the rate up for a tenth of the run, then lower it along a cosine.
        balanced: Favour rare classes and small sources, and let no source's odds be learned.
        head_speed: How much faster than the pretrained layers the new ones learn.
        clipped: Keep the gradient's norm to 1.
        spoiled: The share of pictures that are made ungradable, to teach a gate.
        specked: The share of pictures that get dust and reflections.
        consistency: Above 0, each image is augmented twice, and this weighs the two answers' gap.
        steadiness: The same for half of the images and copies that are moved by a few pixels.
        early_frozen: Leave the first layers of `swinecat-conv` as they are.
        anchored: The share of the starting weights that is mixed back in at the end.
    """

    learning_rate: float = 1e-5
    batch_size: int = 32
    patience: int | None = 3
    epochs: int = 100
    weight_decay: float = 0.0
    annealed: bool = False
    augmented: bool = False
    balanced: bool = False
    head_speed: float = 1.0
    clipped: bool = False
    spoiled: float = 0.0
    specked: float = 0.0
    consistency: float = 0.0
    steadiness: float = 0.0
    early_frozen: bool = False
    anchored: float = 0.0

    @property
    def views(self) -> int:
        return 2 if self.consistency and self.augmented else 1


@dataclass(frozen=True)
class Recipe:
    """One way to train.

    Attributes:
        own_levels: Normalise by the training images' mean and deviation, not by the weights' own.
        fine_tuning: None to freeze the trunk and fit the head alone.
        one_way: Mirror photographs so that all face one way.
    """

    crop: Crop
    imagenet_22k: bool
    own_levels: bool
    fine_tuning: FineTuning | None
    one_way: bool = False

    @classmethod
    def from_json(cls, method: Json) -> "Recipe":
        plan = method["fine_tuning"]
        return replace(cls(**method), fine_tuning=plan and FineTuning(**plan))


_BEST = FineTuning(
    learning_rate=1e-3,
    batch_size=16,
    patience=None,
    epochs=20,
    weight_decay=0.05,
    annealed=True,
    augmented=True,
    balanced=True,
    clipped=True,
    spoiled=0.08,
)
RECIPES = {
    "best": Recipe("field", imagenet_22k=True, own_levels=False, fine_tuning=_BEST, one_way=True),
    "quick": Recipe("field", imagenet_22k=True, own_levels=False, fine_tuning=None),
    "paper": Recipe("centre", imagenet_22k=False, own_levels=True, fine_tuning=FineTuning()),
}
# Larger pretrained networks need a gentler rate, and cost too much for as many epochs.
_BEST_FOR_OTHERS = {"learning_rate": 1e-4, "head_speed": 10, "batch_size": 32, "epochs": 8}
_BEST_FROM_A_MODEL = {"learning_rate": 3e-4, "epochs": 10}


@dataclass(frozen=True)
class Choice:
    """A recipe by name, or a file's changes to one. `name` is what a model folder may record."""

    name: str
    base: str
    changes: Json

    @classmethod
    def of(cls, recipe: str) -> "Choice":
        if recipe in RECIPES:
            return cls(recipe, recipe, {})
        if not recipe.lower().endswith(".toml"):
            raise SwinecatError(
                f"No recipe is called {recipe!r}. Use {', '.join(RECIPES)} or FILE.toml."
            )
        try:
            changes = tomllib.loads(decode_text(Path(recipe).read_bytes()))
        except (OSError, tomllib.TOMLDecodeError) as error:
            raise SwinecatError(f"The recipe {recipe} can't be read ({error}).") from error
        changes |= (
            changes.pop("fine_tuning") if isinstance(changes.get("fine_tuning"), dict) else {}
        )
        if (base := changes.pop("base", "best")) not in list(RECIPES):
            raise SwinecatError(f"In {recipe}, `base` is one of {', '.join(RECIPES)}.")
        for key, value in changes.items():
            _check_change(recipe, base, key, value)
        digest = hashlib.sha256(repr(sorted(changes.items())).encode()).hexdigest()
        return cls(f"{base}+{digest[:8]}", base, changes)

    @property
    def default_arch(self) -> str:
        return CONVOLUTIONAL if self.base == "best" else "swinecat"

    def recipe(self, arch: str, *, from_a_model: bool) -> Recipe:
        method = asdict(RECIPES[self.base])
        if self.base == "best":
            suited = (
                _BEST_FOR_OTHERS
                if arch != CONVOLUTIONAL
                else _BEST_FROM_A_MODEL
                if from_a_model
                else {}
            )
            method["fine_tuning"] |= suited
            # Only a network that learns from mirrored pictures can do without knowing the side.
            method["one_way"] &= self.changes.get("augmented", True)
        for key, value in self.changes.items():
            (method if key in method else method["fine_tuning"])[key] = value
        recipe = Recipe.from_json(method)
        if recipe.fine_tuning and recipe.fine_tuning.patience == 0:  # TOML has no null
            return replace(recipe, fine_tuning=replace(recipe.fine_tuning, patience=None))
        return recipe


def _check_change(file: str, base: str, key: str, value: Any) -> None:
    kinds = get_type_hints(FineTuning) if RECIPES[base].fine_tuning else {}
    kinds |= {field.name: bool for field in fields(Recipe) if field.type is bool} | {"crop": str}
    if key not in kinds:
        raise SwinecatError(f"In {file}, {key!r} is no setting of {base}. Use {', '.join(kinds)}.")
    if key == "crop" or kinds[key] is bool:
        fits, wanted = value in ("centre", "field"), '"centre" or "field"'
        if key != "crop":
            fits, wanted = isinstance(value, bool), "true or false"
    else:
        whole = kinds[key] is not float
        may_be_zero = key not in ("learning_rate", "batch_size", "epochs", "head_speed")
        most = 100_000 if whole or key in ("head_speed", "consistency", "steadiness") else 1
        fits = type(value) in (int, int if whole else float) and (
            0 < value < most or (may_be_zero and not value)
        )
        wanted = (
            f"a {'whole ' * whole}number {'from' if may_be_zero else 'above'} 0, and under {most:,}"
        )
    if not fits:
        raise SwinecatError(f"In {file}, {key} must be {wanted}, not {value!r}.")
