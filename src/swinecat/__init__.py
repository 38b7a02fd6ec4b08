"""Names the eye disease in a colour fundus photograph. For research use; not a medical device."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from swinecat.common.errors import SwinecatError
from swinecat.common.version import __version__
from swinecat.folder.layout import EXAMPLE

if TYPE_CHECKING:
    from swinecat.api.audit import Audit, audit
    from swinecat.api.calibrate import calibrate
    from swinecat.api.compare import Comparison, compare
    from swinecat.api.evaluate import Evaluation, Evaluations, evaluate
    from swinecat.api.explain import explain
    from swinecat.api.fetch import fetch
    from swinecat.api.model import Model, Predictions, load
    from swinecat.api.networks import create_model, export
    from swinecat.api.predict import predict
    from swinecat.api.screen import screen
    from swinecat.api.screening import Screening
    from swinecat.api.train import train
    from swinecat.decision.prediction import Prediction
    from swinecat.screening.records import EyeGrade

# Each is imported when it is first used, so that `--help` is instant.
_HOMES = {
    name: f"swinecat.{module}"
    for module, names in {
        "api.audit": "Audit audit",
        "api.calibrate": "calibrate",
        "api.compare": "Comparison compare",
        "api.evaluate": "Evaluation Evaluations evaluate",
        "api.explain": "explain",
        "api.fetch": "fetch",
        "api.model": "Model Predictions load",
        "api.networks": "create_model export",
        "api.predict": "predict",
        "api.screen": "screen",
        "api.screening": "Screening",
        "api.train": "train",
        "decision.prediction": "Prediction",
        "screening.records": "EyeGrade",
    }.items()
    for name in names.split()
}
__all__ = [
    "EXAMPLE",
    "Audit",
    "Comparison",
    "Evaluation",
    "Evaluations",
    "EyeGrade",
    "Model",
    "Prediction",
    "Predictions",
    "Screening",
    "SwinecatError",
    "__version__",
    "audit",
    "calibrate",
    "compare",
    "create_model",
    "evaluate",
    "explain",
    "export",
    "fetch",
    "load",
    "predict",
    "screen",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'swinecat' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
