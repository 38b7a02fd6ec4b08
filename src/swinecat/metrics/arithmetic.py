"""Figures that may be undefined."""

import numpy as np


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """NaN where the denominator is 0: an undefined figure is not a zero."""
    return numerator / np.where(denominator == 0, np.nan, denominator)


def plain(value: float | np.ndarray) -> float | None:
    """A figure as JSON can hold it: None where it is undefined."""
    return None if np.isnan(value) else float(value)
