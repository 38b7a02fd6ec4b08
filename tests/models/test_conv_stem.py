import copy

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import eye
from torchvision.transforms.functional import to_tensor

from swinecat.models.conv_stem import LocalContrast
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


@pytest.mark.parametrize("gain", [(0.6, 0.6, 0.6), (1.2, 0.8, 1.5)])
def test_light_and_colour_hardly_change_what_the_stem_sees(gain):
    image = to_tensor(eye(0))[None]
    plain, changed = LocalContrast()(torch.cat([image, image * torch.tensor(gain).view(3, 1, 1)]))
    assert (plain - changed).norm() < 0.1 * plain.norm() and not plain[:, 0, 0].any()
