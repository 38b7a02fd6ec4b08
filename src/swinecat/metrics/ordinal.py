"""Agreement on an ordered scale."""

import numpy as np

from swinecat.metrics.arithmetic import ratio


def quadratic_kappa(confusion: np.ndarray) -> np.ndarray:
    """Cohen's kappa with quadratic weights, from levels x levels counts on the first two axes."""
    levels = np.arange(len(confusion))
    costs = (levels[:, None] - levels) ** 2.0
    by_chance = np.einsum("ij,i...,j...", costs, confusion.sum(axis=1), confusion.sum(axis=0))
    return 1 - ratio(
        np.einsum("ij,ij...", costs, confusion) * confusion.sum(axis=(0, 1)), by_chance
    )
