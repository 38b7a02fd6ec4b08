"""A SwinECAT for large images, whose tokens come from a pretrained convolutional stem.

The smallest lesions are a pixel or two at 224 pixels. A light stem reads four times as many pixels
for a fraction of what Swin's first stages cost, and leaves the window attention 32 x 32 patches.
"""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from swinecat.folder.architectures import CONVOLUTIONAL, OUR_SWINS
from swinecat.models.depthwise import quicken
from swinecat.models.pretrained import timm_model
from swinecat.models.swinecat import SwinECAT

STEM = "mobilenetv3_large_100.ra_in1k"
DEPTHS = OUR_SWINS[CONVOLUTIONAL]

_WIDTH = 160  # of the stem's last blocks
_SHRINK, _SPREAD = (
    8,
    2.0,
)  # the surroundings are blurred at an eighth of the size, by this deviation
_BLACK = 0.03  # keeps the noise of dark places from being raised without limit
_GAIN, _MOST = 8, 6


class LocalContrast(nn.Module):
    """The log of each pixel over its surroundings in the lit field, which a camera's light and
    colour can't change. It takes values from 0 to 1."""

    kernel: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.reach = round(2.5 * _SPREAD)
        bell = torch.exp(-0.5 * (torch.arange(-self.reach, self.reach + 1) / _SPREAD) ** 2)
        self.register_buffer("kernel", (bell / bell.sum()).repeat(4, 1, 1, 1), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        with torch.autocast(x.device.type, enabled=False):
            brightness = x.amax(1, keepdim=True)
            relative = brightness / (brightness.mean((2, 3), keepdim=True) + 1e-3)
            lit = ((relative - 0.15) * 10).clamp(0, 1)
            small = F.avg_pool2d(torch.cat([x * lit, lit], 1), _SHRINK)
            small = F.conv2d(small, self.kernel, padding=(0, self.reach), groups=4)
            small = F.conv2d(small, self.kernel.mT, padding=(self.reach, 0), groups=4)
            around = F.interpolate(
                small[:, :3] / (small[:, 3:] + 1e-4), x.shape[2:], mode="bilinear"
            )
            return (torch.log((x + _BLACK) / (around + _BLACK)) * _GAIN).clamp(-_MOST, _MOST) * lit


class ConvStem(nn.Module):
    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        network = timm_model(STEM, pretrained)
        self.contrast = LocalContrast()
        self.layers = nn.Sequential(network.conv_stem, network.bn1, *network.blocks[:-1])
        quicken(self.layers)

    def forward(self, images: Tensor) -> Tensor:
        x = self.contrast(images).contiguous(memory_format=torch.channels_last)
        return self.layers(x).permute(0, 2, 3, 1)


class ConvSwinECAT(SwinECAT):
    """It takes images from 0 to 1, of any size from 64 pixels."""

    normalises_itself = True

    def __init__(
        self, pretrained: bool, num_classes: int = 9, depths: Sequence[int] = DEPTHS
    ) -> None:
        heads = [_WIDTH // 32 * 2**stage for stage in range(len(depths))]
        super().__init__(num_classes, width=_WIDTH, depths=depths, heads=heads)
        self.patch_embed = ConvStem(pretrained).to(memory_format=torch.channels_last)

    def forward_features(self, images: Tensor) -> Tensor:
        """Each channel is weighted towards its own peak, since one small lesion can decide a grade.

        The head's mean over the places is then a soft maximum.
        """
        x = super().forward_features(images).float()
        places = x.flatten(1, 2)
        return (places * places.softmax(dim=1) * places.shape[1]).view_as(x)
