"""What the user chooses for a run."""

import re
from dataclasses import dataclass

from swinecat.common.errors import SwinecatError, check_choice, check_shares, check_whole
from swinecat.folder.architectures import OUR_SWINS, check_name


@dataclass(frozen=True)
class Settings:
    """With the data, they decide a run's result. `swinecat.train` describes each."""

    recipe: str = "best"
    arch: str | None = None
    from_model: str | None = None
    weights: str | None = None
    pretrained: bool = True
    split: str = "grouped"
    seed: int = 0
    epochs: int | None = None
    learning_rate: float | None = None
    batch_size: int | None = None
    image_size: int | None = None
    depths: str | None = None
    narrow: float | None = None
    device: str | None = None
    int8: bool = True
    single_label: bool = False
    ungradable: str | None = None
    error_rate: float | None = None
    sensitivity: float | None = None
    prevalence: float | None = None
    healthy: list[str] | None = None
    refer_for: list[str] | None = None

    def __post_init__(self) -> None:
        check_choice(("grouped", "random"), split=self.split)
        check_choice(("cpu", "cuda", "mps"), device=self.device)
        check_whole(0, 2**32 + 100, seed=self.seed)
        check_whole(1, 100_000, epochs=self.epochs, batch_size=self.batch_size)
        check_whole(32, 2048, image_size=self.image_size)
        check_shares(
            error_rate=self.error_rate,
            sensitivity=self.sensitivity,
            prevalence=self.prevalence,
            learning_rate=self.learning_rate,
            narrow=self.narrow,
        )
        if self.arch:
            check_name(self.arch)
        if sum((bool(self.from_model), bool(self.weights), not self.pretrained)) > 1:
            raise SwinecatError(
                "--from, --weights and --no-pretrained each choose the start. Give one."
            )
        if self.weights and not self.arch:
            raise SwinecatError("--weights needs the --arch that they were saved from.")
        if self.narrow and not self.from_model:
            raise SwinecatError("--narrow makes a trained model faster. Name that with --from.")
        if self.depths and self.arch not in (None, *OUR_SWINS):
            raise SwinecatError(f"--depths is for the architectures {', '.join(OUR_SWINS)}.")
        if self.depths and not re.fullmatch(r"[12],[12](,[1-6](,[12])?)?", self.depths):
            raise SwinecatError(
                "--depths gives the blocks in two to four stages, such as 2,2,4. "
                "The most are the paper's, 2,2,6,2."
            )

    @property
    def shape(self) -> dict[str, list[int]]:
        """The architecture's options that these settings change."""
        return {"depths": list(map(int, self.depths.split(",")))} if self.depths else {}
