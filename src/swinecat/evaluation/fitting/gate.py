"""Setting which pictures are rejected, from photographs that the user takes to be gradable."""

from collections.abc import Hashable, Sequence

import numpy as np

from swinecat.common.groups import all_and_each_large
from swinecat.common.progress import log
from swinecat.decision.verdicts import gate_odds
from swinecat.images.quality import CHECKS, HAND_SET, LEARNED_INSTEAD

_MOST_REJECTED = 0.01  # by any one hand-set check
_MOST_REJECTED_BY_NETWORK = 0.02  # of any one source


def fit_limits(severities: np.ndarray, *, gated: bool) -> dict[str, float]:
    """The usual limits, eased where they would turn away the user's own kind of photograph.

    Args:
        gated: The network judges quality, so only the checks that it can't make are kept.
    """
    used = set(HAND_SET) - set(LEARNED_INSTEAD if gated else ())
    limits = {name: limit for name, limit in _passing(severities).items() if name in used}
    if eased := [name for name, limit in limits.items() if limit > 1]:
        log.info("Eased these checks of quality to suit your photographs: %s", ", ".join(eased))
    return limits


def widen(bounds: dict[str, float], severities: np.ndarray) -> dict[str, float]:
    """The bounds on some checks, raised where these photographs lie past them."""
    passing = _passing(severities)
    return {name: max(bound, passing[name]) for name, bound in bounds.items()}


def _passing(severities: np.ndarray) -> dict[str, float]:
    """For each check, a limit of 1 or more that nearly all of the photographs keep to."""
    # The worst one is passed over: even a small set can hold a stray picture.
    spared = min(max(1, int(_MOST_REJECTED * len(severities))), len(severities) - 1)
    usual = np.sort(severities, axis=0)[-1 - spared]
    values = np.where(usual > 1, usual * 1.1, 1).astype(float).round(3).tolist()
    return dict(zip(CHECKS, values, strict=True))


def fit_gate_offset(gate: np.ndarray, sources: Sequence[Hashable]) -> float:
    """What must be added to the log odds of gradability for nearly all of each source to pass."""
    if not gate.size:
        return 0.0
    odds, lowest = gate_odds(gate), []
    for rows in all_and_each_large(sources):
        own = np.sort(odds[rows])
        lowest.append(own[min(max(1, int(_MOST_REJECTED_BY_NETWORK * len(own))), len(own) - 1)])
    return round(max(0.0, 0.01 - float(min(lowest))), 3)
