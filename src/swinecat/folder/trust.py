"""What was fitted to labelled images after training. docs/model-folder.md describes each field."""

from dataclasses import dataclass, field
from typing import TypedDict

Matrix = list[list[float]]

# Clearing an eye that should be referred counts as this many mistakes. At the limit of doubt,
# healthy answers then keep to the error rate itself.
MISS_COST = 1.5


class Familiar(TypedDict):
    """Where the features of familiar photographs lie. It holds only means over many images."""

    axes: Matrix  # features x directions, of unit length
    spreads: list[float]  # along each direction, and last across all the others
    centres: Matrix
    reaches: list[float]  # the distance from each centre that is still familiar
    by_direction: bool  # whether every image's features are first scaled to one length


class HeldOut(TypedDict):
    """Nameless answers and their labels, from which the thresholds can be set anew."""

    logits: Matrix  # calibrated
    present: list[list[int | None]]
    grades: list[list[int | None]]
    other: list[int]
    source: list[int]
    weight: list[float]
    eligible: list[int]  # whether nothing but its doubt keeps the answer from being `ok`


@dataclass(frozen=True)
class Trust:
    """With the defaults nothing was fitted, and every answer is `ok`."""

    temperature: float = 1.0
    offsets: list[float] | None = None
    adjustment: Matrix | None = None
    thresholds: list[float] | None = None

    limits: dict[str, float] = field(default_factory=dict)
    gate_offset: float = 0.0
    # A gate is eased for poor photographs, and not for black ones or other things.
    eased_up_to: dict[str, float] = field(
        default_factory=lambda: {"clutter": 1, "colour": 1, "dark": 1.5}
    )
    familiar: Familiar | None = None
    rejects_strays: bool = False  # pictures that are both unfamiliar and cluttered
    untrusted: list[str] = field(default_factory=list)
    usual_shares: dict[str, float] = field(default_factory=dict)

    error_rate: float | None = None
    most_doubt: float | None = None
    miss_cost: float = MISS_COST
    refer_for: list[str] = field(default_factory=list)
    sensitivity: float | None = None
    refer_above: float | None = None
    refer_named: bool = True

    held_out: HeldOut | None = None
    validation: Matrix = field(default_factory=list)
