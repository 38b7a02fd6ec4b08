import pytest
import torch

import swinecat
from swinecat.architectures import ARCHITECTURES
from swinecat.models import pretrained
from swinecat.report.table3 import PAPER


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_each_architecture_has_its_listed_size_and_timms_methods(name):
    model = swinecat.create_model(name).eval()
    assert sum(weight.numel() for weight in model.parameters()) == ARCHITECTURES[name].parameters
    images = torch.randn(1, 3, 224, 224)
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


@pytest.mark.parametrize("name", ARCHITECTURES)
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
