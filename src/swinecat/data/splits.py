"""Dealing images into training, validation and test parts."""

import hashlib
from collections.abc import Hashable, Sequence

import numpy as np

from swinecat.data.groups import members
from swinecat.data.samples import PARTS

SHARES = (0.8, 0.1, 0.1)


def split(
    labels: Sequence[str],
    groups: Sequence[Hashable],
    checksums: Sequence[str],
    seed: int,
    given: Sequence[str | None] | None = None,
) -> list[str]:
    """Each image's part: 80/10/10 within each class, as nearly as whole groups allow.

    The result depends on the images' contents and the seed, not on their names or order. Parts in
    `given` are kept, and the rest of their group follows them. If `given` has no validation part,
    a ninth of its training part becomes one.
    """
    given = given or [None] * len(labels)
    shuffled = sorted(
        members(groups),
        key=lambda group: hashlib.sha256(
            f"{seed} {min((checksums[i], labels[i]) for i in group)}".encode()
        ).digest(),
    )
    parts = list(given)
    for group in shuffled:
        side = next((part for part in PARTS if any(given[i] == part for i in group)), None)
        for index in group:
            parts[index] = parts[index] or side

    shares: tuple[float, ...] = SHARES
    free = [group for group in shuffled if parts[group[0]] is None]
    if "test" in parts:  # the user's test set takes no one else
        shares = SHARES[:2]
    if not free and "val" not in parts:
        free = [group for group in shuffled if all(parts[i] == "train" for i in group)]
    return _deal(labels, parts, free, shares)


def _deal(
    labels: Sequence[str],
    parts: list[str | None],
    free: list[list[int]],
    shares: tuple[float, ...],
) -> list[str]:
    _, classes = np.unique(labels, return_inverse=True)
    totals = np.bincount(classes)
    dealt = [part or "" for part in parts]
    held = np.zeros((len(PARTS), len(totals)))
    for index in set(range(len(labels))) - {index for group in free for index in group}:
        held[PARTS.index(dealt[index]), classes[index]] += 1
    held = held[: len(shares)]
    wanted = np.outer(np.divide(shares, sum(shares)), totals)

    # Rare classes choose first, while they still can. Groups too big for a small part come next,
    # so that they don't upset a finished balance. The rest stay in random order.
    def turn(group: list[int]) -> tuple[int, bool]:
        rarest = totals[classes[group]].min()
        return rarest, len(group) <= max(2, SHARES[-1] * rarest / 2)

    for group in sorted(free, key=turn):
        counts = np.bincount(classes[group], minlength=len(totals))
        rarest = min(np.flatnonzero(counts), key=lambda c: totals[c])
        # The rise in squared distance from the wanted counts, relative to each.
        cost = (counts * (2 * held + counts) / wanted).sum(axis=1)
        if not held[0, counts > 0].all():
            cost[0] = -np.inf  # no class can be learned unless it is trained on
        elif counts[rarest] <= max(2, SHARES[-1] * totals[rarest]):
            cost[held[:, rarest] == 0] = -np.inf  # nor scored unless it is held out
        choice = len(cost) - 1 - int(cost[::-1].argmin()) if cost[0] > -np.inf else 0
        held[choice] += counts
        for index in group:
            dealt[index] = PARTS[choice]
    return dealt
