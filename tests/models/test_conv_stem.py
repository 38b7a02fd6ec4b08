import copy

import pytest
import timm
import torch
from hypothesis import given
from hypothesis import strategies as st

from swinecat import SwinecatError
from swinecat.models.conv_stem import STEM, ConvSwinECAT
from swinecat.models.depthwise import DepthwiseConv, quicken


@given(
    st.sampled_from([(3, 2), (5, 1), (5, 2), (7, 1)]),
    st.integers(3, 12),
    st.integers(3, 12),
    st.booleans(),
)
def test_the_quick_depthwise_gradients_are_pytorchs(shape, height, width, bias):
    theirs = torch.nn.Conv2d(4, 4, *shape, shape[0] // 2, groups=4, bias=bias)
    quicken(ours := copy.deepcopy(theirs))
    assert isinstance(ours, DepthwiseConv)
    x = torch.randn(2, 4, height, width, requires_grad=True)
    gradients = [
        torch.autograd.grad(m(x).square().sum(), [x, *m.parameters()]) for m in (ours, theirs)
    ]
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


def test_new_attention_leaves_the_convolutions_answers_as_they_were():
    ours, theirs = ConvSwinECAT(pretrained=False), timm.create_model(STEM)
    convolutions = [*ours.patch_embed, *ours.layers[1].downsample, *ours.widen]
    originals = [theirs.conv_stem, theirs.bn1, *theirs.blocks]
    for own, other in zip(convolutions, originals, strict=True):
        own.load_state_dict(other.state_dict())
    images = torch.randn(2, 3, 96, 128)
    found = ours.widen(ours.layers(ours.patch_embed(images))).permute(0, 3, 1, 2)
    torch.testing.assert_close(found, theirs.forward_features(images), atol=2e-3, rtol=0)


def test_it_has_two_stages():
    with pytest.raises(SwinecatError, match="two stages"):
        ConvSwinECAT(pretrained=False, depths=[2, 2, 6, 2])
