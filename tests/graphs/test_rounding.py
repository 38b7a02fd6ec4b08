import torch
from hypothesis import given
from hypothesis import strategies as st

from swinecat.graphs.rounding import round_weights


def layer(inputs, seed):
    random = torch.Generator().manual_seed(seed)
    x = torch.randn(400, 8, generator=random) @ torch.randn(8, inputs, generator=random)
    return x, torch.randn(inputs, 20, generator=random) ** 3


@given(st.integers(1, 150), st.integers(0, 99))
def test_no_pair_of_weights_can_overflow_16_bits(inputs, seed):
    x, weight = layer(inputs, seed)
    codes, _ = round_weights(weight, x.T @ x)
    for pair in codes.int().split(2):
        for signed in (pair, -pair):
            assert (255 * signed.clamp(min=0).sum(dim=0)).max() < 2**15


def test_outputs_change_far_less_than_with_plain_rounding():
    x, weight = layer(150, 0)
    codes, steps = round_weights(weight, x.T @ x)
    ours, plain = (x @ (c * steps - weight) for c in (codes, (weight / steps).round()))
    assert ours.norm() < plain.norm() / 2
