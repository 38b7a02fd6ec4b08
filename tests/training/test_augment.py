from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import eye

from swinecat.images.quality import FAULTS, GATE
from swinecat.training.device import Device
from swinecat.training.inputs import cameras, faults
from swinecat.training.inputs.batches import Batches
from swinecat.training.inputs.specks import add_specks
from swinecat.training.recipes import RECIPES

EYE = np.asarray(eye(0, size=160))
BEST = RECIPES["best"].fine_tuning


def test_each_copy_differs_and_is_still_a_disc_on_black():
    random = np.random.default_rng(0)
    varied = np.stack([cameras.develop(cameras.reframe(EYE, random), random) for _ in range(32)])
    assert len(set(varied.mean(axis=(1, 2, 3)))) == 32
    assert varied[:, 0, 0].max() < 25 < varied[:, 76:84, 76:84, 0].mean(axis=(1, 2)).min()


@given(st.sampled_from(faults.WITH_MILD_FORMS), st.integers(0, 10**6))
def test_a_mild_fault_keeps_more_of_the_vessels_than_a_severe_one(fault, seed):
    def vessels_kept(severity):
        spoiled = faults.spoil(EYE, fault, severity, np.random.default_rng(seed))
        ours, theirs = (np.diff(p[30:-30, 30:-30, 1].astype(float)).ravel() for p in (spoiled, EYE))
        return ours @ theirs / (theirs @ theirs)

    assert vessels_kept(0.1) > 0.6 > vessels_kept(1)


@given(
    st.sampled_from(list(faults.FAULTS)),
    st.sampled_from([32, 65]),
    st.integers(0, 10**6),
    st.booleans(),
)
def test_any_picture_can_be_spoiled_and_every_fault_has_advice(fault, side, seed, black):
    pixels = np.asarray(eye(1, size=side)) * np.uint8(not black)
    spoiled = faults.spoil(pixels, fault, 0.8, np.random.default_rng(seed))
    assert (
        (spoiled.shape, spoiled.dtype) == (pixels.shape, np.uint8)
        and fault in FAULTS
        and fault in GATE
    )


@given(st.integers(0, 10**6))
def test_specks_are_few_stay_in_the_field_and_dust_is_never_the_colour_of_blood(seed):
    clean = np.zeros((448, 448, 3), np.uint8)
    clean[48:-48, 48:-48] = 200, 100, 50
    specked = add_specks(clean, np.random.default_rng(seed))
    assert not specked[clean == 0].any() and (specked != clean).mean() < 0.15
    red, green, _ = np.moveaxis(specked[48:-48, 48:-48].astype(int), -1, 0)
    assert (2 * green >= red - 6).all()


def test_specks_reach_the_share_of_pictures_that_a_recipe_asks_for(prepared, monkeypatch):
    marked = []
    monkeypatch.setattr(
        "swinecat.training.inputs.batches.add_specks",
        lambda *job: marked.append((add_specks(*job) != job[0]).any()) or job[0],
    )
    Batches(prepared, replace(BEST, specked=0.5), Device()).varied(
        np.arange(200) % 60, np.arange(200)
    )
    assert len(marked) == pytest.approx(100, abs=20) and np.mean(marked) > 0.8


def test_a_spoiled_picture_teaches_the_gate_and_no_disease(prepared):
    batch = Batches(prepared, replace(BEST, spoiled=0.3), Device()).varied(
        np.arange(600) % 60, np.arange(600)
    )
    assert (batch.states > 0).float().mean().item() == pytest.approx(0.3, abs=0.05)
    assert (batch.targets.isnan().all(dim=1) == (batch.states > 0)).all()


def test_a_small_source_is_heard_and_its_odds_earn_nothing(prepared):
    small = np.array(
        [s.labels == ("Myopia",) and n % 4 == 0 for n, s in enumerate(prepared.samples)]
    )
    samples = [
        replace(sample, source=own) for sample, own in zip(prepared.samples, small, strict=True)
    ]
    data = replace(prepared, data=replace(prepared.data, samples=samples))
    batches, sizes = Batches(data, BEST, Device()), np.bincount(small[data.indices("train")])
    drawn = np.concatenate([batches.order(np.random.default_rng(seed)) for seed in range(50)])
    assert small[drawn].mean() == pytest.approx(sizes[1] ** 0.5 / (sizes**0.5).sum(), abs=0.01)
    assert data.source_offsets[small][0].argmax() == data.source_offsets[~small][0].argmin() == 2
    assert not prepared.source_offsets.any()
