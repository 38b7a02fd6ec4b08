"""The usual way to classify a folder with timm: full decode, eager model, batches of 16."""

import sys
from pathlib import Path

import timm
import torch
from PIL import Image

model = timm.create_model("swin_tiny_patch4_window7_224", num_classes=9).eval()
transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
paths = sorted(p for p in Path(sys.argv[1]).rglob("*") if p.suffix.lower() in (".jpg", ".png"))
with torch.inference_mode():
    for start in range(0, len(paths), 16):
        batch = paths[start : start + 16]
        images = torch.stack([transform(Image.open(path).convert("RGB")) for path in batch])
        for path, scores in zip(batch, model(images).softmax(dim=1), strict=True):
            print(path, scores.argmax().item(), scores.max().item())
