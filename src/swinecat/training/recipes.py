"""The ways to train, and the settings of one run."""

import re
from collections.abc import Sequence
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
        planted: The share of healthy eyes that are given lesions, and so retinopathy.
        head_speed: How much faster than the pretrained layers the new ones learn.
        clipped: Keep the gradient's norm to 1.
    """

    learning_rate: float = 1e-5
    batch_size: int = 32
    patience: int | None = 3
    epochs: int = 100
    weight_decay: float = 0.0
    annealed: bool = False
    augmented: bool = False
    balanced: bool = False
    planted: float = 0.0
    head_speed: float = 1.0
    clipped: bool = False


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
            planted=0.35,
            head_speed=10,
            clipped=True,
        ),
    ),
}


@dataclass(frozen=True)
class Settings:
    """What the user chooses. With the data, it decides a run's result.

    Attributes:
        arch: None for `swinecat`, or for the architecture of `source`.
        source: A model folder to start from.
        depths: Each stage's blocks, such as `2,2,4`, where our Swins are to be cut down.
        int8: Try for an int8 graph.
        single_label: Leave out the images that have several labels.
        healthy: The classes that need no referral, where their names don't say so.
    """

    recipe: str = "best"
    arch: str | None = None
    source: str | None = None
    split: str = "grouped"
    seed: int = 0
    epochs: int | None = None
    image_size: int | None = None
    depths: str | None = None
    pretrained: bool = True
    int8: bool = True
    single_label: bool = False
    error_rate: float | None = None
    sensitivity: float | None = None
    prevalence: float | None = None
    healthy: Sequence[str] | None = None

    def __post_init__(self) -> None:
        if self.recipe not in RECIPES:
            raise SwinecatError(f"No recipe is called {self.recipe!r}. Use {', '.join(RECIPES)}.")
        if self.arch:
            timm_name(self.arch)
        if self.source and not self.pretrained:
            raise SwinecatError("--from and --no-pretrained each choose the start. Give one.")
        if self.depths and self.arch not in (None, "swinecat", "swin"):
            raise SwinecatError("--depths is for the architectures swinecat and swin.")
        if self.depths and not re.fullmatch(r"[12],[12](,[1-6](,[12])?)?", self.depths):
            raise SwinecatError(
                "--depths gives the blocks in two to four stages, such as 2,2,4. "
                "The most are the paper's, 2,2,6,2."
            )

    @property
    def shape(self) -> dict[str, Any]:
        """The architecture's options that these settings change."""
        return {"depths": list(map(int, self.depths.split(",")))} if self.depths else {}


def given(**options: Any) -> dict[str, Any]:
    """The options that the user set, with choices as plain strings."""
    chosen = {name: value for name, value in options.items() if value is not None}
    return {name: str(value) if isinstance(value, str) else value for name, value in chosen.items()}
