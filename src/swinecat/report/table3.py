"""The paper's Table 3, for our runs, as CSV, Markdown and LaTeX."""

from dataclasses import dataclass

from swinecat.evaluation.scoring.comparison import Standing
from swinecat.metrics.classes import HEADLINE
from swinecat.report.table import Table

# As printed in Gu et al. 2025: the seven metrics, then millions of parameters.
PAPER = {
    "vit": (85.01, 88.64, 85.42, 86.67, 85.01, 0.8752, 0.8510, 21.67),
    "convit": (86.06, 88.56, 86.15, 87.69, 86.06, 0.8799, 0.8597, 27.35),
    "maxvit": (86.49, 89.38, 86.76, 88.01, 86.49, 0.8859, 0.8653, 30.41),
    "beit": (85.32, 88.27, 85.48, 85.87, 85.32, 0.8691, 0.8530, 85.77),
    "resnet50": (83.27, 85.61, 83.33, 83.37, 83.27, 0.8426, 0.8319, 23.53),
    "swin": (86.56, 88.70, 86.58, 88.38, 86.56, 0.8849, 0.8654, 27.53),
    "maxvit-resnet18": (87.42, 89.74, 87.82, 89.22, 87.42, 0.8936, 0.8774, 42.11),
    "cnn-transformer": (79.93, 83.58, 80.69, 80.32, 79.93, 0.8160, 0.8000, 76.07),
    "swinecat": (88.29, 90.82, 88.55, 89.37, 88.29, 0.9000, 0.8830, 28.30),
}
# As in the paper, F1 is a fraction and the rest are percentages.
_SCALE = {name: 1 if name.endswith("f1") else 100 for name in HEADLINE}
_ADDED = ("macro_auroc", "kappa", "auroc", "sensitivity", "specificity")
_HEADER = [
    "Model",
    *(title + " (%)" * (_SCALE[name] > 1) for name, title in HEADLINE.items()),
    "Parameters (M)",
]


@dataclass(frozen=True)
class Table3:
    standings: list[Standing]
    with_paper: bool

    def table(self) -> Table:
        note = "The mean over seeds and, with several, ± their standard deviation."
        note += " The paper's figures are from one run on its own random split." * self.with_paper
        return Table("table3", "Table 3", _HEADER, self._rows(), note)

    def csv_rows(self) -> list[list[object]]:
        """For programs: plain fractions with intervals, and figures that the paper lacks."""
        kinds = ["", "_sd", "_low", "_high"] + ["_paper"] * self.with_paper
        names = [*HEADLINE, *_ADDED]
        rows: list[list[object]] = [
            ["model", "seeds", "parameters", *(name + kind for name in names for kind in kinds)]
        ]
        for standing in self.standings:
            entrant, paper = standing.entrant, self._paper(standing.entrant.name)
            rows.append([entrant.name, len(entrant.answers), entrant.parameters])
            for name in names:
                ends = standing.intervals.get(name) or (None, None)
                values = [
                    standing.mean.get(name),
                    standing.spread.get(name),
                    *ends,
                    paper.get(name),
                ]
                rows[-1] += [None if v is None else round(v, 6) for v in values[: len(kinds)]]
        return rows

    def markdown(self) -> str:
        rule = [":--", *["--:"] * (len(_HEADER) - 1)]
        return "".join(f"| {' | '.join(row)} |\n" for row in [_HEADER, rule, *self._rows()])

    def _rows(self) -> list[list[str]]:
        rows = []
        for standing in self.standings:
            name = standing.entrant.name
            cells = [_cell(k, standing.mean[k], standing.spread[k]) for k in HEADLINE]
            rows.append([name, *cells, f"{standing.entrant.parameters / 1e6:.2f}"])
            if paper := self._paper(name):
                cells = [_cell(k, value, None) for k, value in paper.items()]
                rows.append([f"{name} (paper)", *cells, f"{PAPER[name][-1]:.2f}"])
        return rows

    def _paper(self, name: str) -> dict[str, float]:
        if not self.with_paper or name not in PAPER:
            return {}
        return {k: value / _SCALE[k] for k, value in zip(HEADLINE, PAPER[name][:-1], strict=True)}


def _cell(name: str, mean: float | None, spread: float | None) -> str:
    digits = 2 if _SCALE[name] > 1 else 4
    parts = [f"{v * _SCALE[name]:.{digits}f}" for v in (mean, spread) if v is not None]
    return " ± ".join(parts) or "n/a"
