"""Dealing images into training, validation and test parts."""

import hashlib
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path

import numpy as np

from swinecat.data.classes import spelling
from swinecat.data.groups import members
from swinecat.data.samples import PARTS, Sample
from swinecat.text import write_csv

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
    shuffled = _shuffle(labels, groups, checksums, seed)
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
    loose = {index for group in free for index in group}
    fixed = [-1 if i in loose else PARTS.index(part or "") for i, part in enumerate(parts)]
    return [PARTS[pile] for pile in _deal(labels, fixed, free, shares, first_needs_all=True)]


def folds(
    labels: Sequence[str], groups: Sequence[Hashable], checksums: Sequence[str], seed: int, k: int
) -> list[list[str]]:
    """`k` splits, in whose test parts each image stands exactly once."""
    shuffled = _shuffle(labels, groups, checksums, seed)
    piles = _deal(labels, [-1] * len(labels), shuffled, (1,) * k, first_needs_all=False)
    return [
        split(labels, groups, checksums, seed, ["test" if p == fold else "train" for p in piles])
        for fold in range(k)
    ]


def write_split(samples: Sequence[Sample], parts: Iterable[str], target: Path) -> None:
    """Write a split as a table that can be given back as DATA, from any folder."""
    roles = ["image", "label", "patient", "split"]
    others = [name for name in samples[0].columns if spelling(name) not in roles]
    rows = [
        [
            str(Path(s.path).absolute()),
            "|".join(s.labels),
            s.patient,
            str(part),
            *map(s.columns.get, others),
        ]
        for s, part in zip(samples, parts, strict=True)
    ]
    write_csv(target, [roles + others, *rows])


def _shuffle(
    labels: Sequence[str], groups: Sequence[Hashable], checksums: Sequence[str], seed: int
) -> list[list[int]]:
    def lot(group: list[int]) -> bytes:
        first = min((checksums[index], labels[index]) for index in group)
        return hashlib.sha256(f"{seed} {first}".encode()).digest()

    return sorted(members(groups), key=lot)


def _deal(
    labels: Sequence[str],
    fixed: list[int],
    free: list[list[int]],
    shares: tuple[float, ...],
    *,
    first_needs_all: bool,
) -> list[int]:
    """Put each free group on the pile that most lacks its classes. The rest keep `fixed`."""
    _, classes = np.unique(labels, return_inverse=True)
    totals, piles = np.bincount(classes), np.array(fixed)
    held = np.array(
        [np.bincount(classes[piles == p], None, len(totals)) for p in range(len(shares))]
    )
    wanted = np.outer(np.divide(shares, sum(shares)), totals)

    def small(images: int, of: int) -> bool:
        return images <= max(2, SHARES[-1] * of)

    # Rare classes choose first, while they still can. Big groups come next, so that they don't
    # upset a finished balance. The rest stay in random order.
    def turn(group: list[int]) -> tuple[int, bool]:
        rarest = totals[classes[group]].min()
        return rarest, small(len(group), rarest / 2)

    for group in sorted(free, key=turn):
        counts = np.bincount(classes[group], minlength=len(totals))
        rarest = min(np.flatnonzero(counts), key=lambda c: totals[c])
        # The rise in squared distance from the wanted counts, relative to each.
        cost = (counts * (2 * held + counts) / wanted).sum(axis=1)
        if small(counts[rarest], totals[rarest]):
            cost[held[:, rarest] == 0] = -np.inf  # a class can't be scored unless it is held out
        # Between equals, the emptiest pile, and then the last: test comes before validation.
        ties = () if first_needs_all else (held.sum(axis=1),)
        choice = np.lexsort((-np.arange(len(cost)), *ties, cost))[0]
        if first_needs_all and not held[0, counts > 0].all():
            choice = 0  # nor learned unless it is trained on
        held[choice] += counts
        piles[group] = choice
    return piles.tolist()
