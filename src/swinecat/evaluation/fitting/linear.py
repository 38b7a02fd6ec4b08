"""A task's loss, minimised over one linear layer."""

import numpy as np
from scipy import optimize
from threadpoolctl import threadpool_limits

from swinecat.labels.task import Task


def loss_and_gradient(
    task: Task, logits: np.ndarray, targets: np.ndarray, weights: np.ndarray
) -> tuple[float, np.ndarray]:
    """The weighted sum of the losses, and its gradient for each logit."""
    errors = np.nan_to_num(np.exp(task.log_chances(logits)) - targets)
    return float(task.losses(logits, targets) @ weights), errors * weights[:, None]


def fit_linear(
    task: Task,
    features: np.ndarray,
    targets: np.ndarray,
    penalty: float,
    *,
    weights: np.ndarray | None = None,
    base: np.ndarray | float = 0.0,
    bias_penalty: float = 1e-3,
    start: np.ndarray | None = None,
) -> np.ndarray:
    """(features + 1) x outputs, whose last row is the bias, to add to the logits in `base`.

    It minimises the summed loss, plus each penalty times half its weights squared.
    """
    inputs = np.column_stack([features, np.ones(len(features))]).astype(np.float32)
    shape = (inputs.shape[1], targets.shape[1])
    penalties = np.append(np.full(features.shape[1], penalty), bias_penalty)[:, None]
    counts = np.ones(len(inputs)) if weights is None else weights

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        layer = flat.reshape(shape)
        logits = (inputs @ layer.astype(np.float32)).astype(float) + base
        loss, errors = loss_and_gradient(task, logits, targets, counts)
        gradient = inputs.T @ errors.astype(np.float32) + penalties * layer
        return loss + (penalties * layer**2).sum() / 2, gradient.ravel()

    first = np.zeros(shape) if start is None else start
    with threadpool_limits(1, "blas"):  # the products are small, and threads only contend
        found = optimize.minimize(
            objective, first.ravel(), method="L-BFGS-B", jac=True, options={"maxiter": 300}
        )
    return found.x.reshape(shape)
