"""Scores as plain text."""

import textwrap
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

    print(f"Scores on {count(scores['images'], what)}\n")
    kinds = {kind: scores[kind] for kind in ("seen", "unseen") if kind in scores}
    rows: list[list[object]] = [
        ["", "score", "95% interval", *(f"{v['images']:,} {k}" for k, v in kinds.items())]
    ]
    for key, title in HEADLINE.items():
        interval = span(scores["intervals"][key])
        rows.append([title, scores[key], interval, *(kind[key] for kind in kinds.values())])
    print_table(rows)

    per_class = scores["per_class"]
    names = [f"{number:>2} {name}" for number, name in enumerate(per_class, 1)]
    figures = ["images", "precision", "recall", "specificity", "f1", "auroc"]
    figures += ["threshold"] * scores.get("multi_label", False)
    print()
    print_table(
        [["Class", *figures]]
        + [
            [name, *map(row.get, figures)]
            for name, row in zip(names, per_class.values(), strict=True)
        ]
    )
    if any(row["undefined"] for row in per_class.values()):
        print("n/a: the class has no images here, or was never predicted. Averages leave it out.")
    print()
    print_table(
        [["True class \\ predicted", *range(1, len(names) + 1)]]
        + [[name, *row] for name, row in zip(names, scores["confusion"], strict=True)]
    )
    for column, values in scores.get("by", {}).items():
        print()
        print_table(
            [[column, "images", "accuracy", "95% interval", "macro F1"]]
            + [
                [name, v["images"], v["accuracy"], span(v["intervals"]["accuracy"]), v["macro_f1"]]
                for name, v in values.items()
            ]
        )
    if "trust" in scores:
        _print_trust(scores)
    print_notes(scores["cautions"])


def _print_trust(scores: dict[str, Any]) -> None:
    from swinecat.evaluation.screening import SCREENING_FIGURES, TRUST_FIGURES

    def print_figures(heading: str, titles: dict[str, str], found: dict[str, Any]) -> None:
        rows = [[title, found[key], span(found["intervals"][key])] for key, title in titles.items()]
        print()
        print_table([[heading, "score", "95% interval"], *rows])

    statuses = ", ".join(f"{scores[name]:,} {name}" for name in ("ok", "uncertain", "rejected"))
    print_figures(statuses, TRUST_FIGURES, scores["trust"])
    for unit, found in scores["screening"].items():
        heading = (
            f"Referring {found['count']:,} {unit}, at a prevalence of {found['prevalence']:.3g}"
        )
        print_figures(heading, SCREENING_FIGURES, found)


def print_notes(notes: Sequence[str]) -> None:
    for note in notes:
        print("\n" + textwrap.fill(printable(note), 100))


def span(interval: Sequence[float] | None) -> str | None:
    return f"{interval[0]:.3f} to {interval[1]:.3f}" if interval else None
