import numpy as np
import pytest
from PIL import Image, ImageOps
from support import TINTS, photograph, save

import swinecat
from swinecat.images.preprocess import Framing


def spotted(reach=35):
    """A healthy eye, off centre in its frame, with one patch of Myopia's tint."""
    image = Image.new("RGB", (600, 400))
    image.paste(photograph(size=(400, 400)), (120, 0))
    image.paste(TINTS["Myopia"], (380 - reach, 130 - reach, 380 + reach, 130 + reach))
    return image


@pytest.mark.parametrize("crop", ["field", "centre"])
@pytest.mark.parametrize("own_maps", [True, False])
def test_the_heat_lies_on_the_lesion_in_the_upright_photograph(
    tiny_model, tmp_path, crop, own_maps
):
    model = swinecat.load(tiny_model)
    model.framing = Framing(crop, 64)
    if not own_maps:  # as for a ViT
        runtime = model.runtime
        model.runtime = lambda pixels: runtime(pixels)._replace(maps=None)
    turned = Image.Exif()
    turned[0x112] = 6
    maps = []
    for image in (spotted(), spotted(reach=0)):
        path = save(tmp_path / "a.png", image.rotate(90, expand=True), exif=turned)
        maps += model.explain(path, "myopia")
    added = np.subtract(*maps) * (np.asarray(spotted()).max(axis=2) > 100)
    assert np.argwhere(added > added.max() / 2).mean(axis=0) == pytest.approx((130, 380), abs=25)


def test_a_mirror_image_gets_the_mirrored_map_and_the_same_answer(tiny_model):
    model, pair = swinecat.load(tiny_model), [spotted(), ImageOps.mirror(spotted())]
    model.framing = Framing("field", 64, one_way=True)
    (one, other), maps = model.predict(pair), [model.explain(own, "myopia")[0] for own in pair]
    assert one.probabilities == other.probabilities
    np.testing.assert_allclose(maps[0], maps[1][:, ::-1], atol=1e-4)
    assert not np.allclose(maps[0], maps[1], atol=0.1)


def test_the_maps_add_up_to_the_answer(tiny_model):
    model = swinecat.load(tiny_model)
    logits, _, maps = model.runtime(model.framing.pixels(spotted()))
    np.testing.assert_allclose(maps.mean(axis=(0, 1)), logits, atol=0.1)


def test_no_file_takes_the_place_of_another(cli, tiny_model, tmp_path):
    names = ["eye.png", "a/eye.jpg", "b/EYE.png", "b/eye-2.png"]
    for seed, name in enumerate(names):
        save(tmp_path / name, photograph(seed=seed))
    (tmp_path / "bad.png").touch()
    original = (tmp_path / "eye.png").read_bytes()
    for _ in range(2):  # a second run redraws its own files, and adds none
        result = cli("explain", tmp_path, "--out", tmp_path, "--model", tiny_model)
        assert result.status == 1 and "bad.png" in result.err
        assert len(list(tmp_path.glob("*.npy"))) == len(result.out.splitlines()) == 4
    assert (tmp_path / "eye.png").read_bytes() == original
    assert (
        len(swinecat.load(tiny_model).predict(tmp_path)) == 5
    )  # no overlay passes for a photograph
    for file in tmp_path.glob("*.npy"):
        assert np.load(file).shape[::-1] == Image.open(file.with_suffix(".png")).size == (96, 80)
    assert (
        "Glaucoma"
        in cli("explain", tmp_path, "--out", tmp_path, "--model", tiny_model, "--class", "x").err
    )
