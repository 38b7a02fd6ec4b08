import csv

import numpy as np
import pytest
from support import single_label_answers

from swinecat.evaluation.scoring.comparison import Entrant
from swinecat.report.comparison import Experiment, write_comparison

CLASSES = ["$\\frac{", "_b", "<i>c"]
TRUTH = np.arange(300) % 3


def entrant(name, wrong):
    answers = {}
    for seed in range(3):
        predicted = np.where(np.arange(300) < wrong + seed, (TRUTH + 1) % 3, TRUTH)
        answers[seed] = single_label_answers(TRUTH, predicted, CLASSES)
    return Entrant(name, 27_526_293, answers, [[]] * 3)


@pytest.mark.parametrize("with_paper", [True, False])
def test_tables_and_verdicts(tmp_path, with_paper):
    entrants = [entrant("timm/a_b", 119), entrant("swinecat", 29), entrant("swin", 31)]
    write_comparison(tmp_path, experiment := Experiment(entrants, is_papers=with_paper))
    contests = experiment.results[1]
    assert contests[0].verdict == "swinecat is more accurate than timm/a_b, by 30.0 points."
    assert contests[1].verdict.startswith("No difference is shown")
    assert contests[0].corrected_p == pytest.approx(2 * contests[0].accuracy.p)

    with (tmp_path / "table3.csv").open() as file:
        row = list(csv.DictReader(file))[1]
    assert (row["accuracy"], row["accuracy_sd"]) == ("0.9", "0.003333")
    assert row.get("accuracy_paper") == ("0.8829" if with_paper else None)
    assert "| swinecat | 90.00 ± 0.33 |" in (tmp_path / "table3.md").read_text()
    latex = (tmp_path / "table3.tex").read_text()
    assert r"timm/a\_b & 60.00 $\pm$ 0.33" in latex
    page = (tmp_path / "report.html").read_text()
    assert ("88.29" in latex, "88.29" in page) == (with_paper, with_paper)
    assert "does ECA help" in page
