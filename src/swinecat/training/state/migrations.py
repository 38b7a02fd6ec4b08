"""What checkpoints of formats 1 and 2 hold, in today's terms."""

from torch import nn

from swinecat.folder.migrations import Json
from swinecat.training.state.checkpoint import Tensors

# Format 1 stored only a recipe's name.
_PAPER = {"learning_rate": 1e-5, "batch_size": 32, "patience": 3, "epochs": 100}
_BEST = {
    "learning_rate": 1e-4,
    "batch_size": 32,
    "patience": None,
    "epochs": 8,
    "weight_decay": 0.05,
}
_FIELD = {"crop": "field", "imagenet_22k": True, "own_levels": False}
_METHODS: dict[str, Json] = {
    "paper": {"crop": "centre", "imagenet_22k": False, "own_levels": True, "fine_tuning": _PAPER},
    "quick": _FIELD | {"fine_tuning": None},
    "best": _FIELD
    | {"fine_tuning": _BEST | dict.fromkeys(("annealed", "augmented", "balanced"), True)},
}


def migrated_run(run: Json) -> Json:
    """The description of a run. `begun_in` says which format's split and classes it keeps to."""
    if "begun_in" in run:
        return run
    if "method" not in run:  # format 1 also knew only single labels
        run = run | {"method": _METHODS[run["recipe"]], "single_label": True}
    plan = run["method"]["fine_tuning"]
    plan = plan and {name: value for name, value in plan.items() if name != "planted"}
    return run | {
        "method": run["method"] | {"fine_tuning": plan},
        "from_model": run["source"],
        "begun_in": 2,
    }


def named_moments(sets: dict[str, Tensors], network: nn.Module) -> Tensors:
    """Adam's state. It was once kept by number, matrices first, and with one layer more."""
    if not all(key.partition(".")[0].isdecimal() and key.count(".") == 1 for key in sets["adam"]):
        return sets["adam"]
    shapes = {name: weight.ndim for name, weight in network.named_parameters()}
    shapes |= {f"finder {name}": weight.ndim for name, weight in sets.get("finder", {}).items()}
    names = sorted(shapes, key=lambda name: shapes[name] <= 1)
    moments = (
        (names[int(key.split(".")[0])], key.split(".")[1], v) for key, v in sets["adam"].items()
    )
    return {f"{name}.{kind}": value for name, kind, value in moments if " " not in name}
