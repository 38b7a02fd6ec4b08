"""Splits and folds: 80/10/10 within each class of each source, as nearly as whole groups allow."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from swinecat.common.groups import members
from swinecat.data.samples import PARTS, Sample
from swinecat.data.splits.dealing import SHARES, Deck

Given = Sequence[str | None]

_TRAIN, _VAL, _TEST = range(3)


def strata_of(samples: Sequence[Sample]) -> list[list[str]]:
    """Each image's classes and grades, within its source if there are several; the rarest first."""
    several = len({sample.source for sample in samples}) > 1
    strata = [
        [f"{sample.source}\n{name}" if several else name for name in sample.summary or [""]]
        for sample in samples
    ]
    sizes = Counter(name for own in strata for name in own)
    return [sorted(own, key=lambda name: (sizes[name], name)) for own in strata]


def split(
    deck: Deck,
    given: Given | None = None,
    sources: Sequence[Hashable] | None = None,
    trained: np.ndarray | None = None,
) -> list[str]:
    """Each image's part.

    Parts in `given` are kept, and the rest of their group follows them. If it has no validation
    part, a ninth of its training part becomes one. A source's images with no part fill its test
    part only if it has none, and they are enough for one.

    Args:
        trained: Which images a model has already learned from. They are not dealt out of training.
    """
    parts = follow_groups(deck, given)
    allowed = np.array([[part in (name, None) for name in PARTS] for part in parts])
    free, lacks_val = np.array([part is None for part in parts]), "val" not in parts
    for rows in members(sources or [None] * len(parts)):
        if any(parts[i] == "test" for i in rows) or free[rows].mean() < SHARES[_TEST]:
            allowed[rows, _TEST] &= ~free[rows]
    for group in deck.shuffled:
        if lacks_val and all(parts[index] == "train" for index in group):
            allowed[group, _VAL] = True
        if allowed[group].sum(axis=1).max() > 1:
            allowed[group] = allowed[group].all(axis=0)
            allowed[group, _VAL:] &= trained is None or not trained[group].any()
    piles = deck.deal(allowed, SHARES, first_needs_all=True)
    for pile in (_VAL, _TEST):
        _fill_if_empty(deck, piles, allowed, pile)
    return [PARTS[pile] for pile in piles]


def folds(deck: Deck, k: int, trained: np.ndarray | None = None) -> list[list[str]]:
    """`k` splits, in whose test parts each image stands exactly once."""
    given = fold_parts(deck, k)
    return [split(deck, own, None, trained) for own in given]


def fold_parts(deck: Deck, k: int) -> list[list[str]]:
    piles = deck.deal(np.ones((len(deck.groups), k), bool), (1,) * k, first_needs_all=False)
    return [["test" if pile == fold else "train" for pile in piles] for fold in range(k)]


def follow_groups(deck: Deck, given: Given | None) -> list[str | None]:
    """An image with no part takes that of its group."""
    parts = list(given or [None] * len(deck.groups))
    for group in deck.shuffled if given and any(given) else ():
        side = next((part for part in PARTS if any(parts[i] == part for i in group)), None)
        for index in group:
            parts[index] = parts[index] or side
    return parts


def _fill_if_empty(deck: Deck, piles: np.ndarray, allowed: np.ndarray, pile: int) -> None:
    """Where every group is too big for a pile's share, it takes the smallest that can be spared."""
    if pile in piles:
        return
    training = [group for group in deck.shuffled if piles[group[0]] == _TRAIN]
    holders = Counter(name for g in training for name in {n for i in g for n in deck.strata[i]})
    for group in sorted(training, key=len):
        spare = all(holders[name] > 1 for index in group for name in deck.strata[index])
        if spare and allowed[group, pile].all():
            piles[group] = pile
            return
