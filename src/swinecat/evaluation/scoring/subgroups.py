"""Cutting the images into groups by a column, and finding groups that a model serves unequally."""

import math
import re
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from swinecat.common.errors import SwinecatError
from swinecat.common.groups import members
from swinecat.common.text import some
from swinecat.data.readers.cells import is_blank
from swinecat.data.samples import Sample
from swinecat.evaluation.scoring.records import Gap, Number, Scores
from swinecat.labels.names import spelling
from swinecat.metrics.classes import FEW
from swinecat.metrics.intervals import Interval
from swinecat.metrics.significance import ALPHA, heterogeneity, holm

Grouping = Callable[[Sequence[Sample]], dict[str, list[int]]]

EMPTY = "(empty)"
_MOST_VALUES = 20  # in a column that is scored without being asked for
_MOST_VALUES_ASKED = 200
_MOST_UNBANDED = 8  # numbers; so few are codes, such as sites
_NUMBER = re.compile(r"[-+]?\d{1,12}([.,]\d+)?")
_IDENTIFIER = re.compile(r"(?i)(^|[\W_])(id|no|number|index|unnamed.*)$|^column \d+$")


def groupings(samples: Sequence[Sample], asked: Sequence[str] = ()) -> dict[str, Grouping]:
    """By header: those asked for, as `COLUMN` or `COLUMN:CUT,CUT`, or else all that suit."""
    headers = {spelling(header): header for header in samples[0].columns}
    if not asked:
        most = min(_MOST_VALUES, len(samples) / 3)
        every = {
            h: _grouping(samples, h, None) for h in headers.values() if not _IDENTIFIER.search(h)
        }
        return {header: cut for header, cut in every.items() if 1 < len(cut(samples)) <= most}
    found = {}
    for term in asked:
        name, _, edges = (term, "", "") if spelling(term) in headers else term.rpartition(":")
        if (header := headers.get(spelling(name or term))) is None:
            others = some(map(repr, headers.values()), 20) or "none"
            raise SwinecatError(f"--by {term!r} is none of the data's other columns ({others}).")
        cuts = [_number(edge.strip()) for edge in edges.split(",")] if edges else None
        if cuts and (np.isnan(cuts).any() or np.isnan(_numbers(samples, header)).all()):
            raise SwinecatError(f"--by {term!r}: bands are for numbers, as in age:50,65.")
        found[header] = _grouping(samples, header, cuts and sorted(set(cuts)))
        if len(found[header](samples)) > _MOST_VALUES_ASKED:
            raise SwinecatError(f"--by {term!r} has over {_MOST_VALUES_ASKED} values. Merge some.")
    return found


def _number(cell: str) -> float:
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else math.nan


def _numbers(samples: Sequence[Sample], header: str) -> np.ndarray:
    return np.array([_number(sample.columns[header]) for sample in samples])


def _grouping(samples: Sequence[Sample], header: str, cuts: list[float] | None) -> Grouping:
    if not cuts:
        numbers = _numbers(samples, header)
        known = numbers[~np.isnan(numbers)]
        filled = sum(not is_blank(sample.columns[header]) for sample in samples)
        if len(set(known)) > _MOST_UNBANDED and len(known) >= 0.9 * filled:
            thirds = np.quantile(known, [1 / 3, 2 / 3], method="higher")
            cuts = sorted({float(f"{edge:.2g}" if abs(edge) < 100 else edge) for edge in thirds})

    def by_value(some_samples: Sequence[Sample]) -> dict[str, list[int]]:
        cells = [EMPTY if is_blank(s.columns[header]) else s.columns[header] for s in some_samples]
        alike = members(" ".join(cell.casefold().split()) for cell in cells)
        return dict(sorted((cells[rows[0]], rows) for rows in alike))

    def by_band(some_samples: Sequence[Sample]) -> dict[str, list[int]]:
        edges, numbers = cuts or [], _numbers(some_samples, header)
        inner = [f"{low:g} to under {high:g}" for low, high in pairwise(edges)]
        names = [f"under {edges[0]:g}", *inner, f"{edges[-1]:g} or more", EMPTY]
        bands = np.where(np.isnan(numbers), len(names) - 1, np.digitize(numbers, edges))
        return {names[band]: np.flatnonzero(bands == band).tolist() for band in np.unique(bands)}

    return by_band if cuts else by_value


def key_figures(scores: Scores) -> dict[str, tuple[Number, Interval | None]]:
    """What groups are compared on: the referral if there is one, and else the classes."""
    if referral := scores["screening"].get("images"):
        figures = {
            "AUROC": (referral["auroc"], referral["intervals"]["auroc"]),
            "Sensitivity": (referral["sensitivity"], referral["intervals"]["sensitivity"]),
            "Specificity": (referral["specificity"], referral["intervals"]["specificity"]),
        }
    else:
        figures = {
            "Macro AUROC": (scores["macro_auroc"], scores["intervals"]["macro_auroc"]),
            "Accuracy": (scores["accuracy"], scores["intervals"]["accuracy"]),
        }
    return figures


def find_gaps(by: dict[str, dict[str, Scores]]) -> list[Gap]:
    """A test for each column and figure, corrected for how many there are."""
    tested: list[Gap] = []
    for column, groups in by.items():
        usable = {
            n: key_figures(s) for n, s in groups.items() if n != EMPTY and s["patients"] >= FEW
        }
        for figure in next(iter(usable.values()), {}):
            values = {n: own[figure] for n, own in usable.items() if own[figure][1]}
            if len(values) > 1:
                ranked = sorted(values, key=lambda name: values[name][0] or 0)
                p = heterogeneity(np.array([interval for _, interval in values.values()]))
                tested.append(
                    Gap(column=column, figure=figure, lowest=ranked[0], highest=ranked[-1], p=p)
                )
    for gap, p in zip(tested, holm([gap["p"] for gap in tested]), strict=True):
        gap["p"] = p
    return [gap for gap in tested if gap["p"] < ALPHA]
