"""The architectures that `--arch` can name. Listing them needs no PyTorch."""

import re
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
    "vit": Architecture("vit_small_patch16_224", 21_669_129, "ViT-S/16"),
    "convit": Architecture("convit_small", 27_348_219, "ConViT-S"),
    "maxvit": Architecture("maxvit_tiny_tf_224", 30_408_145, "MaxViT-T"),
    "beit": Architecture("beit_base_patch16_224", 85_768_905, "BEiT-B/16"),
    "resnet50": Architecture("resnet50", 23_526_473, "ResNet-50"),
    "maxvit-resnet18": Architecture("maxvit_resnet18", 42_109_457, "MaxViT-T beside ResNet-18"),
    "cnn-transformer": Architecture(
        "cnn_transformer", 76_204_841, "Inception-ResNet-v2 into ViT-S"
    ),
}


def timm_name(name: str) -> str:
    if plain := re.fullmatch(r"timm/(\w+(\.\w+)?)", name, re.ASCII):
        return plain[1]
    if name not in ARCHITECTURES:
        raise SwinecatError(
            f"No architecture is called {name!r}. Use {', '.join(ARCHITECTURES)} or timm/NAME."
        )
    return ARCHITECTURES[name].timm_name
