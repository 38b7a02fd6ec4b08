"""The processes that torchrun started for one run, or this one alone."""

import atexit
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import torch
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from swinecat.common.errors import SwinecatError
from swinecat.common.progress import log

_PATIENCE = timedelta(days=7)  # the others wait while the leader exports, or fits a head


class Processes:
    """Every process reads the same files. Only the leader writes, or speaks."""

    def __init__(self) -> None:
        self.size = int(os.environ.get("WORLD_SIZE", 1))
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

    def together(self, module: nn.Module) -> nn.Module:
        """The module, with its gradients averaged over the processes."""
        if self.size == 1:
            return module
        if next(module.parameters()).is_cuda:  # PyTorch has it for no other device
            module = nn.SyncBatchNorm.convert_sync_batchnorm(module)
        return DistributedDataParallel(module)

    def add_up(self, tensor: Tensor) -> Tensor:
        if self.size > 1:
            distributed.all_reduce(tensor)
        return tensor

    def meet(self) -> None:
        """Wait for the others."""
        self.add_up(torch.zeros(1))

    @contextmanager
    def leader_first(self) -> Iterator[None]:
        """For work whose result the others can then take from the disk."""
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
