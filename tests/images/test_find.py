from pathlib import Path

from swinecat.images.find import find_images


def test_images_are_found_in_order_and_clutter_is_not(tmp_path):
    images = ["a [1]/x..JPG", "a [1]/глаз.Png", "b.tiff"]
    clutter = [".DS_Store", "Thumbs.db", "__MACOSX/b.tiff", "._b.tiff", ".cache/c.jpg", "a.csv"]
    for name in images + clutter:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "a [1]" / "loop").symlink_to(tmp_path)
    assert [Path(path) for path in find_images(str(tmp_path))] == [tmp_path / n for n in images]
