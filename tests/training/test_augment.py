import numpy as np
import torch
from support import photograph

from swinecat.training.augment import augment


def test_each_copy_differs_and_is_still_a_disc_on_black():
    pixels = torch.from_numpy(np.stack([photograph(size=(64, 64))] * 32))
    torch.manual_seed(0)
    varied = augment(pixels)
    assert varied.shape == pixels.shape and 0 <= varied.min() <= varied.max() <= 255
    assert len(varied.mean(dim=(1, 2, 3)).unique()) == 32
    assert varied[:, 0, 0].max() < 1 and varied[:, 32, 32, 0].min() > 100
