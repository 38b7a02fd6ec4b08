"""Summing up which photographs are familiar to a model, with nothing of any one image."""

import warnings
from collections.abc import Hashable, Sequence

import numpy as np
from scipy.cluster.vq import kmeans2

from swinecat.common.groups import all_and_each_large, members
from swinecat.decision.novelty import Novelty, directions
from swinecat.folder.trust import Familiar

# Of held-out photographs. A source's share is the lower, or its one oddest picture would set it.
_FAMILIAR_OF_ALL, _FAMILIAR_OF_A_SOURCE = 0.98, 0.9
_DIRECTIONS = 24
_IMAGES_FOR_A_CENTRE = 20
_MOST_CENTRES = 16


def fit_familiar(
    trained: np.ndarray, held_out: np.ndarray, sources: Sequence[Hashable]
) -> Familiar | None:
    """From the features of training images; held-out ones say how far a familiar image may lie."""
    if not (trained.shape[1] and len(held_out)) or len(trained) < _IMAGES_FOR_A_CENTRE:
        return None
    trained = directions(trained)
    centres, homes = _centres(trained)
    gaps = trained - centres[homes]
    variances, axes = np.linalg.eigh(gaps.T @ gaps / len(gaps))
    kept = min(_DIRECTIONS, len(trained) // 10, trained.shape[1] - 1)
    spreads = np.sqrt(np.append(variances[-kept:], variances[:-kept].mean()).clip(min=0) + 1e-6)
    familiar = Familiar(
        axes=axes[:, -kept:].round(4).tolist(),
        spreads=spreads.round(6).tolist(),
        centres=centres.round(4).tolist(),
        reaches=[1.0] * len(centres),
        by_direction=True,
    )
    distances = Novelty(familiar)(held_out)
    of_sources = [
        round(float(np.quantile(distances[rows], _FAMILIAR_OF_A_SOURCE)), 4)
        for rows in all_and_each_large(sources)
    ]
    familiar["reaches"] = [max(_reach(distances), *of_sources)] * len(centres)
    return familiar


def with_camera(familiar: Familiar, features: np.ndarray) -> Familiar:
    """The same, with a clinic's photographs made familiar too."""
    centres, homes = _centres(Novelty(familiar).scaled(features))
    own: Familiar = {
        **familiar,
        "centres": centres.round(4).tolist(),
        "reaches": [1.0] * len(centres),
    }
    sizes = np.bincount(homes)[homes]  # each image has pulled its own centre towards itself
    reach = _reach(Novelty(own)(features) * sizes / (sizes - 1))
    return {
        **familiar,
        "centres": familiar["centres"] + own["centres"],
        "reaches": familiar["reaches"] + [reach] * len(centres),
    }


def _reach(distances: np.ndarray) -> float:
    """A few images can't show the tail, so they get a margin."""
    margin = 1 + 2 / len(distances) ** 0.5 if len(distances) < 50 else 1.02
    return round(
        float(np.quantile(distances, _FAMILIAR_OF_ALL, method="higher") * margin) + 1e-3, 4
    )


def _centres(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Means of clusters that are large enough to give no image away, and each image's nearest."""
    count = min(_MOST_CENTRES, len(features) // _IMAGES_FOR_A_CENTRE)
    with warnings.catch_warnings(action="ignore"):  # an empty cluster is dropped below
        _, homes = kmeans2(features, max(1, count), minit="points", seed=0)
    large = [rows for rows in members(homes) if len(rows) >= _IMAGES_FOR_A_CENTRE // 2]
    centres = np.array(
        [features[rows].mean(axis=0) for rows in large or [list(range(len(features)))]]
    )
    return centres, ((centres**2).sum(axis=1) - 2 * features @ centres.T).argmin(axis=1)
