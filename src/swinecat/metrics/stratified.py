"""Estimates where only some members of each stratum were checked."""

import numpy as np

_DRAWS = 4000


def joint_shares(sizes: np.ndarray, checked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The share of all members in each stratum and class, and draws from its posterior.

    A bootstrap can't find a miss that the sample lacks, so it would take a few checks for
    certainty. The draws (under Jeffreys' prior) allow for it.

    Args:
        sizes: The members of each stratum.
        checked: strata x classes, the members that were found to be of each class.
    """
    random, present = np.random.default_rng(0), sizes > 0
    within = checked / checked.sum(axis=1, keepdims=True).clip(min=1)
    strata = random.gamma(sizes + 0.5, size=(_DRAWS, len(sizes))) * present
    classes = random.gamma(checked + 0.5, size=(_DRAWS, *checked.shape))
    draws = strata[..., None] * classes / classes.sum(axis=2, keepdims=True)
    return within * (sizes / sizes.sum())[:, None], draws / draws.sum(axis=(1, 2), keepdims=True)
