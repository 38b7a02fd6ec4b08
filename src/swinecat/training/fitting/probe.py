"""Fitting the head alone, as a logistic regression on the frozen trunk's features."""

import numpy as np
import torch

from swinecat.common.progress import log, track
from swinecat.evaluation.fitting.linear import fit_linear
from swinecat.models.classifier import Classifier
from swinecat.training.device import Device, batches
from swinecat.training.inputs.training_set import TrainingSet
from swinecat.training.state.checkpoint import Checkpoint

_PENALTIES = (1000.0, 300.0, 100.0, 30.0, 10.0, 3.0, 1.0)


@torch.no_grad()
def fit_head(model: Classifier, data: TrainingSet, device: Device, checkpoint: Checkpoint) -> None:
    """Fit the task's rows of the last layer, with the penalty of least validation loss."""
    task, train, val = data.task, data.indices("train"), data.indices("val")
    features = _features(model, data, np.concatenate([train, val]), device, checkpoint)
    mean, spread = features[: len(train)].mean(axis=0), features[: len(train)].std(axis=0)
    spread = spread.clip(min=0.01 * spread.mean() + 1e-12)
    on_train, on_val = np.split((features - mean) / spread, [len(train)])
    weights, offsets = data.class_weights * data.source_weights, data.source_offsets

    least, layer = np.inf, None
    for penalty in track(_PENALTIES, "Fitting the head", len(_PENALTIES)):
        known = {"weights": weights[train], "base": offsets[train], "start": layer}
        tried = fit_linear(task, on_train, data.targets[train], penalty, **known)
        losses = task.losses(on_val @ tried[:-1] + tried[-1] + offsets[val], data.targets[val])
        if (loss := np.average(losses, weights=weights[val])) > least:
            break
        least, layer = loss, tried
    assert layer is not None
    log.info("Fitted the head: validation loss %.4f", least)
    weight, rows = layer[:-1].T / spread, len(task.outputs)
    model.head.weight[:rows] = torch.from_numpy(weight).reshape(model.head.weight[:rows].shape)
    model.head.bias[:rows] = torch.from_numpy(layer[-1] - weight @ mean)


def _features(
    model: Classifier,
    data: TrainingSet,
    indices: np.ndarray,
    device: Device,
    checkpoint: Checkpoint,
) -> np.ndarray:
    model.eval()
    progress, sets = checkpoint.load()
    done = progress.get("images", 0)
    features = sets["probe"]["features"] if done else None
    todo = batches(indices[done:], device.images_at_once)
    for batch in track(todo, "Features", len(todo)):
        with device.autocast():
            rows = model.outputs(device.pixels(data.store, batch))[1]
        if features is None:
            features = torch.zeros(len(indices), rows.shape[1])
        features[done : done + len(batch)] = rows.cpu()
        done += len(batch)
        if checkpoint.due or done == len(indices):
            checkpoint.save({"images": done}, probe={"features": features})
    assert features is not None
    return features.numpy()
