"""How unlike a model's familiar photographs a new one is, in the network's own features."""

import numpy as np

from swinecat.folder.trust import Familiar


def directions(features: np.ndarray) -> np.ndarray:
    """Each row at a root mean square of 1.

    Features grow with the strength of a finding, so a severe disease would otherwise lie further
    out than a picture of something else (Müller and Hein 2025).
    """
    return features / (np.sqrt((features.astype(float) ** 2).mean(axis=1, keepdims=True)) + 1e-9)


class Novelty:
    """A Mahalanobis distance to the nearest centre, with one spread for the minor directions."""

    def __init__(self, familiar: Familiar) -> None:
        self._axes, self._centres = np.array(familiar["axes"]), np.array(familiar["centres"])
        self._reaches, self._spreads = np.array(familiar["reaches"]), np.array(familiar["spreads"])
        self._by_direction = familiar["by_direction"]

    def scaled(self, features: np.ndarray) -> np.ndarray:
        """On the scale of the centres."""
        return directions(features) if self._by_direction else features.astype(float)

    def distances(self, features: np.ndarray) -> np.ndarray:
        """images x centres."""
        found = np.empty((len(features), len(self._centres)))
        for start in range(0, len(features), 256):
            gaps = self.scaled(features[start : start + 256])[:, None] - self._centres
            along = (gaps @ self._axes) ** 2
            across = ((gaps**2).sum(axis=-1) - along.sum(axis=-1)).clip(min=0)
            squares = along @ self._spreads[:-1] ** -2.0 + across / self._spreads[-1] ** 2
            found[start : start + 256] = np.sqrt(squares / features.shape[1])
        return found

    def __call__(self, features: np.ndarray) -> np.ndarray:
        """Above 1 is unfamiliar."""
        return (self.distances(features) / self._reaches).min(axis=1)
