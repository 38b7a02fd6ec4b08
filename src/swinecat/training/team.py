"""The processes that torchrun started for one run, or this one alone."""

import atexit
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import torch
from torch import Tensor, distributed

from swinecat.errors import SwinecatError
from swinecat.progress import log

# The others wait while the leader exports, or trains a model that can't be shared out.
_PATIENCE = timedelta(days=7)


class Team:
    """Every process reads the same files. Only the leader writes, or speaks."""

    def __init__(self, *, alone: bool = False) -> None:
        self.size = 1 if alone else int(os.environ.get("WORLD_SIZE", 1))
        self.rank = int(os.environ.get("RANK", 0)) if self.size > 1 else 0
        self.leads = self.rank == 0
        if self.size > 1 and not distributed.is_initialized():
            backend = "gloo"
            if torch.cuda.is_available():
                torch.cuda.set_device(int(os.environ["LOCAL_RANK"]))
                backend = "cpu:gloo,cuda:nccl"
            distributed.init_process_group(backend, timeout=_PATIENCE)
            atexit.register(distributed.destroy_process_group)
            if not self.leads:
                log.setLevel(logging.ERROR)

    def share(self, images: int) -> range:
        """This process's rows of a batch. Together, the shares hold each row once."""
        return range(images * self.rank // self.size, images * (self.rank + 1) // self.size)

    def add_up(self, tensor: Tensor) -> Tensor:
        if self.size > 1:
            distributed.all_reduce(tensor)
        return tensor

    def add_gradients(self, weights: list[torch.nn.Parameter]) -> None:
        if self.size > 1:
            # A process has none where its share of a small batch is empty.
            own = [torch.zeros_like(w) if w.grad is None else w.grad for w in weights]
            total = self.add_up(torch.cat([gradient.flatten() for gradient in own]))
            for weight, part in zip(
                weights, total.split([w.numel() for w in weights]), strict=True
            ):
                weight.grad = part.view_as(weight)

    def meet(self) -> None:
        """Wait for the others."""
        self.add_up(torch.zeros(1))

    @contextmanager
    def leader_first(self) -> Iterator[None]:
        """For work whose result the others can then take from a cache."""
        if not self.leads:
            self.meet()
        yield
        if self.leads:
            self.meet()

    def agree(self, fingerprint: str) -> None:
        """Stop unless every process has the same data."""
        own = torch.tensor([int(fingerprint[:12], 16)])
        if self.add_up(own.clone()) != own * self.size:
            raise SwinecatError(
                "The processes see different data. Give every machine the same files."
            )
