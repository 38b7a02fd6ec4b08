from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_sample_image
from support import readings_for

import swinecat
from swinecat.decision.novelty import Novelty
from swinecat.decision.verdicts import Judge
from swinecat.evaluation.fitting.familiarity import fit_familiar, with_camera
from swinecat.folder.trust import Trust
from swinecat.images.decode import opened
from swinecat.images.quality import CHECKS
from swinecat.labels.kinds import OneClass

TASK = OneClass(tuple("ABCD"), ("A",))
RANDOM = np.random.default_rng(0)
MIXING = RANDOM.normal(size=(40, 40)) * np.geomspace(1, 0.05, 40)[:, None]
TRAINED, HELD, NEW = (RANDOM.normal(size=(n, 40)) @ MIXING for n in (1000, 300, 1000))
OTHER = NEW + 1.5
FAMILIAR = fit_familiar(TRAINED, HELD, [0] * 300)


def marked(familiar, features):
    return (Novelty(familiar)(features) > 1).mean()


def test_another_camera_is_unfamiliar_until_it_is_added():
    assert marked(FAMILIAR, NEW) < 0.04 < 0.95 < marked(FAMILIAR, OTHER)
    assert marked(with_camera(FAMILIAR, OTHER[:100]), OTHER[100:]) < 0.06
    judge = Judge(TASK, Trust(familiar=FAMILIAR), [])
    verdicts = judge.verdicts(readings_for(np.zeros((1, 4)), OTHER[:1]))
    assert verdicts.status[0] == "uncertain" and "swinecat calibrate" in verdicts.why(0)


def test_no_centre_is_one_images_features():
    gaps = np.array(FAMILIAR["centres"])[:, None] - Novelty(FAMILIAR).scaled(TRAINED)
    assert np.abs(gaps).max(axis=2).min() > 0.3


def test_one_odd_picture_in_a_small_source_does_not_make_everything_familiar():
    familiar = fit_familiar(TRAINED, np.vstack([HELD, OTHER[:1]]), [0] * 260 + [1] * 41)
    assert marked(familiar, OTHER) > 0.95


def test_a_small_source_that_lies_further_out_is_still_familiar():
    familiar = fit_familiar(TRAINED, np.vstack([*[HELD] * 10, OTHER[:40]]), [0] * 3000 + [1] * 40)
    assert marked(familiar, OTHER[40:]) < 0.2


@given(st.floats(0.01, 100))
def test_the_strength_of_a_finding_makes_no_eye_unfamiliar(strength):
    np.testing.assert_allclose(*map(Novelty(FAMILIAR), (NEW[:9], strength * NEW[:9])), rtol=1e-5)


def test_a_picture_is_a_stray_only_if_both_unfamiliar_and_cluttered():
    readings = readings_for(9 * np.eye(4)[[0] * 4], np.vstack([NEW[:2], OTHER[:2]]))
    readings.severities[1::2, CHECKS.index("clutter")] = 1.2
    trust = Trust(familiar=FAMILIAR, limits={"small": 1})
    verdicts = Judge(TASK, replace(trust, rejects_strays=True), []).verdicts(readings)
    assert verdicts.cause.tolist() == ["", "", "unfamiliar", "clutter"]
    assert (verdicts.quality < 0.5).tolist() == [False, False, False, True]
    assert Judge(TASK, trust, []).verdicts(readings).cause[3] == "unfamiliar"


def test_the_starter_knows_an_eye_from_everyday_pictures_by_its_features():
    model, distances = swinecat.load(), []
    for picture in (swinecat.EXAMPLE, *map(load_sample_image, ("china.jpg", "flower.jpg"))):
        with opened(picture) as photograph:
            distances += model.judge.novelty(model.look(photograph).readings.features).tolist()
    assert distances[0] < 1 < min(distances[1:])
