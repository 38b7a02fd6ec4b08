"""One model's scores as tables, for the terminal, the report and a notebook alike."""

from collections.abc import Iterator, Mapping

from swinecat.common.text import count
from swinecat.evaluation.scoring.comparison import PairedTest
from swinecat.evaluation.scoring.records import GradeScores, Scores, Summary
from swinecat.evaluation.scoring.subgroups import key_figures
from swinecat.metrics.classes import HEADLINE
from swinecat.report.table import Cell, Estimate, Table, p_value

TITLES = HEADLINE | {
    "macro_auroc": "Macro AUROC",
    "kappa": "Quadratic kappa",
    "auroc": "Referral AUROC",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
}
_TRUST = {
    "coverage": "Answered ok",
    "ok_accuracy": "Right when ok",
    "missed": "Diseased, yet cleared and ok",
    "unfamiliar": "Unfamiliar",
    "accuracy_if_rejected_are_wrong": "Accuracy if rejected is wrong",
    "ece": "Calibration error",
}
_OF_A_CLASS = {
    "recall": "Sensitivity",
    "specificity": "Specificity",
    "precision": "Precision",
    "f1": "F1",
    "auroc": "AUROC",
}


def score_tables(scores: Summary) -> list[Table]:
    """The scores of formats 1 and 2 lack some fields, whose tables are then left out."""
    return [
        headline_table(scores),
        class_table(scores),
        confusion_table(scores),
        *(t for name, own in scores.get("grades", {}).items() for t in _grade_tables(name, own)),
        *([_trust_table(scores)] if "trust" in scores else []),
        *([screening_table(scores)] if scores.get("screening") else []),
        *(group_table(column, groups) for column, groups in scores.get("by", {}).items()),
    ]


def headline_table(scores: Summary) -> Table:
    kinds: dict[str, Scores] = {"Score": scores}
    apart = {"seen": scores.get("seen"), "unseen": scores.get("unseen")}
    kinds |= {f"{own['images']:,} {kind}": own for kind, own in apart.items() if own}
    rows: list[list[Cell]] = [
        [title, *(Estimate.of(own, key) for own in kinds.values())]
        for key, title in TITLES.items()
        if key in scores
    ]
    return Table(
        "scores", f"Scores on {count(scores['images'], 'image')}", ["Figure", *kinds], rows
    )


def weakest_class(scores: Scores) -> str | None:
    f1 = {name: row["f1"] or 0 for name, row in scores["per_class"].items() if row["images"]}
    return min(f1, key=f1.__getitem__) if len(set(f1.values())) > 1 else None


def class_table(scores: Scores, *, marked: bool = True) -> Table:
    rows, weakest = scores["per_class"], weakest_class(scores) if marked else None
    extra = {"threshold": "Threshold"} if any("threshold" in row for row in rows.values()) else {}
    partial = any(
        row.get("assessed", scores["images"]) != scores["images"] for row in rows.values()
    )
    counts = {"images": "Images"} | ({"assessed": "Assessed"} if partial else {})
    body: list[list[Cell]] = [
        [
            name + " (weakest)" * (name == weakest),
            row["images"],
            *(row["assessed"] for _ in range(partial)),
            *(Estimate.of(row, key) for key in _OF_A_CLASS),
            *(row.get("threshold") for _ in extra),
        ]
        for name, row in rows.items()
    ]
    undefined = any(row["undefined"] for row in rows.values())
    note = "n/a: the class has no images here, or was never predicted. Means leave it out."
    header = ["Class", *counts.values(), *_OF_A_CLASS.values(), *extra.values()]
    return Table("classes", "Each class", header, body, note * undefined)


