"""Putting whole groups of images on piles, so that each pile has its share of every stratum."""

import hashlib
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from swinecat.common.groups import members

SHARES = (0.8, 0.1, 0.1)


@dataclass(frozen=True)
class Deck:
    """What is dealt, with an entry for each image. The result does not depend on their order.

    Attributes:
        strata: The kinds that each image counts towards, the rarest first.
        groups: Images with equal ones stay together.
    """

    strata: Sequence[Sequence[str]]
    groups: Sequence[Hashable]
    checksums: Sequence[str]
    seed: int

    @cached_property
    def shuffled(self) -> list[list[int]]:
        def lot(group: list[int]) -> bytes:
            first = min((self.checksums[index], self.strata[index][0]) for index in group)
            return hashlib.sha256(f"{self.seed} {first}".encode()).digest()

        return sorted(members(self.groups), key=lot)

    @cached_property
    def _codes(self) -> list[list[int]]:
        names = sorted({name for own in self.strata for name in own})
        code_of = {name: code for code, name in enumerate(names)}
        return [[code_of[name] for name in own] for own in self.strata]

    def deal(
        self, allowed: np.ndarray, shares: Sequence[float], *, first_needs_all: bool
    ) -> np.ndarray:
        """Each image's pile. A group goes on the pile, of those allowed, that most lacks it.

        Args:
            allowed: images x piles. An image that is allowed one pile is on it from the start.
        """
        totals = np.bincount(np.concatenate(self._codes))
        piles = np.where(allowed.sum(axis=1) == 1, allowed.argmax(axis=1), -1)

        def counted(images: Sequence[int]) -> np.ndarray:
            codes = np.array([code for index in images for code in self._codes[index]], int)
            return np.bincount(codes, minlength=len(totals))

        def small(images: int, of: float) -> bool:
            return images <= max(2, SHARES[-1] * of)

        # Rare strata choose first, while they still can. Big groups come next, so that they don't
        # upset a finished balance. The rest stay in random order.
        def turn(group: list[int]) -> tuple[int, bool]:
            rarest = totals[counted(group) > 0].min()
            return rarest, small(len(group), rarest / 2)

        held = np.array([counted(np.flatnonzero(piles == p).tolist()) for p in range(len(shares))])
        wanted = np.outer(np.divide(shares, sum(shares)), totals)
        for group in sorted((g for g in self.shuffled if piles[g[0]] < 0), key=turn):
            counts = counted(group)
            rarest = min(np.flatnonzero(counts), key=lambda c: totals[c])
            # The rise in squared distance from the wanted counts, relative to each.
            cost = (counts * (2 * held + counts) / wanted).sum(axis=1)
            if small(counts[rarest], totals[rarest]):
                cost[held[:, rarest] == 0] = -np.inf  # a class can't be scored unless held out
            cost[~allowed[group[0]]] = np.inf
            # Between equals, the emptiest pile, and then the last: test comes before validation.
            ties = () if first_needs_all else (held.sum(axis=1),)
            choice = np.lexsort((-np.arange(len(cost)), *ties, cost))[0]
            if first_needs_all and not held[0, counts > 0].all():
                choice = 0  # nor learned unless it is trained on
            held[choice] += counts
            piles[group] = choice
        return piles
