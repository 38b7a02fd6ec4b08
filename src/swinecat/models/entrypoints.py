"""Makes `timm.create_model("swinecat")` work."""

from typing import Any

from timm.models import generate_default_cfgs, register_model
from torch import nn

from swinecat.models.pretrained import timm_model
from swinecat.models.swinecat import SwinECAT

_SWIN_T = "swin_tiny_patch4_window7_224"

default_cfgs = generate_default_cfgs(
    {
        f"{name}.{tag}": {
            "hf_hub_id": f"timm/{_SWIN_T}.{tag}",
            "first_conv": "patch_embed.proj",
            "classifier": "head.fc",
        }
        for name in ("swinecat", "swin")
        for tag in ("ms_in1k", "ms_in22k_ft_in1k")
    }
)


def _create(name: str, pretrained: bool, options: dict[str, Any]) -> nn.Module:
    tag = options.pop("pretrained_cfg", None) or "ms_in1k"
    for unused in ("pretrained_cfg_overlay", "cache_dir", "img_size"):  # it takes any image size
        options.pop(unused, None)
    model = SwinECAT(eca=name == "swinecat", **options)
    if pretrained:
        shape = {"num_classes": model.num_classes, "in_chans": options.get("in_chans", 3)}
        swin = timm_model(f"{_SWIN_T}.{tag}", pretrained=True, **shape)
        gates = {key: value for key, value in model.state_dict().items() if ".eca." in key}
        model.load_state_dict(swin.state_dict() | gates)
    model.pretrained_cfg = model.default_cfg = default_cfgs[name].cfgs[tag].to_dict()
    return model


@register_model
def swinecat(pretrained: bool = False, **options: Any) -> nn.Module:
    return _create("swinecat", pretrained, options)


@register_model
def swin(pretrained: bool = False, **options: Any) -> nn.Module:
    return _create("swin", pretrained, options)
