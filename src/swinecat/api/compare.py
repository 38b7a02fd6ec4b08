"""`swinecat.compare`: many architectures and seeds on the same splits."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from swinecat.api.model import ModelLike
from swinecat.api.results import Result
from swinecat.api.train import File, chosen_settings
from swinecat.common.errors import SwinecatError, check_whole, require_training
from swinecat.data.readers.dataset import Data, read_data
from swinecat.data.readers.options import DataOptions, as_list
from swinecat.folder.architectures import PAPERS
from swinecat.images.find import Omission
from swinecat.report.table import Table, data_frame

if TYPE_CHECKING:
    from swinecat.evaluation.scoring.comparison import Standing
    from swinecat.report.comparison import Experiment


class Comparison(Result):
    """Each model's scores, and the tests of their differences. `to_frame` is `table3.csv`."""

    def __init__(self, experiment: "Experiment", unreadable: Sequence[Omission]) -> None:
        self._experiment, self.unreadable = experiment, unreadable

    @property
    def fields(self) -> Mapping[str, Any]:
        standings, contests = self._experiment.results
        return {
            "models": _figures(standings),
            "tests": [asdict(contest) | {"verdict": contest.verdict} for contest in contests],
            "left_out": {name: _figures(own) for name, own in self._experiment.by_source.items()},
            "failures": self._experiment.failures,
            "cautions": self._experiment.cautions,
        }

    @property
    def tables(self) -> dict[str, Table]:
        return {table.key: table for table in self._experiment.tables}

    @property
    def notes(self) -> list[str]:
        return [
            contest.verdict for contest in self._experiment.results[1]
        ] + self._experiment.cautions

    def to_frame(self) -> Any:
        from swinecat.report.table3 import Table3

        header, *rows = Table3(self._experiment.results[0], self._experiment.is_papers).csv_rows()
        return data_frame(rows, list(map(str, header)))


def compare(
    data: Data,
    out: str | os.PathLike[str],
    arch: str | Sequence[str] | None = None,
    *,
    seeds: int = 3,
    folds: int | None = None,
    leave_out: str | None = None,
    recipe: File = "paper",
    from_model: ModelLike = None,
    weights: File | Sequence[str] = None,
    pretrained: bool | None = None,
    split: str | None = None,
    seed: int | None = None,
    epochs: int | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    image_size: int | None = None,
    device: str | None = None,
    int8: bool = False,
    single_label: bool | None = None,
    error_rate: float | None = None,
    sensitivity: float | None = None,
    healthy: str | Sequence[str] | None = None,
    refer_for: str | Sequence[str] | None = None,
    overwrite: bool = False,
    **options: Unpack[DataOptions],
) -> Comparison | None:
    """Train models on the same images, and test their differences. Needs the `train` extra.

    It goes on from whatever is in `out`. Under torchrun, only the first process gets a result.
    The options that are not described here are `train`'s.

    Args:
        arch: The models; by default, the paper's nine.
        seeds: Runs of each model.
        folds: Cross-validate, with this many folds.
        leave_out: A column, such as `source`. Each of its values is scored by runs that lack it.
        weights: A safetensors file for the one `arch`, or `ARCH=FILE` for any of several.
    """
    own = ("arch", "seeds", "folds", "leave_out", "weights")
    chosen = chosen_settings(
        {name: value for name, value in locals().items() if name not in (*own, "own")}
    )
    check_whole(1, 100, seeds=seeds)
    check_whole(2, 100, folds=folds)
    if leave_out and (folds or split == "random"):
        raise SwinecatError("--leave-out makes the splits itself. Leave out --folds and --split.")
    names = list(dict.fromkeys(as_list(arch))) or ([""] if from_model else list(PAPERS))
    files = _weights_by_arch(
        as_list(os.fspath(weights) if isinstance(weights, os.PathLike) else weights), names
    )
    require_training()
    from swinecat.api.experiments import run_experiment
    from swinecat.training.settings import Settings

    entrants = [Settings(**chosen, arch=name or None, weights=files.get(name)) for name in names]
    done = run_experiment(
        read_data(data, options), Path(out), entrants, seeds, folds, leave_out, overwrite
    )
    return done and Comparison(*done)


def _figures(standings: "list[Standing]") -> dict[str, Any]:
    return {
        s.entrant.name: {"seeds": len(s.by_seed), "parameters": s.entrant.parameters, **s.mean}
        | {"deviations": s.spread, "intervals": s.intervals}
        for s in standings
    }


def _weights_by_arch(given: list[str], names: list[str]) -> dict[str, str]:
    pairs = [term.partition("=")[::2] for term in given]
    if len(names) == len(given) == 1 and pairs[0][0] != names[0]:
        return {names[0]: given[0]}
    if not all(name in names and file for name, file in pairs):
        raise SwinecatError(
            "With several models, give --weights as ARCH=FILE, where ARCH is an --arch."
        )
    return dict(pairs)
