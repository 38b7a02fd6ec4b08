"""A SwinECAT for large images, whose tokens come from a pretrained convolutional network.

The smallest lesions are a pixel or two at 224 pixels. Light convolutions read four times as many
pixels for a fraction of what Swin's first stages cost. Window attention and ECA follow at a
sixteenth and a thirty-second of the size.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from swinecat.common.errors import SwinecatError
from swinecat.folder.architectures import CONVOLUTIONAL, OUR_SWINS
from swinecat.models.depthwise import quicken
from swinecat.models.pretrained import timm_model
from swinecat.models.swinecat import Stage, SwinECAT, initialise_linear_layers

STEM = "mobilenetv3_large_100.ra_in1k"
DEPTHS = OUR_SWINS[CONVOLUTIONAL]

_STAGES = ((112, 4), (160, 5))  # the widths of the convolutions before each, and its heads
_FEATURES = 960


class _Convolutions(nn.Sequential):
    """Convolutions between stages. The factor of 2 undoes the half that a new ECA lets through."""

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(2 * x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


class _Stem(nn.Sequential):
    def forward(self, images: Tensor) -> Tensor:
        x = images.contiguous(memory_format=torch.channels_last)
        return super().forward(x).permute(0, 2, 3, 1)


def _idle_stage(width: int, heads: int, depth: int) -> Stage:
    """Its blocks add nothing at first, so that the pretrained layers after it still fit."""
    stage = Stage(width, depth, heads, window=7, merge=False, eca=True)
    initialise_linear_layers(stage)
    for name, weight in stage.named_parameters():
        if name.endswith(("proj.weight", "fc2.weight")):
            nn.init.zeros_(weight)
    return stage


class ConvSwinECAT(SwinECAT):
    """It takes images of any size from 64 pixels."""

    def __init__(
        self, pretrained: bool, num_classes: int = 9, depths: Sequence[int] = DEPTHS
    ) -> None:
        if len(depths) != len(_STAGES):
            raise SwinecatError(f"{CONVOLUTIONAL} has two stages. Give --depths two numbers.")
        super().__init__(num_classes, width=_FEATURES, depths=[0])  # for its norm and head
        network = timm_model(STEM, pretrained)
        *early, middle, last = network.blocks
        first, second = (_idle_stage(*shape, n) for shape, n in zip(_STAGES, depths, strict=True))
        second.downsample = _Convolutions(middle)
        self.patch_embed = _Stem(network.conv_stem, network.bn1, *early)
        self.layers = nn.Sequential(first, second)
        self.widen = _Convolutions(last)
        quicken(self)
        self.to(memory_format=torch.channels_last)

    @property
    def early_layers(self) -> list[nn.Module]:
        """Those down to a quarter of the size, whose gradients take a third of a step."""
        return list(self.patch_embed.children())[:4]

    def forward_features(self, images: Tensor) -> Tensor:
        """Each channel is weighted towards its own peak, since one small lesion can decide a grade.

        The head's mean over the places is then a soft maximum.
        """
        x = self.norm(self.widen(self.layers(self.patch_embed(images))).float())
        places = x.flatten(1, 2)
        return (places * places.softmax(dim=1) * places.shape[1]).view_as(x)
