"""Dropping the hidden channels that a trained network can best do without.

What a dropped channel gave is rebuilt from those that stay, by least squares (Optimal Brain
Surgeon, Hassibi and Stork 1993, a channel at a time). So the network answers much as it did, even
before it is trained again.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

import torch
from torch import Tensor

from swinecat.models.classifier import Classifier
from swinecat.models.hidden import Hidden, hidden_layers

_STEP = 16  # channels, which fill the widest vector registers
_PLACES = 256  # of each image, for the moments
_DAMPING = 1e-4
_DEPTHWISE_COST = 4  # such a multiplication takes this many times as long as a dense one


class _Moments:
    """Of the vectors that it is given, each with a 1 appended, which stands for a bias."""

    def __init__(self) -> None:
        self.products: Any = 0

    def add(self, rows: Tensor) -> None:
        rows = torch.nn.functional.pad(rows.detach().float(), (0, 1), value=1)
        self.products += (rows.T @ rows).cpu().double()

    def damped(self) -> Tensor:
        own = self.products.diagonal()
        return self.products + torch.diag(_DAMPING * (own + 0.01 * own.mean()))


class _Watch:
    """What passes through one block: its channels, their worth to the answer, and their cost."""

    def __init__(self, hidden: Hidden) -> None:
        self.inputs = {reader: _Moments() for reader in hidden.readers}
        self.gradients, self.hidden = _Moments(), hidden
        self._work: dict[Any, float] = {}
        self._random = torch.Generator().manual_seed(0)
        layers = [layer for layer in (*hidden.makers, *hidden.readers) if layer.weight.ndim > 1]
        self.hooks = [layer.register_forward_hook(self._see) for layer in layers]

    @property
    def cost(self) -> float:
        """The work of one channel."""
        return sum(self._work.values()) / self.hidden.width

    def _see(self, layer: Any, inputs: tuple[Tensor, ...], output: Tensor) -> None:
        slow = _DEPTHWISE_COST if getattr(layer, "groups", 1) > 1 else 1
        self._work[layer] = slow * output[0].numel() * layer.weight[0].numel()
        if layer in self.inputs:
            rows = self._rows(inputs[0])
            chosen = torch.randperm(len(rows), generator=self._random)[: _PLACES * len(output)]
            self.inputs[layer].add(rows[chosen.to(rows.device)])
        if layer is self.hidden.projection:
            output.register_hook(lambda gradient: self.gradients.add(self._rows(gradient)))

    def _rows(self, x: Tensor) -> Tensor:
        return (x.movedim(1, -1) if self.hidden.norm else x).flatten(0, -2)


class _Ranking(NamedTuple):
    order: Tensor  # the channels, the first to drop first
    harms: Tensor  # what dropping each one then adds to the squared change in the answers


def narrow(model: Classifier, batches: Iterable[Tensor], share: float) -> None:
    """Save `share` of the hidden channels' work. `batches` hold the pixels of typical images."""
    watches = [_Watch(hidden) for hidden in hidden_layers(model.network)]
    random = torch.Generator().manual_seed(0)
    model.eval()
    for pixels in batches:
        logits, features = model.outputs(images := pixels.float().requires_grad_())[:2]
        # The features count as much as the logits, since `calibrate` and `quick` build on them.
        answers = torch.cat(
            [x / (x.detach().std() * x.shape[1] ** 0.5) for x in (logits, features)], 1
        )
        torch.autograd.grad(
            answers, images, torch.randn(answers.shape, generator=random).to(answers)
        )
    for hook in (hook for watch in watches for hook in watch.hooks):
        hook.remove()
    rankings = [_rank(watch) for watch in watches]
    for watch, ranking, width in zip(
        watches, rankings, _widths(watches, rankings, share), strict=True
    ):
        _keep(watch, ranking.order[-width:].sort().values)


@torch.no_grad()
def _rank(watch: _Watch) -> _Ranking:
    projection, width = watch.hidden.projection, watch.hidden.width
    moments = watch.inputs[projection].damped()
    inverse = torch.linalg.inv(moments / moments[-1, -1])[:-1, :-1]
    worth, directions = torch.linalg.eigh(watch.gradients.products[:-1, :-1])
    whole = projection.weight.flatten(1).cpu().double()
    weight = (directions * worth.clamp(min=0).sqrt()).T @ whole
    order, harms = torch.zeros(width, dtype=torch.long), torch.zeros(width)
    for step in range(width):
        harm = weight.square().sum(dim=0) / inverse.diagonal()
        harm[order[:step]] = torch.inf
        harms[step], order[step] = harm.min(dim=0)
        column = inverse[order[step]].clone()
        weight.addr_(weight[:, order[step]].clone(), -column / column[order[step]])
        inverse.addr_(column, -column / column[order[step]])
    return _Ranking(order, harms)


def _widths(watches: list[_Watch], rankings: list[_Ranking], share: float) -> list[int]:
    """Again and again, make the cut that does the least harm for the work that it saves."""
    widths = [watch.hidden.width for watch in watches]

    def next_width(block: int) -> int:
        return (widths[block] - 1) // _STEP * _STEP

    def price(block: int) -> float:
        harms = rankings[block].harms[-widths[block] : -next_width(block)]
        return float(harms.mean()) / watches[block].cost

    wanted = share * sum(watch.cost * watch.hidden.width for watch in watches)
    while wanted > 0 and (wide := [n for n, width in enumerate(widths) if width > _STEP]):
        block = min(wide, key=price)
        wanted -= watches[block].cost * (widths[block] - next_width(block))
        widths[block] = next_width(block)
    return widths


@torch.no_grad()
def _keep(watch: _Watch, channels: Tensor) -> None:
    hidden, kept = watch.hidden, torch.cat([channels, torch.tensor([-1])])
    wholes = [reader.weight.flatten(1) for reader in hidden.readers]
    hidden.keep(channels)
    for reader, whole in zip(hidden.readers, wholes, strict=True):
        moments = watch.inputs[reader].damped()[kept]
        rebuilt = whole @ torch.linalg.solve(moments[:, kept], moments[:, :-1]).T.to(whole)
        reader.weight.copy_(rebuilt[:, :-1].view_as(reader.weight))
        if reader.bias is None:
            hidden.norm.running_mean -= rebuilt[:, -1]
        else:
            reader.bias += rebuilt[:, -1]
