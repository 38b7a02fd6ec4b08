"""The paper's two hybrid baselines (section 4.2), built from timm's parts."""

import torch
from timm.layers import resample_abs_pos_embed
from torch import Tensor, nn

from swinecat.models.pretrained import timm_model


class Hybrid(nn.Module):
    """The head, and timm's methods for it, that both hybrids have."""

    def __init__(self, width: int, num_classes: int) -> None:
        super().__init__()
        self.num_features = self.head_hidden_size = width
        self.reset_classifier(num_classes)

    def get_classifier(self) -> nn.Module:
        return self.head

    def reset_classifier(self, num_classes: int) -> None:
        self.num_classes = num_classes
        self.head = nn.Linear(self.num_features, num_classes) if num_classes else nn.Identity()

    def forward_features(self, images: Tensor) -> Tensor:
        raise NotImplementedError

    def forward_head(self, features: Tensor, pre_logits: bool = False) -> Tensor:
        return features if pre_logits else self.head(features)

    def forward(self, images: Tensor) -> Tensor:
        return self.forward_head(self.forward_features(images))


class MaxViTResNet(Hybrid):
    """MaxViT-T and ResNet18 side by side, with their features joined."""

    def __init__(self, pretrained: bool, num_classes: int = 9, img_size: int = 224) -> None:
        super().__init__(512, num_classes)
        self.maxvit = timm_model("maxvit_tiny_tf_224", pretrained, num_classes=0, img_size=img_size)
        self.resnet = timm_model("resnet18", pretrained, num_classes=0)
        self.fusion = nn.Linear(self.maxvit.head_hidden_size + self.resnet.num_features, 512)
        self.pretrained_cfg = self.maxvit.pretrained_cfg

    def forward_features(self, images: Tensor) -> Tensor:
        return self.fusion(torch.cat([self.maxvit(images), self.resnet(images)], dim=1)).relu()


class CNNTransformer(Hybrid):
    """Inception-ResNet-v2, whose feature map is the tokens of a ViT-S."""

    def __init__(self, pretrained: bool, num_classes: int = 9, img_size: int = 224) -> None:
        super().__init__(384, num_classes)
        self.cnn = timm_model("inception_resnet_v2", pretrained, num_classes=0)
        self.vit = timm_model("vit_small_patch16_224", pretrained, num_classes=0)
        self.pretrained_cfg = self.cnn.pretrained_cfg
        with torch.no_grad():
            maps = self.cnn.eval().forward_features(torch.zeros(1, 3, img_size, img_size))
            positions = resample_abs_pos_embed(self.vit.pos_embed, list(maps.shape[2:]))
        self.cnn.train()
        self.vit.patch_embed = nn.Linear(self.cnn.num_features, self.num_features)
        self.vit.pos_embed = nn.Parameter(positions)

    def forward_features(self, images: Tensor) -> Tensor:
        return self.vit(self.cnn.forward_features(images).flatten(2).transpose(1, 2))
