import torch
from support import TINY

import swinecat
from swinecat.folder.manifest import read_manifest
from swinecat.labels.kinds import OneClass
from swinecat.models.classifier import Classifier
from swinecat.training.fitting.distillation import Teacher
from swinecat.training.inputs.batches import Batch


def test_the_loss_is_least_where_the_student_is_the_teacher():
    torch.manual_seed(0)
    model = Classifier(swinecat.create_model(num_classes=3, **TINY), [0] * 3, [1] * 3)
    teacher, pixels = Teacher(model, OneClass(tuple("ABC"))), torch.rand(1, 32, 32, 3) * 255
    batch = Batch(pixels, *[None] * 4)
    last, logits = model.network.forward_features(model.normalise(pixels)), model(pixels)
    least = teacher.losses(batch, last, logits)
    assert least < teacher.losses(batch, last * 1.1, logits)
    assert least < teacher.losses(batch, last, logits + torch.tensor([0.5, 0, 0]))


def test_a_model_is_cut_down_and_can_be_started_from(cli, tiny_model, photographs, tmp_path):
    command = ["train", photographs, "--from", tiny_model, "--out", tmp_path / "small"]
    assert "at most 2,2" in cli(*command, "--depths", "1,1,1").err
    assert cli(*command, "--depths", "1,1", "--epochs", "2", "--no-int8").status == 0
    small, whole = read_manifest(tmp_path / "small"), read_manifest(tiny_model)
    assert small.architecture["parameters"] < 0.6 * whole.architecture["parameters"]
    assert small.metrics["test"]["accuracy"] == 1
    again = ["--from", tmp_path / "small", "--depths", "1,2", "--out", tmp_path / "no"]
    assert "at most 1,1" in cli("train", photographs, *again).err
