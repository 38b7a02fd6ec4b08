"""Noticing when a batch is not like the photographs that a model was fitted on."""

import math
from collections import Counter

from swinecat.decision.prediction import Prediction
from swinecat.decision.verdicts import CAUTIONS
from swinecat.folder.trust import Trust

_FEWEST = 5
_ADVICE = {
    "unfamiliar": "If the camera is new to the model, adapt it with `swinecat calibrate`.",
    "rejected": "Check the camera and the light, and read the reasons given.",
}


class Tally:
    """Counts answers by status, and those that are unfamiliar."""

    def __init__(self) -> None:
        self.counts = Counter[str]()
        self.total = 0

    def add(self, answer: Prediction) -> None:
        self.total += 1
        self.counts[answer.status] += 1
        self.counts["unfamiliar"] += answer.caution == CAUTIONS["unfamiliar"]

    def drift(self, trust: Trust) -> list[str]:
        """A line for each share that is over twice the usual, and more than chance explains."""
        lines, read = [], self.total - self.counts["error"]
        for kind, usual in trust.usual_shares.items():
            found, expected = self.counts[kind], read * max(usual, 0.02)
            if found >= max(_FEWEST, 2 * expected, expected + 4 * math.sqrt(expected)):
                lines.append(
                    f"Drift: {found / read:.0%} of these photographs are {kind}, against "
                    f"{usual:.0%} where the model was fitted. {_ADVICE[kind]}"
                )
        return lines