def confusion_table(scores: Scores) -> Table:
    names = headings = scores["classes"]
    if max(map(len, names)) > 4:
        headings = [_letters(index) for index in range(len(names))]
        names = [f"{letters:2} {name}" for letters, name in zip(headings, names, strict=True)]
    rows: list[list[Cell]] = [
        [name, *row] for name, row in zip(names, scores["confusion"], strict=True)
    ]
    return Table("confusion", "Confusion", ["True class \\ predicted", *headings], rows)


def screening_table(scores: Scores) -> Table:
    keys = {"auroc": "AUROC", "sensitivity": "Sensitivity", "specificity": "Specificity"}
    keys |= {"ppv": "PPV", "npv": "NPV"}
    rows: list[list[Cell]] = [
        [unit.capitalize(), own["count"], own["prevalence"], *(Estimate.of(own, k) for k in keys)]
        for unit, own in scores["screening"].items()
    ]
    rule = scores["screening"]["images"].get("rule", "any disease")
    note = (
        "A rejected image is referred, and so is a patient with any referred image. "
        "Predictive values hold at the prevalence shown, which --prevalence sets."
    )
    header = ["Referring", "Count", "Prevalence", *keys.values()]
    return Table("screening", f"Screening for {rule}", header, rows, note)


def group_table(column: str, groups: Mapping[str, Scores]) -> Table:
    figures = {name: key_figures(own) for name, own in groups.items()}
    titles = list(next(iter(figures.values())))
    extra = [key for key in ("accuracy",) if TITLES[key] not in titles]
    rows: list[list[Cell]] = [
        [
            name,
            own["images"],
            *(Estimate(*figure) for figure in figures[name].values()),
            *(Estimate.of(own, key) for key in extra),
            Estimate.of(own["trust"], "ece"),
        ]
        for name, own in groups.items()
    ]
    header = [column, "Images", *titles, *map(TITLES.__getitem__, extra), "Calibration error"]
    return Table(f"by {column}", f"Scores by {column}", header, rows)


def paired_table(tests: list[PairedTest]) -> Table:
    rows: list[list[Cell]] = [
        [
            f"{test['first']} - {test['second']}",
            TITLES[test["figure"]],
            Estimate(test["difference"], test["interval"]),
            *map(p_value, (test["p"], test["corrected_p"])),
        ]
        for test in tests
    ]
    note = "Paired, with whole patients resampled. Holm's method corrects p for the number of rows."
    return Table(
        "tests", "Differences", ["Models", "Figure", "Difference", "p", "Corrected p"], rows, note
    )


def _trust_table(scores: Scores) -> Table:
    trust = scores["trust"]
    rows: list[list[Cell]] = [[t, Estimate.of(trust, k)] for k, t in _TRUST.items() if k in trust]
    statuses = (
        f"{scores['ok']:,} ok, {scores['uncertain']:,} uncertain, {scores['rejected']:,} rejected"
    )
    return Table("trust", f"When it answers: {statuses}", ["Figure", "Score"], rows)


def _grade_tables(name: str, scores: GradeScores) -> Iterator[Table]:
    spans = scores["intervals"]
    rows: list[list[Cell]] = [
        ["Quadratic kappa", Estimate(scores["kappa"], spans["kappa"])],
        ["Exactly right", Estimate(scores["accuracy"], spans["accuracy"])],
    ]
    for cut, area in scores["auroc"].items():
        rows.append([f"AUROC for {cut} or more", Estimate(area, spans["auroc"][cut])])
    yield Table(name, f"{name}, on {count(scores['images'], 'image')}", ["Figure", "Score"], rows)
    levels = list(map(str, scores["levels"]))
    counts: list[list[Cell]] = [
        [level, *row] for level, row in zip(levels, scores["confusion"], strict=True)
    ]
    yield Table(f"{name} confusion", f"Confusion of {name}", ["True \\ predicted", *levels], counts)


def _letters(index: int) -> str:
    """A, B, ... AA: a number could be taken for a class's own name."""
    return (_letters(index // 26 - 1) if index > 25 else "") + chr(ord("A") + index % 26)
