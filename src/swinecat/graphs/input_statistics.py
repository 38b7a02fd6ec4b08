"""Watching what reaches each linear layer while real photographs go through a model."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from swinecat.models.classifier import Classifier

_IMAGES_WITH_GRADIENTS = 24
_ROWS = 1024  # of each batch, for the covariance


class InputStatistics:
    """What is known of one layer's input vectors. It is that layer's forward pre-hook.

    Attributes:
        count: The vectors seen.
        sensitivity: For each channel, how much noise in it moves the logits, squared.
    """

    def __init__(self, layer: nn.Linear) -> None:
        self.count = 0
        width = layer.in_features
        self.low, self.high, self.sensitivity = torch.zeros(3, width).unbind()
        self._products = layer.weight.new_zeros(width, width)
        self._total = torch.zeros(width)
        self._batches = 0

    def __call__(self, _layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        if inputs[0].requires_grad:
            inputs[0].register_hook(self._add_gradient)
        x = inputs[0].detach().flatten(0, -2)
        self.count += len(x)
        self.low = torch.minimum(self.low, x.amin(0).cpu())
        self.high = torch.maximum(self.high, x.amax(0).cpu())
        self._total += x.sum(0).cpu()
        rows = x[torch.randperm(len(x), generator=torch.Generator().manual_seed(0))[:_ROWS]]
        rows = rows - x.mean(0)
        self._products.addmm_(rows.T, rows, alpha=1 / len(rows))
        self._batches += 1

    def _add_gradient(self, gradient: Tensor) -> None:
        self.sensitivity = self.sensitivity + gradient.flatten(0, -2).square().sum(0).cpu()

    @property
    def mean(self) -> Tensor:
        return self._total / self.count

    @property
    def covariance(self) -> Tensor:
        return self._products.cpu() / self._batches


def watch_inputs(model: Classifier, batches: Iterable[Tensor]) -> dict[str, InputStatistics]:
    """The statistics of each linear layer but the last, by name."""
    layers = {
        name: module
        for name, module in model.named_modules()
        if type(module) is nn.Linear and module is not model.head
    }
    seen = {name: InputStatistics(layer) for name, layer in layers.items()}
    hooks = [layer.register_forward_pre_hook(seen[name]) for name, layer in layers.items()]
    random, done = torch.Generator().manual_seed(0), 0
    model.eval()
    for pixels in batches if layers else ():
        with torch.set_grad_enabled(done < _IMAGES_WITH_GRADIENTS):
            images = pixels.float().requires_grad_()
            logits = model(images)
        if logits.requires_grad:
            direction = torch.randn(logits.shape, generator=random).to(logits.device)
            torch.autograd.grad(logits, images, direction)
        done += len(pixels)
    for hook in hooks:
        hook.remove()
    # Some models use a layer's weight without calling the layer.
    return {name: statistics for name, statistics in seen.items() if statistics.count}
