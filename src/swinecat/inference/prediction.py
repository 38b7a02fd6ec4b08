"""The answer for one image."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["ok", "error"]


@dataclass(frozen=True)
class Prediction:
    """One image's answer.

    Attributes:
        image: The path as given, or `<image N>` for the Nth input where it is not a file.
        status: `ok`, or `error` where the image could not be read.
        label: The likeliest class.
        confidence: The probability of `label`.
        probabilities: Each class's probability, in the model's order.
        reason: Why there is no answer. Then the three fields above are None.
    """

    image: str
    status: Status
    label: str | None = None
    confidence: float | None = None
    probabilities: dict[str, float] | None = None
    reason: str | None = None
