"""SwinECAT (Gu et al. 2025, section 3.2): a Swin Transformer with ECA after each stage.

Feature maps are channels-last. Parameters carry the names that they have in timm's Swin, so its
weights load as they are.
"""

import math
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from timm.layers import ClassifierHead, Mlp
from torch import Tensor, nn

from swinecat.folder.architectures import OUR_SWINS
from swinecat.models.windows import Windows, lay_out, relative_positions

DEPTHS = OUR_SWINS["swinecat"]


class ECA(nn.Module):
    """Efficient channel attention (equations 1 to 3)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        kernel = int((math.log2(width) + 1) / 2) | 1  # ECA-Net's rule, made odd
        # It draws no random numbers, so that for one seed the ablation's two models start alike.
        self.conv = nn.utils.skip_init(nn.Conv1d, 1, 1, kernel, padding=kernel // 2, bias=False)
        # An even gate is undone by the LayerNorm that follows, so pretrained weights still fit.
        nn.init.zeros_(self.conv.weight)

    def forward(self, x: Tensor) -> Tensor:
        gate = self.conv(x.mean(dim=(1, 2)).unsqueeze(1)).sigmoid()
        return x * gate.unsqueeze(1)


class WindowAttention(nn.Module):
    """Multi-head self-attention inside each window, with a learned relative position bias."""

    pairs: Tensor
    fused_on = ("cuda",)  # on a CPU the fused kernel is no faster, and it can't be exported

    def __init__(self, width: int, heads: int, window: int) -> None:
        super().__init__()
        self.heads, self.area = heads, window * window
        self.qkv = nn.Linear(width, 3 * width)
        self.proj = nn.Linear(width, width)
        self.relative_position_bias_table = nn.Parameter(torch.empty((2 * window - 1) ** 2, heads))
        nn.init.trunc_normal_(self.relative_position_bias_table, std=0.02)
        self.register_buffer("pairs", relative_positions(window), persistent=False)

    def forward(self, x: Tensor, mask: Tensor | None) -> Tensor:
        batch, _, width = x.shape
        head_width = width // self.heads
        qkv = self.qkv(x)
        q, k, v = (
            part.reshape(-1, self.area, self.heads, head_width).transpose(1, 2)
            for part in qkv.chunk(3, dim=-1)
        )
        bias = F.embedding(self.pairs, self.relative_position_bias_table).permute(2, 0, 1)[None]
        if mask is not None:
            bias = (bias + mask).repeat(batch, 1, 1, 1)
        if x.device.type in self.fused_on:
            bias = bias.to(q.dtype).contiguous().expand(len(q), -1, -1, -1)
            x = F.scaled_dot_product_attention(q, k, v, bias)
        else:
            scores = (q @ k.transpose(2, 3)) * head_width**-0.5 + bias.to(q.dtype)
            x = scores.softmax(dim=-1) @ v
        return self.proj(x.transpose(1, 2).reshape(batch, -1, width))


class SwinBlock(nn.Module):
    """Window attention, then an MLP, each normalised first and added back (figure 2a)."""

    def __init__(self, width: int, heads: int, window: int) -> None:
        super().__init__()
        self.norm1 = nn.LayerNorm(width)
        self.attn = WindowAttention(width, heads, window)
        self.norm2 = nn.LayerNorm(width)
        self.mlp = Mlp(width, 4 * width)

    def forward(self, x: Tensor, windows: Windows) -> Tensor:
        attended = self.attn(self.norm1(x.index_select(1, windows.tokens)), windows.mask)
        x = x + attended.index_select(1, windows.slots)
        return x + self.mlp(self.norm2(x))


class PatchEmbedding(nn.Module):
    """Turns each square patch of the image into one token."""

    def __init__(self, channels: int, width: int, patch: int) -> None:
        super().__init__()
        self.patch = patch
        self.proj = nn.Conv2d(channels, width, patch, stride=patch)
        self.norm = nn.LayerNorm(width)

    def forward(self, images: Tensor) -> Tensor:
        below, right = (_gap(length, self.patch) for length in images.shape[2:])
        images = F.pad(images, (0, right, 0, below))
        return self.norm(self.proj(images).permute(0, 2, 3, 1))


class PatchMerging(nn.Module):
    """Joins each 2 x 2 group of tokens: half the resolution, twice the width."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(4 * width)
        self.reduction = nn.Linear(4 * width, 2 * width, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        batch, rows, columns, width = x.shape
        x = F.pad(x, (0, 0, 0, _gap(columns, 2), 0, _gap(rows, 2)))
        x = x.reshape(batch, (rows + 1) // 2, 2, (columns + 1) // 2, 2, width)
        return self.reduction(self.norm(x.permute(0, 1, 3, 4, 2, 5).flatten(3)))


def _gap(length: int, step: int) -> int:
    return (length + step - 1) // step * step - length


class Stage(nn.Module):
    """Patch merging, Swin blocks whose windows are in turn plain and shifted, then ECA."""

    def __init__(
        self, width: int, depth: int, heads: int, window: int, merge: bool, eca: bool
    ) -> None:
        super().__init__()
        self.window = window
        self.downsample: nn.Module = PatchMerging(width // 2) if merge else nn.Identity()
        self.blocks = nn.ModuleList(SwinBlock(width, heads, window) for _ in range(depth))
        self.eca = ECA(width) if eca else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        x = self.downsample(x)
        _, rows, columns, _ = shape = x.shape
        layouts = [lay_out(rows, columns, self.window, s, x.device) for s in (0, self.window // 2)]
        x = x.flatten(1, 2)
        for index, block in enumerate(self.blocks):
            x = block(x, layouts[index % 2])
        return self.eca(x.reshape(shape))


def initialise_linear_layers(network: nn.Module) -> None:
    for module in network.modules():
        if isinstance(module, nn.Linear):
            nn.init.trunc_normal_(module.weight, std=0.02)
            if module.bias is not None:
                nn.init.zeros_(module.bias)


class SwinECAT(nn.Module):
    """The paper's model (figure 1); with `eca=False`, its ablation, a plain Swin-T.

    It takes normalised images, batch x channels x height x width, of any size.
    """

    def __init__(
        self,
        num_classes: int = 9,
        in_chans: int = 3,
        width: int = 96,
        depths: Sequence[int] = DEPTHS,
        heads: Sequence[int] | None = None,
        window: int = 7,
        patch: int = 4,
        eca: bool = True,
    ) -> None:
        super().__init__()
        heads = heads or [3 * 2**stage for stage in range(len(depths))]
        self.num_classes = num_classes
        self.num_features = self.head_hidden_size = width * 2 ** (len(depths) - 1)
        self.patch_embed: nn.Module = PatchEmbedding(in_chans, width, patch)
        self.layers = nn.Sequential()
        for index, (depth, stage_heads) in enumerate(zip(depths, heads, strict=True)):
            self.layers.append(Stage(width * 2**index, depth, stage_heads, window, index > 0, eca))
        self.norm = nn.LayerNorm(self.num_features)
        self.head = ClassifierHead(self.num_features, num_classes, input_fmt="NHWC")
        initialise_linear_layers(self)

    def get_classifier(self) -> nn.Module:
        return self.head.fc

    def reset_classifier(self, num_classes: int, global_pool: str | None = None) -> None:
        self.num_classes = num_classes
        self.head.reset(num_classes, global_pool)

    def forward_features(self, images: Tensor) -> Tensor:
        """The last feature map: batch x rows x columns x width."""
        return self.norm(self.layers(self.patch_embed(images)))

    def forward_head(self, features: Tensor, pre_logits: bool = False) -> Tensor:
        return self.head(features, pre_logits=pre_logits)

    def forward(self, images: Tensor) -> Tensor:
        return self.forward_head(self.forward_features(images))
