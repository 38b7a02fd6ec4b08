import pytest
import timm
import torch
from safetensors.torch import save_file

import swinecat
from swinecat.folder.architectures import ARCHITECTURES, PAPERS
from swinecat.models import pretrained
from swinecat.report.table3 import PAPER


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_each_architecture_has_its_listed_size_and_timms_methods(name):
    model = swinecat.create_model(name).eval()
    assert sum(weight.numel() for weight in model.parameters()) == ARCHITECTURES[name].parameters
    images = torch.rand(1, 3, 224, 224)
    with torch.no_grad():
        features = model.forward_head(model.forward_features(images), pre_logits=True)
        torch.testing.assert_close(model.get_classifier()(features), model(images))
        model.reset_classifier(3)
        assert model(images).shape == (1, 3)


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_weights_that_cannot_be_had_are_an_error_and_not_a_random_start(name, monkeypatch):
    def offline(*_):
        raise ConnectionError

    monkeypatch.setattr(pretrained, "hf_hub_download", offline)
    with pytest.raises(swinecat.SwinecatError, match="--no-pretrained"):
        swinecat.create_model(name, pretrained=True)


@pytest.mark.parametrize("name", PAPERS)
def test_sizes_are_within_half_a_percent_of_table_3(name):
    millions = PAPER["swin" if name == "swinecat" else name][-1]  # ECA adds only 18 weights
    assert ARCHITECTURES[name].parameters / 1e6 == pytest.approx(millions, rel=0.005)


def test_any_timm_model_by_name_but_no_file_or_repository():
    assert swinecat.create_model("timm/test_vit", 4).get_classifier().out_features == 4
    with pytest.raises(swinecat.SwinecatError, match=r"Did you mean timm/resnet18\?"):
        swinecat.create_model("timm/resnt18")
    with pytest.raises(swinecat.SwinecatError, match="No architecture"):
        swinecat.create_model("timm/hf-hub:someone/model")


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(swinecat.SwinecatError, match="swinecat, swin"):
        swinecat.create_model("swim")


def test_a_file_of_weights_loads_whole_or_not_at_all(tmp_path):
    theirs, file = timm.create_model("test_vit", num_classes=0), tmp_path / "w.safetensors"
    weights = {f"module.{key}": value for key, value in theirs.state_dict().items()}
    save_file(weights | {"module.decoder_pred.bias": torch.ones(1)}, file)
    ours = swinecat.create_model("timm/test_vit", 3, weights=file, img_size=64)
    assert torch.equal(ours.blocks[1].mlp.fc1.weight, theirs.blocks[1].mlp.fc1.weight)
    for change, message in [
        (weights | {"module.extra.weight": torch.ones(1)}, "unknown keys, such as extra.weight"),
        (weights | {"module.norm.bias": torch.ones(1)}, "another shape for norm.bias"),
        (dict(list(weights.items())[:-1]), "lacks norm.bias"),
    ]:
        save_file(change, file)
        with pytest.raises(swinecat.SwinecatError, match=message):
            swinecat.create_model("timm/test_vit", 3, weights=file)
    torch.save(weights, file)
    with pytest.raises(swinecat.SwinecatError, match="Pickles are never loaded"):
        swinecat.create_model("timm/test_vit", 3, weights=file)


def test_dinov2_from_the_hub_has_timms_features():
    try:
        ours = swinecat.create_model("hf-hub:facebook/dinov2-small", 0, True, img_size=112).eval()
    except swinecat.SwinecatError as error:
        pytest.skip(str(error))
    theirs = pretrained.timm_model(
        "vit_small_patch14_dinov2", True, num_classes=0, img_size=112
    ).eval()
    images = torch.randn(1, 3, 112, 112)
    torch.testing.assert_close(ours(images), theirs(images))
