"""Scores as plain text."""

from collections.abc import Sequence
from typing import Any

from swinecat.text import count, printable


def print_table(rows: Sequence[Sequence[object]], left: Sequence[int] = (0,)) -> None:
    """Print aligned columns, with those in `left` to the left. None is an undefined figure."""
    cells = [[_text(value) for value in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            cell.ljust(width) if index in left else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        print("  ".join(padded).rstrip())


def _text(value: object) -> str:
    if value is None:
        return "n/a"
    return f"{value:.4f}" if isinstance(value, float) else printable(str(value))


def print_scores(scores: dict[str, Any], what: str = "image") -> None:
    from swinecat.evaluation.metrics import HEADLINE

    kinds = {"all": scores} | {kind: scores[kind] for kind in ("seen", "unseen") if kind in scores}
    if seen := scores["seen_in_training"]:
        print(
            f"The model met {seen:,} of these {scores['images']:,} images (or their eye or "
            "patient) in training. Only unseen images say how it does on new patients.\n"
        )
        rows = [["", *kinds], ["Images", *(kind["images"] for kind in kinds.values())]]
    else:
        print(f"Scores on {count(scores['images'], what)}\n")
        rows = []
    rows += [[title, *(kind[key] for kind in kinds.values())] for key, title in HEADLINE.items()]
    print_table(rows)

    per_class = scores["per_class"]
    names = [f"{number:>2} {name}" for number, name in enumerate(per_class, 1)]
    figures = list(next(iter(per_class.values())))
    print()
    print_table(
        [["Class", *figures]]
        + [[name, *row.values()] for name, row in zip(names, per_class.values(), strict=True)]
    )
    if any(None in row.values() for row in per_class.values()):
        print("n/a: the class has no images here, or was never predicted. Averages leave it out.")
    print()
    print_table(
        [["True class \\ predicted", *range(1, len(names) + 1)]]
        + [[name, *row] for name, row in zip(names, scores["confusion"], strict=True)]
    )
