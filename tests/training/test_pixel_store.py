import shutil
import tracemalloc
from contextlib import closing

import numpy as np
import pytest
from PIL import ImageOps
from support import class_folders, eye, photograph, save

from swinecat.data.readers.dataset import read_data
from swinecat.data.tasks import task_of
from swinecat.images.preprocess import Framing
from swinecat.repeats.search import Search, find_repeats
from swinecat.training.inputs.pixel_store import PixelStore
from swinecat.training.inputs.preparing import Protocol, prepare


def test_an_unreadable_file_is_named_and_shifts_no_other(tmp_path, caplog):
    paths = [str(save(tmp_path / f"{seed}.png", photograph(seed=seed))) for seed in range(4)]
    (tmp_path / "1.png").write_bytes(b"junk")
    framing = Framing("centre", 32)
    with closing(PixelStore(paths, framing, tmp_path)) as store:
        assert (store.kept, [name for name, _ in store.unreadable]) == ([0, 2, 3], [paths[1]])
        assert np.array_equal(store.batch([2, 1]), [framing.pixels(paths[i]) for i in (3, 2)])
    assert paths[1] in caplog.text


def test_mean_and_deviation_are_those_of_the_chosen_pixels(prepared):
    chosen = prepared.indices("val")
    pixels = prepared.store.batch(chosen).reshape(-1, 3) / 255
    expected = [pixels.mean(axis=0), pixels.std(axis=0)]
    np.testing.assert_allclose(prepared.store.mean_and_std(chosen), expected, atol=1e-4)


def test_kept_pixels_are_used_unless_they_or_a_photograph_have_changed(tmp_path, monkeypatch):
    paths = [str(save(tmp_path / f"{seed}.png", photograph(seed=seed))) for seed in range(3)]
    (tmp_path / "0.png").write_bytes(b"junk")
    framing, decoded, read = Framing("centre", 32), [], PixelStore._read
    monkeypatch.setattr(PixelStore, "_read", lambda *given: decoded.append(1) or read(*given))

    def decodings():
        decoded.clear()
        with closing(PixelStore(paths, framing, tmp_path)) as store:
            assert np.array_equal(store.batch([0, 1]), [framing.pixels(p) for p in paths[1:]])
            assert [name for name, _ in store.unreadable] == paths[:1]
        return len(decoded)

    assert [decodings(), decodings()] == [2, 0]
    pixels, note = sorted(tmp_path.glob("decoded-*"))
    assert not (pixels.stat().st_mode | note.stat().st_mode) & 0o077
    for file in (pixels, note):
        file.write_bytes(bytes(file.stat().st_size))  # as a power cut can leave it
        assert [decodings(), decodings()] == [2, 0]
    save(tmp_path / "1.png", photograph(seed=9))
    assert decodings() == 2


def test_pixels_are_not_held_in_memory(tmp_path):
    paths = [str(save(tmp_path / "eye.png"))] * 1000
    tracemalloc.start()
    with closing(PixelStore(paths, Framing(), tmp_path)):
        _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 0.5 * len(paths) * 224 * 224 * 3


def test_copies_of_a_file_stay_on_one_side_unless_the_split_is_random(tmp_path, caplog):
    class_folders(tmp_path, each=10)
    for file in list(tmp_path.glob("*/*.png")):
        shutil.copy(file, file.with_stem(file.stem + " copy"))
    data = read_data(tmp_path)
    with closing(PixelStore(data.paths, Framing("centre", 32), tmp_path)) as store:
        grouped = prepare(data, store, task_of(data), Protocol(), find_repeats(data.paths))[""]
        assert len(set(zip(store.checksums, grouped.parts, strict=True))) == 30
        assert "leaks" not in caplog.text
        prepare(data, store, task_of(data), Protocol("random"), find_repeats(data.paths))
        assert "leaks" in caplog.text


@pytest.mark.parametrize("suffix", ["jpg", "png"])
def test_a_search_alongside_decodes_nothing_again_and_finds_the_same(suffix, tmp_path, monkeypatch):
    pictures = [eye(1), eye(2), eye(1).rotate(9)]
    paths = [str(save(tmp_path / f"{n}.{suffix}", picture)) for n, picture in enumerate(pictures)]
    monkeypatch.setenv("SWINECAT_CACHE", str(tmp_path / "alone"))
    alone, loads, turn = find_repeats(paths), [], ImageOps.exif_transpose
    monkeypatch.setenv("SWINECAT_CACHE", str(tmp_path / "together"))
    monkeypatch.setattr(ImageOps, "exif_transpose", lambda i, **how: loads.append(turn(i, **how)))
    search = Search(paths)
    PixelStore(paths, Framing("field", 224), tmp_path, search).close()
    assert search.result() == alone and len(set(alone.eyes())) == 2 and len(loads) == 3
