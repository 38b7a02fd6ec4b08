"""AdamW with a recipe's rates and schedule. With no decay, it is Adam."""

import math
import re

import torch
from timm.optim import param_groups_weight_decay

from swinecat.models.classifier import Classifier
from swinecat.training.recipes import FineTuning
from swinecat.training.state.checkpoint import Tensors

_WARM_UP = 0.1
_NEW = re.compile(r"\.eca\.|^norm\.")  # besides the head


class Optimiser:
    def __init__(self, model: Classifier, plan: FineTuning) -> None:
        self._plan, self._weights = plan, dict(model.network.named_parameters())
        new = {
            *model.head.parameters(),
            *(w for name, w in self._weights.items() if _NEW.search(name)),
        }
        exempt: set[str] = getattr(model.network, "no_weight_decay", set)()
        groups = [
            group | {"params": own, "speed": plan.head_speed if fast else 1}
            for group in param_groups_weight_decay(
                model.network, plan.weight_decay, no_weight_decay_list=exempt
            )
            for fast in (False, True)
            if (own := [weight for weight in group["params"] if (weight in new) == fast])
        ]
        self.adam = torch.optim.AdamW(groups, plan.learning_rate, fused=True)

    def set_rate(self, done: float) -> None:
        """For the share of the run that is done."""
        share = min(done / _WARM_UP, (1 + math.cos(math.pi * done)) / 2)
        for group in self.adam.param_groups:
            full = self._plan.learning_rate * group["speed"]
            group["lr"] = full * share if self._plan.annealed else full

    def step(self) -> None:
        if self._plan.clipped:
            torch.nn.utils.clip_grad_norm_(self._weights.values(), 1)
        self.adam.step()

    def moments(self) -> Tensors:
        return {
            f"{name}.{kind}": value
            for name, weight in self._weights.items()
            for kind, value in self.adam.state.get(weight, {}).items()
        }

    def restore(self, moments: Tensors) -> None:
        for key, value in moments.items():
            name, _, kind = key.rpartition(".")
            weight = self._weights[name]
            # The fused step pairs elements by their place in memory.
            same = (
                torch.empty_like(weight).copy_(value) if kind != "step" else value.to(weight.device)
            )
            self.adam.state[weight][kind] = same
