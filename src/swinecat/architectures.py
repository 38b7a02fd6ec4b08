"""The architectures that `--arch` can name. Listing them needs no PyTorch."""

from dataclasses import dataclass

from swinecat.errors import SwinecatError


@dataclass(frozen=True)
class Architecture:
    """One architecture.

    Attributes:
        timm_name: Its name in timm's registry.
        parameters: Its count at nine classes, which a test holds to the real model's.
    """

    timm_name: str
    parameters: int
    description: str


ARCHITECTURES = {
    "swinecat": Architecture("swinecat", 27_526_293, "Swin-T with ECA after each stage"),
    "swin": Architecture("swin", 27_526_275, "Swin-T: the same without ECA"),
}


def timm_name(name: str) -> str:
    if name not in ARCHITECTURES:
        raise SwinecatError(f"No architecture is called {name!r}. Use {', '.join(ARCHITECTURES)}.")
    return ARCHITECTURES[name].timm_name
