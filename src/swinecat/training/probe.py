"""Fitting the head alone, as a logistic regression on the frozen trunk's features."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from swinecat.data.prepared import Prepared
from swinecat.models.classifier import Classifier
from swinecat.progress import log, track
from swinecat.training.checkpoint import Checkpoint
from swinecat.training.device import Device, batches
from swinecat.training.loss import class_weights, image_weights, losses

_PENALTIES = (1000.0, 300.0, 100.0, 30.0, 10.0, 3.0, 1.0)


def fit_head(model: Classifier, data: Prepared, device: Device, checkpoint: Checkpoint) -> None:
    """Fit the model's last layer, with the penalty that gives the least validation loss."""
    train, val = data.indices("train"), data.indices("val")
    features = _features(model, data, np.concatenate([train, val]), device, checkpoint)
    mean = features[: len(train)].mean(dim=0)
    spread = features[: len(train)].std(dim=0, correction=0)
    spread = spread.clamp(min=0.01 * spread.mean().item() + 1e-12)
    x_train, x_val = features.sub_(mean).div_(spread).split([len(train), len(val)])
    y_train, y_val = (torch.from_numpy(data.present[part]).float() for part in (train, val))
    on_train, on_val = (image_weights(y, class_weights(y_train)) for y in (y_train, y_val))

    fits: list[tuple[float, Tensor, Tensor]] = []
    for penalty in track(_PENALTIES, "Fitting the head", len(_PENALTIES)):
        weight, bias = logistic_regression(x_train, y_train, on_train, penalty, data.multi_label)
        each = losses(F.linear(x_val, weight, bias), y_val, data.multi_label)
        loss = float(each @ on_val / on_val.sum())
        if fits and loss > fits[-1][0]:
            break
        fits.append((loss, weight, bias))
    loss, weight, bias = fits[-1]
    log.info("Fitted the head: validation loss %.4f", loss)
    with torch.no_grad():
        model.head.weight.copy_((weight / spread).view_as(model.head.weight))
        model.head.bias.copy_(bias - (weight / spread) @ mean)


def logistic_regression(
    x: Tensor, targets: Tensor, image_weight: Tensor, penalty: float, multi_label: bool
) -> tuple[Tensor, Tensor]:
    """The weight and bias that minimise the summed loss + `penalty` x half the weight squared."""
    weight = x.new_zeros(targets.shape[1], x.shape[1], requires_grad=True)
    bias = x.new_zeros(targets.shape[1], requires_grad=True)
    solver = torch.optim.LBFGS(
        [weight, bias], max_iter=300, history_size=10, line_search_fn="strong_wolfe"
    )

    def objective() -> Tensor:
        solver.zero_grad()
        loss = losses(F.linear(x, weight, bias), targets, multi_label) @ image_weight
        loss = (loss + penalty / 2 * weight.square().sum()) / len(x)
        loss.backward()
        return loss

    solver.step(objective)
    return weight.detach(), bias.detach()


@torch.no_grad()
def _features(
    model: Classifier, data: Prepared, indices: np.ndarray, device: Device, checkpoint: Checkpoint
) -> Tensor:
    model.eval()
    progress, sets = checkpoint.load()
    done = progress.get("images", 0)
    features = sets["probe"]["features"] if done else None
    todo = batches(indices[done:], device.images_at_once)
    for batch in track(todo, "Features", len(todo)):
        with device.autocast():
            rows = model.features(device.pixels(data.store, batch))
        if features is None:
            features = torch.zeros(len(indices), rows.shape[1])
        features[done : done + len(batch)] = rows.cpu()
        done += len(batch)
        if checkpoint.due or done == len(indices):
            checkpoint.save({"images": done}, probe={"features": features})
    assert features is not None
    return features
