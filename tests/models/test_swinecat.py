import pytest
import timm
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import TINY

import swinecat
from swinecat.models.swinecat import ECA, SwinBlock
from swinecat.models.windows import lay_out

SWIN_T = "swin_tiny_patch4_window7_224"


@pytest.fixture(autouse=True)
def no_gradients():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


@pytest.mark.parametrize("name", ["swinecat", "swin"])
def test_pretrained_logits_are_timms(name):
    try:
        ours = swinecat.create_model(name, num_classes=1000, pretrained=True).eval()
    except swinecat.SwinecatError as error:
        pytest.skip(str(error))
    theirs = timm.create_model(f"{SWIN_T}.ms_in1k", pretrained=True).eval()
    images = torch.randn(2, 3, 224, 224)
    assert (ours(images) - theirs(images)).abs().max() < 1e-4


@pytest.mark.parametrize("size", [(224, 224), (224, 448)])
def test_any_weights_give_timms_logits(size):
    ours = swinecat.create_model("swin").eval()
    theirs = timm.create_model(SWIN_T, num_classes=9, img_size=size).eval()
    for name, weight in theirs.named_parameters():
        if "bias" in name:
            weight.normal_(std=0.5)
    ours.load_state_dict(theirs.state_dict())
    images = torch.randn(1, 3, *size)
    assert (ours(images) - theirs(images)).abs().max() < 1e-4


def dense_attention(block, x, height, width, window, shift):
    """Attention over the whole map, allowed only between tokens of one shifted window."""
    rows, columns = torch.arange(height * width) // width, torch.arange(height * width) % width
    together = torch.ones(len(rows), len(rows), dtype=torch.bool)
    for position, length in ((rows, height), (columns, width)):
        cell = (position - shift * (length > window)) // window
        together &= cell[:, None] == cell[None, :]
    down, across = (p[:, None] - p[None, :] + window - 1 for p in (rows, columns))
    bias = block.attn.relative_position_bias_table[(down * (2 * window - 1) + across) * together]
    bias = bias.permute(2, 0, 1).masked_fill(~together, -torch.inf)
    q, k, v = block.attn.qkv(block.norm1(x)).unflatten(2, (3, 2, -1)).permute(2, 0, 3, 1, 4)
    mixed = torch.nn.functional.scaled_dot_product_attention(q, k, v, bias)
    x = x + block.attn.proj(mixed.transpose(1, 2).flatten(2))
    return x + block.mlp(block.norm2(x))


@given(st.integers(1, 17), st.integers(1, 17), st.integers(2, 7), st.booleans())
def test_windows_of_any_map_match_dense_attention(height, width, window, shifted):
    block, shift = SwinBlock(8, 2, window), shifted * (window // 2)
    block.attn.relative_position_bias_table.normal_()
    x = torch.randn(2, height * width, 8)
    ours = block(x, lay_out(height, width, window, shift, x.device))
    torch.testing.assert_close(ours, dense_attention(block, x, height, width, window, shift))


@pytest.mark.parametrize("size", [(32, 32), (225, 199), (384, 384)])
def test_an_image_of_any_size_gets_the_same_answer_in_any_batch(size):
    model = swinecat.create_model(**TINY).eval()
    images = torch.randn(3, 3, *size)
    torch.testing.assert_close(model(images), torch.cat([model(image[None]) for image in images]))


@pytest.mark.parametrize(("width", "kernel"), [(96, 3), (192, 5), (384, 5), (768, 5)])
def test_eca_is_timms(width, kernel):
    ours, theirs = ECA(width), timm.layers.EcaModule(width)
    assert ours.conv.kernel_size == (kernel,)
    ours.load_state_dict(theirs.state_dict())
    x = torch.randn(2, 5, 6, width)
    torch.testing.assert_close(ours(x), theirs(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1))


def test_every_weight_learns_from_the_start_also_the_gates():
    model = timm.create_model("swinecat", num_classes=4, **TINY)
    with torch.enable_grad():
        model(torch.randn(2, 3, 64, 64))[:, 0].sum().backward()
    assert all(weight.grad.abs().max() > 0 for weight in model.parameters())
    assert sum(".eca." in name for name, _ in model.named_parameters()) == 2


def test_for_one_seed_the_ablations_two_models_start_alike():
    weights = {}
    for name in ("swinecat", "swin"):
        torch.manual_seed(1)
        weights[name] = swinecat.create_model(name, **TINY).state_dict()
    assert all(
        torch.equal(value, weights["swinecat"][key]) for key, value in weights["swin"].items()
    )
