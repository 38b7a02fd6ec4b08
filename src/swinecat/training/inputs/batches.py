"""The images of each step, as the network meets them. They depend only on the seed and the step."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from swinecat.common.parallel import ordered_map
from swinecat.common.progress import track
from swinecat.images.quality import GATE
from swinecat.labels.names import match
from swinecat.training.device import Device, batches
from swinecat.training.inputs import cameras, faults
from swinecat.training.inputs.specks import add_specks
from swinecat.training.inputs.training_set import TrainingSet
from swinecat.training.recipes import FineTuning

GRADABLE, ANY_FAULT, UNKNOWN = 0, -1, -2  # besides the index in GATE of a fault

_MILD_SHARE = 0.12  # of images, which get a fault too slight to matter
_REAL_SHARE = 0.25  # of the ungradable pictures, where real ones are given
_TYPICAL_IMAGES = 512
_OFTEN = {"blur": 3, "shadow": 2, "clutter": 2}


class Batch(NamedTuple):
    """Each tensor has a row for each image."""

    pixels: Tensor
    targets: Tensor
    weights: Tensor
    offsets: Tensor
    states: Tensor  # what the gate should say

    def rows(self, chosen: slice) -> "Batch":
        return Batch(*(tensor[chosen] for tensor in self))


class Batches:
    def __init__(self, data: TrainingSet, plan: FineTuning, device: Device) -> None:
        self._data, self._plan, self._device = data, plan, device
        # A dense cataract hides the retina as blur does, so it teaches the gate neither way.
        hazy = [*match(["Cataract"], data.task.classes).values()]
        self._states = np.where((data.labels.present[:, hazy] == 1).any(axis=1), UNKNOWN, GRADABLE)
        self._faults = [name for name in faults.FAULTS for _ in range(_OFTEN.get(name, 1))]

    def order(self, random: np.random.Generator) -> np.ndarray:
        """An epoch's images. Where sources are balanced, each comes as often as its weight says."""
        order = random.permutation(self._data.indices("train"))
        weights = self._data.source_weights[order]
        if not self._plan.balanced or np.allclose(weights, 1):
            return order
        picks = np.searchsorted(weights.cumsum(), np.arange(len(order)) + random.random())
        return random.permutation(order[picks.clip(max=len(order) - 1)])

    def plain(self, indices: np.ndarray) -> Batch:
        return self._batch(
            self._device.pixels(self._data.store, indices), indices, self._states[indices]
        )

    def varied(self, indices: np.ndarray, seeds: np.ndarray) -> Batch:
        """With a seed for each image."""
        if not self._plan.augmented:
            return self.plain(indices)
        pictures, states = zip(
            *ordered_map(self._vary, zip(indices, seeds, strict=True)), strict=True
        )
        pixels = torch.from_numpy(np.stack(pictures)).to(self._device.name)
        return self._batch(pixels, indices, np.array(states))

    def typical(self) -> Iterator[Tensor]:
        """The pixels of a fixed sample of what an epoch shows, in pieces that fit a gradient."""
        pieces = batches(self.order(np.random.default_rng(0))[:_TYPICAL_IMAGES], 4)
        for number, piece in enumerate(track(pieces, "Weighing the channels", len(pieces))):
            yield self.varied(piece, 4 * number + np.arange(len(piece))).pixels

    def _vary(self, job: tuple[int, int]) -> tuple[np.ndarray, int]:
        (index, seed), real = job, self._data.ungradable
        random, state = np.random.default_rng(seed), self._states[index]
        lot = random.random()
        if real and lot < self._plan.spoiled * _REAL_SHARE:
            pixels, state = real.batch(random.integers(len(real.kept), size=1))[0], ANY_FAULT
        else:
            pixels = self._data.store.batch([index])[0]
        pixels = cameras.reframe(pixels, random)
        if lot < self._plan.spoiled and state != ANY_FAULT:
            fault = self._faults[random.integers(len(self._faults))]
            severity = random.triangular(faults.UNGRADABLE, faults.UNGRADABLE, 1)
            pixels, state = faults.spoil(pixels, fault, severity, random), GATE.index(fault)
        elif lot > 1 - _MILD_SHARE:
            fault = faults.WITH_MILD_FORMS[random.integers(len(faults.WITH_MILD_FORMS))]
            pixels = faults.spoil(pixels, fault, random.uniform(0.05, faults.HARMLESS), random)
        if self._plan.specked and random.random() < self._plan.specked:
            pixels = add_specks(pixels, random)
        return cameras.develop(pixels, random), state

    def _batch(self, pixels: Tensor, indices: np.ndarray, states: np.ndarray) -> Batch:
        data, balanced = self._data, self._plan.balanced
        readable = np.isin(states, (GRADABLE, UNKNOWN))[:, None]
        arrays = (
            np.where(readable, data.targets[indices], np.nan),
            data.class_weights[indices] ** balanced,
            data.source_offsets[indices] * balanced,
            states,
        )
        return Batch(pixels, *(torch.from_numpy(array).to(self._device.name) for array in arrays))
