"""The ways to train, and the settings of one run."""

from dataclasses import dataclass
from typing import Any

from swinecat.architectures import timm_name
from swinecat.errors import SwinecatError
from swinecat.images.preprocess import Crop


@dataclass(frozen=True)
class FineTuning:
    """Training of every weight. The defaults are the paper's (section 4.1), but for the limit.

    Attributes:
        patience: Stop after this many epochs with no better validation loss, and keep the best.
            With None, every epoch runs and the last is kept.
        annealed: Warm the rate up for a tenth of the run, then lower it along a cosine.
        balanced: Weight the loss in favour of rare classes.
    """

    learning_rate: float = 1e-5
    batch_size: int = 32
    patience: int | None = 3
    epochs: int = 100
    weight_decay: float = 0.0
    annealed: bool = False
    augmented: bool = False
    balanced: bool = False


@dataclass(frozen=True)
class Recipe:
    """One way to train.

    Attributes:
        own_levels: Normalise by the training images' mean and deviation, not by ImageNet's.
        fine_tuning: None to freeze the trunk and fit the head alone.
    """

    crop: Crop
    imagenet_22k: bool
    own_levels: bool
    fine_tuning: FineTuning | None


RECIPES = {
    "paper": Recipe("centre", imagenet_22k=False, own_levels=True, fine_tuning=FineTuning()),
    "quick": Recipe("field", imagenet_22k=True, own_levels=False, fine_tuning=None),
    "best": Recipe(
        "field",
        imagenet_22k=True,
        own_levels=False,
        fine_tuning=FineTuning(
            learning_rate=1e-4,
            patience=None,
            epochs=8,
            weight_decay=0.05,
            annealed=True,
            augmented=True,
            balanced=True,
        ),
    ),
}


@dataclass(frozen=True)
class Settings:
    """What the user chooses. With the data, it decides a run's result.

    Attributes:
        arch: None for `swinecat`, or for the architecture of `source`.
        source: A model folder to start from.
        int8: Try for an int8 graph.
    """

    recipe: str = "quick"
    arch: str | None = None
    source: str | None = None
    split: str = "grouped"
    seed: int = 0
    epochs: int | None = None
    image_size: int | None = None
    pretrained: bool = True
    int8: bool = True

    def __post_init__(self) -> None:
        if self.recipe not in RECIPES:
            raise SwinecatError(f"No recipe is called {self.recipe!r}. Use {', '.join(RECIPES)}.")
        if self.arch:
            timm_name(self.arch)
        if self.source and not self.pretrained:
            raise SwinecatError("--from and --no-pretrained each choose the start. Give one.")


def given(**options: Any) -> dict[str, Any]:
    """The options that the user set, with choices as plain strings."""
    chosen = {name: value for name, value in options.items() if value is not None}
    return {name: str(value) if isinstance(value, str) else value for name, value in chosen.items()}
