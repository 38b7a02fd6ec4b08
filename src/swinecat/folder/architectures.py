"""The architectures that `--arch` can name. Listing them needs no PyTorch."""

import re
from dataclasses import dataclass

from swinecat.common.errors import SwinecatError


@dataclass(frozen=True)
class Listing:
    """One architecture.

    Attributes:
        timm_name: Its name in timm's registry.
        parameters: Its count at nine classes, which a test holds to the real model's.
        size: The side of its input, unless the user chooses another.
    """

    timm_name: str
    parameters: int
    description: str
    size: int = 224


PAPERS = {
    "swinecat": Listing("swinecat", 27_526_293, "Swin-T with ECA after each stage"),
    "swin": Listing("swin", 27_526_275, "Swin-T: the same without ECA"),
    "vit": Listing("vit_small_patch16_224", 21_669_129, "ViT-S/16"),
    "convit": Listing("convit_small", 27_348_219, "ConViT-S"),
    "maxvit": Listing("maxvit_tiny_tf_224", 30_408_145, "MaxViT-T"),
    "beit": Listing("beit_base_patch16_224", 85_768_905, "BEiT-B/16"),
    "resnet50": Listing("resnet50", 23_526_473, "ResNet-50"),
    "maxvit-resnet18": Listing("maxvit_resnet18", 42_109_457, "MaxViT-T beside ResNet-18"),
    "cnn-transformer": Listing("cnn_transformer", 76_204_841, "Inception-ResNet-v2 into ViT-S"),
}
CONVOLUTIONAL = "swinecat-conv"
ARCHITECTURES = PAPERS | {
    CONVOLUTIONAL: Listing(
        "swinecat_conv", 3_755_439, "SwinECAT on a convolutional stem; the starter's", 448
    )
}
OUR_SWINS = {
    "swinecat": (2, 2, 6, 2),
    "swin": (2, 2, 6, 2),
    CONVOLUTIONAL: (1, 2),
}  # and their depths
HUB = "hf-hub:"


def check_name(name: str) -> None:
    if not re.fullmatch(rf"{HUB}\w[\w.-]*/\w[\w.-]*", name, re.ASCII):
        timm_name(name)


def timm_name(name: str) -> str:
    if plain := re.fullmatch(r"timm/(\w+(\.\w+)?)", name, re.ASCII):
        return plain[1]
    if name not in ARCHITECTURES:
        raise SwinecatError(
            f"No architecture is called {name!r}. Use {', '.join(ARCHITECTURES)}, "
            f"timm/NAME or {HUB}OWNER/NAME."
        )
    return ARCHITECTURES[name].timm_name
