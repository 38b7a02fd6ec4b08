"""The answer for one image."""

from dataclasses import dataclass
from typing import Any, Literal

Status = Literal["ok", "uncertain", "rejected", "error"]


@dataclass(frozen=True)
class Prediction:
    """One image's answer.

    Attributes:
        image: The path as given, or `<image N>` for the Nth input where it is not a file.
        status: `ok`; `uncertain` where a person should look; `rejected` where it is no gradable
            fundus photograph; `error` where it could not be read.
        label: The likeliest class.
        confidence: The probability of `label`.
        probabilities: Each class's probability, in the model's order.
        reason: Why it was rejected or could not be read. Then the three fields above are None.
        refer: Whether to refer the eye. None on error, or if the model has no healthy class.
        caution: Why the answer is uncertain.
        labels: From a multi-label model, every finding, the likeliest first.
        eye: `left` or `right`, where a DICOM file says so.
        frame: The frame that was answered for, from 1, where there are several.
        model: A name that changes with the model's weights, calibration or thresholds.
    """

    image: str
    status: Status
    label: str | None = None
    confidence: float | None = None
    probabilities: dict[str, float] | None = None
    reason: str | None = None
    refer: bool | None = None
    caution: str | None = None
    labels: list[str] | None = None
    eye: str | None = None
    frame: int | None = None
    model: str | None = None

    def as_json(self) -> dict[str, Any]:
        """The fields, without `labels` where there are none."""
        return {k: v for k, v in vars(self).items() if k != "labels" or v is not None}
