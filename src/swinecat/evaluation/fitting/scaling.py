"""Calibrating logits by a temperature and offsets."""

import math

import numpy as np
from scipy import optimize

from swinecat.evaluation.fitting.linear import loss_and_gradient
from swinecat.labels.task import Task


def fit_scaling(
    task: Task,
    logits: np.ndarray,
    targets: np.ndarray,
    counts: np.ndarray,
    *,
    elsewhere: bool = False,
) -> tuple[float, np.ndarray]:
    """One temperature, and an offset for each yes-or-no output. Rivals keep their order.

    Args:
        counts: How much each image counts.
        elsewhere: The images are from another clinic, which moves the odds of health as well.
    """
    images, rivals = len(logits), task.rival_outputs
    # As if one more image had been wrong, so that a faultless handful does not give certainty.
    others = np.where(np.arange(logits.shape[1]) < rivals, (1 - targets) / max(rivals - 1, 1), 0.5)
    targets = (targets * images + others) / (images + 1)
    directions = np.eye(logits.shape[1])[rivals:]
    priors = np.full(len(directions), 2.0)  # they hold a rare class to what the network says
    if elsewhere and task.healthy:
        known = ~np.isnan(targets).all(axis=0)
        directions = np.vstack([directions, task.towards_health() * known])
        priors = np.append(priors, 0.5)

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scaled, moves = logits / math.exp(weights[0]), weights[1:]
        loss, errors = loss_and_gradient(task, scaled + moves @ directions, targets, counts)
        gradient = np.append(-(errors * scaled).sum(), directions @ errors.sum(0) + priors * moves)
        return loss + priors @ moves**2 / 2, gradient

    bounds = [(-3, 3), *[(-6, 6)] * len(directions)]
    weights = optimize.minimize(objective, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    return math.exp(weights[0]), weights[1:] @ directions
