from dataclasses import replace

import numpy as np
import pytest
import torch
from support import TINY, photograph

import swinecat
from swinecat.models.classifier import Classifier
from swinecat.training.augment import recolour, reframe
from swinecat.training.objective import Objective
from swinecat.training.recipes import RECIPES


def test_each_copy_differs_and_is_still_a_disc_on_black():
    images = torch.from_numpy(np.stack([photograph(size=(64, 64))] * 32)).permute(0, 3, 1, 2) / 255
    torch.manual_seed(0)
    varied = recolour(reframe(images))
    assert varied.shape == images.shape and 0 <= varied.min() <= varied.max() <= 1
    assert len(varied.mean(dim=(1, 2, 3)).unique()) == 32
    assert varied[:, :, 0, 0].max() < 0.01 and varied[:, 0, 32, 32].min() > 0.35


@pytest.mark.parametrize(("first", "share"), [("Diabetic_Retinopathy", 0.35), ("Glaucoma", 0)])
def test_lesions_go_only_into_healthy_eyes_and_make_them_diabetic(prepared, first, share):
    torch.manual_seed(0)
    data = replace(prepared, classes=[first, "Healthy", "Myopia"])
    model = Classifier(swinecat.create_model(num_classes=3, **TINY), [0] * 3, [1] * 3)
    pixels = torch.from_numpy(np.stack([photograph(size=(96, 96))] * 600))
    targets = torch.eye(3).repeat(200, 1)
    lesson = Objective(model, data, RECIPES["best"].fine_tuning).lesson(pixels, targets)
    relabelled = (lesson.targets != targets).any(dim=1)
    assert relabelled.sum() / 200 == pytest.approx(share, abs=0.08)
    assert targets[relabelled, 1].all() and lesson.targets[relabelled, 0].all()
    assert torch.equal(lesson.planted.amax(dim=(1, 2)) > 0, relabelled)
    assert lesson.weights[lesson.targets[:, 1] > 0].sum() == pytest.approx(200, rel=0.15)
