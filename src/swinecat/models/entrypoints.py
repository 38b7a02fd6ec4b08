"""Makes `timm.create_model("swinecat")` work."""

from typing import Any

from timm.models import generate_default_cfgs, register_model
from torch import nn

from swinecat.models.conv_stem import ConvSwinECAT
from swinecat.models.hybrids import CNNTransformer, MaxViTResNet
from swinecat.models.pretrained import timm_model
from swinecat.models.swinecat import SwinECAT

_SWIN_T = "swin_tiny_patch4_window7_224"

_CONFIGURATIONS: dict[str, Any] = {
    f"{name}.{tag}": {
        "hf_hub_id": f"timm/{_SWIN_T}.{tag}",
        "first_conv": "patch_embed.proj",
        "classifier": "head.fc",
    }
    for name in ("swinecat", "swin")
    for tag in ("ms_in1k", "ms_in22k_ft_in1k")
} | {name: {"fixed_input_size": True} for name in ("maxvit_resnet18", "cnn_transformer")}
_CONFIGURATIONS["swinecat_conv"] = {"input_size": (3, 448, 448)}
default_cfgs = generate_default_cfgs(_CONFIGURATIONS)


def _own(options: dict[str, Any]) -> dict[str, Any]:
    """Without the options that timm passes to every model."""
    timms = ("pretrained_cfg", "pretrained_cfg_overlay", "cache_dir")
    return {name: value for name, value in options.items() if name not in timms}


def _create(name: str, pretrained: bool, options: dict[str, Any]) -> nn.Module:
    tag = options.pop("pretrained_cfg", None) or "ms_in1k"
    options = _own(options)
    options.pop("img_size", None)  # it takes any size
    model = SwinECAT(eca=name == "swinecat", **options)
    if pretrained:
        shape = {"num_classes": model.num_classes, "in_chans": options.get("in_chans", 3)}
        swin = timm_model(f"{_SWIN_T}.{tag}", pretrained=True, **shape)
        theirs = swin.state_dict()
        if model.num_features != swin.num_features:  # with fewer stages, the last norm is new
            theirs = {k: v for k, v in theirs.items() if not k.startswith(("norm.", "head."))}
        own = model.state_dict()
        fresh = [key for key in own if ".eca." in key or key.startswith(("norm.", "head."))]
        model.load_state_dict(
            {key: own[key] for key in fresh} | {k: theirs[k] for k in own.keys() & theirs}
        )
    model.pretrained_cfg = model.default_cfg = default_cfgs[name].cfgs[tag].to_dict()
    return model


@register_model
def swinecat(pretrained: bool = False, **options: Any) -> nn.Module:
    return _create("swinecat", pretrained, options)


@register_model
def swin(pretrained: bool = False, **options: Any) -> nn.Module:
    return _create("swin", pretrained, options)


@register_model
def swinecat_conv(pretrained: bool = False, **options: Any) -> nn.Module:
    model = ConvSwinECAT(pretrained, **_own(options))
    model.pretrained_cfg = model.default_cfg = default_cfgs["swinecat_conv"].default.to_dict()
    return model


@register_model
def maxvit_resnet18(pretrained: bool = False, **options: Any) -> nn.Module:
    return MaxViTResNet(pretrained, **_own(options))


@register_model
def cnn_transformer(pretrained: bool = False, **options: Any) -> nn.Module:
    return CNNTransformer(pretrained, **_own(options))
