"""How the model does in this programme, by its graders' word."""

from collections import Counter
from collections.abc import Callable
from sqlite3 import Connection
from typing import TypedDict

import numpy as np

from swinecat.decision.patients import OUTCOMES, Outcome
from swinecat.metrics.intervals import Interval
from swinecat.metrics.stratified import joint_shares

_JUDGED = ("urgent", "refer", "review", "clear")  # a retake is no verdict
_REFERRED = ("urgent", "refer")


class Share(TypedDict):
    value: float | None
    interval: Interval | None


class Performance(TypedDict):
    """By the model's outcome, the visits and those that are graded; and three estimates."""

    visits: dict[Outcome, int]
    graded: dict[Outcome, int]
    sensitivity: Share
    specificity: Share
    agreement: Share


class Strata:
    """The visits by the model's outcome, and how many of each were graded."""

    def __init__(self, db: Connection) -> None:
        self.visits, self.graded = Counter[str](), Counter[str]()
        self._fair = Counter[tuple[str, str]]()
        for outcome, sampled, graded, number in db.execute(
            "SELECT outcome, sampled, graded_outcome, COUNT(*) FROM visits "
            "WHERE outcome IS NOT NULL GROUP BY 1, 2, 3"
        ):
            self.visits[outcome] += number
            self.graded[outcome] += number * bool(graded)
            if graded and _is_fair(outcome, sampled):
                self._fair[outcome, graded] += number

    def chance(self, outcome: Outcome, *, sampled: bool) -> float:
        """That a graded visit had of being graded. One that was looked up stands for itself."""
        if not _is_fair(outcome, sampled):
            return 1.0
        fair = sum(self._fair[outcome, graded] for graded in OUTCOMES)
        return fair / (self.visits[outcome] - self.graded[outcome] + fair)

    def performance(self) -> Performance:
        sizes = np.array([self.visits[outcome] for outcome in _JUDGED])
        checked = np.array(
            [[sum(self._fair[o, g] for g in _REFERRED), self._fair[o, "clear"]] for o in _JUDGED]
        )
        known = sizes.any() and checked[sizes > 0].sum(axis=1).all()
        shares = joint_shares(sizes, checked) if known else None

        def estimate(parts: Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]) -> Share:
            if shares is None or not (own := parts(shares[0].T))[1]:
                return Share(value=None, interval=None)
            value, drawn = float(own[0] / own[1]), np.divide(*parts(shares[1].T))
            low, high = np.percentile(drawn, [2.5, 97.5]).tolist()
            return Share(value=value, interval=(min(low, value), max(high, value)))

        # Each `s` is [to refer, not to] x _JUDGED.
        return Performance(
            visits={outcome: self.visits[outcome] for outcome in OUTCOMES},
            graded={outcome: self.graded[outcome] for outcome in OUTCOMES},
            sensitivity=estimate(lambda s: (s[0, :3].sum(axis=0), s[0].sum(axis=0))),
            specificity=estimate(lambda s: (s[1, 3], s[1].sum(axis=0))),
            agreement=estimate(
                lambda s: (s[0, :2].sum(axis=0) + s[1, 3], s[:, [0, 1, 3]].sum(axis=(0, 1)))
            ),
        )


def _is_fair(outcome: str, sampled: bool) -> bool:
    """A cleared visit that someone chose to grade may have been chosen for looking wrong."""
    return outcome != "clear" or bool(sampled)
