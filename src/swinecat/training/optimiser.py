"""AdamW with a recipe's rates and schedule. With no decay, it is Adam."""

import math
import re

import torch

from swinecat.training.checkpoint import Tensors
from swinecat.training.objective import Objective

_WARM_UP = 0.1
_NEW = re.compile(r"^finder\.|\.eca\.|^model\.network\.norm\.")  # besides the head


class Optimiser:
    def __init__(self, objective: Objective) -> None:
        self._plan = plan = objective.plan
        # A checkpoint knows a weight by its place in this list.
        self.weights = sorted(objective.parameters(), key=lambda weight: weight.ndim <= 1)
        new = {*objective.model.head.parameters()}
        new |= {weight for name, weight in objective.named_parameters() if _NEW.search(name)}
        groups = [
            {
                "params": [w for w in self.weights if (w.ndim > 1, w in new) == (decayed, fast)],
                "weight_decay": plan.weight_decay * decayed,
                "speed": plan.head_speed if fast else 1,
            }
            for fast in (False, True)
            for decayed in (True, False)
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
            torch.nn.utils.clip_grad_norm_(self.weights, 1)
        self.adam.step()

    def moments(self) -> Tensors:
        return {
            f"{index}.{name}": value
            for index, weight in enumerate(self.weights)
            for name, value in self.adam.state.get(weight, {}).items()
        }

    def restore(self, moments: Tensors) -> None:
        for key, value in moments.items():
            index, name = key.split(".")
            weight = self.weights[int(index)]
            self.adam.state[weight][name] = value.to(weight.device)
