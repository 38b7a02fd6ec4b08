from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from swinecat.common.groups import linked, members
from swinecat.data.samples import Sample
from swinecat.data.splits import parts as dealt
from swinecat.data.splits.dealing import Deck

eyes = st.lists(st.tuples(st.sampled_from("ABCD"), st.integers(0, 25)), min_size=1, max_size=80)


def split(labels, groups, checksums, seed, given=None):
    return dealt.split(Deck([[label] for label in labels], groups, checksums, seed), given)


def folds(labels, groups, checksums, seed, k):
    return dealt.folds(Deck([[label] for label in labels], groups, checksums, seed), k)


def deal_samples(samples):
    numbers = range(len(samples))
    deck = Deck(dealt.strata_of(samples), numbers, list(map(str, numbers)), 0)
    return dealt.split(deck, [s.part for s in samples], [s.source for s in samples])


def deal(rows, seed=0, given=None):
    labels, patients = zip(*rows, strict=True)
    return split(labels, patients, [f"{index:04}" for index in range(len(rows))], seed, given)


@given(eyes, st.integers(0, 9))
def test_no_patient_is_on_two_sides_and_every_class_is_trained_on(rows, seed):
    parts = deal(rows, seed)
    assert all(len({parts[i] for i in group}) == 1 for group in members(p for _, p in rows))
    trained = {label for (label, _), part in zip(rows, parts, strict=True) if part == "train"}
    assert trained == {label for label, _ in rows}


@given(eyes, st.randoms())
def test_the_order_of_the_rows_has_no_effect(rows, random):
    order = random.sample(range(len(rows)), len(rows))
    labels, patients = zip(*(rows[index] for index in order), strict=True)
    shuffled = split(labels, patients, [f"{index:04}" for index in order], 0)
    assert shuffled == [deal(rows)[index] for index in order]


@pytest.mark.parametrize("eyes_each", [1, 2])
def test_each_class_is_split_80_10_10(eyes_each):
    sizes = {"A": 1000, "B": 300, "C": 40}
    labels = [label for label, size in sizes.items() for _ in range(size)]
    parts = deal([(label, index // eyes_each) for index, label in enumerate(labels)])
    shares = {"train": 8, "val": 1, "test": 1}
    wanted = {
        (c, part): n * tenths // 10 for c, n in sizes.items() for part, tenths in shares.items()
    }
    assert Counter(zip(labels, parts, strict=True)) == wanted


def test_three_images_are_enough_to_reach_every_part():
    assert sorted(deal([("A", 0), ("A", 1), ("A", 2)])) == ["test", "train", "val"]


@given(eyes, st.integers(2, 5))
def test_folds_test_each_image_once_and_keep_patients_together(rows, k):
    labels, patients = zip(*rows, strict=True)
    assume(k <= len(set(patients)))
    splits = folds(labels, patients, [str(index) for index in range(len(rows))], 0, k)
    assert (np.array(splits) == "test").sum(axis=0).tolist() == [1] * len(rows)
    for parts in splits:
        assert len(set(zip(patients, parts, strict=True))) == len(set(patients))
        assert "test" in parts


def test_folds_are_stratified():
    labels = ["A"] * 100 + ["B"] * 10
    for parts in folds(labels, range(110), [str(index) for index in range(110)], 0, 5):
        held = Counter(zip(labels, parts, strict=True))
        assert (held["A", "test"], held["B", "test"], held["B", "val"]) == (20, 2, 1)


def test_the_seed_decides():
    rows = [("A", index) for index in range(50)]
    assert deal(rows, 1) == deal(rows, 1)
    times_tested = (np.array([deal(rows, seed) for seed in range(200)]) == "test").sum(axis=0)
    assert 5 < times_tested.min() <= times_tested.max() < 40  # each image has its tenth of a chance


def test_five_patients_who_each_have_both_classes_reach_every_part():
    rows = [(label, patient) for patient in range(5) for label in "AAAABBBB"]
    assert Counter(deal(rows)) == {"train": 24, "val": 8, "test": 8}


def test_each_finding_of_each_source_is_balanced():
    random = np.random.default_rng(0)
    samples = [
        Sample(
            "", tuple(np.compress(random.random(3) < [0.5, 0.2, 0.08], list("ABC"))), source=source
        )
        for source in ["big"] * 2000 + ["small"] * 300
    ]
    held = Counter(
        (s.source, label, part)
        for s, part in zip(samples, deal_samples(samples), strict=True)
        for label in s.labels
    )
    for source, label in {key[:2] for key in held}:
        train, val, test = (held[source, label, part] for part in ("train", "val", "test"))
        assert [val, test] == pytest.approx([(train + val + test) / 10] * 2, abs=1.5, rel=0.05)


def test_a_blank_cell_changes_nothing_and_a_source_with_no_split_gets_one():
    given = [None, *["train"] * 89, *["test"] * 10]
    samples = [Sample("", ("A",), part=part, source="a") for part in given]
    assert Counter(deal_samples(samples)) == {"train": 80, "val": 10, "test": 10}
    samples += [Sample("", ("A",), source="b")] * 50
    assert Counter(deal_samples(samples)[100:]) == {"train": 40, "val": 5, "test": 5}
    assert "test" not in deal_samples(samples[:90])


@given(eyes, st.data())
def test_a_given_split_is_kept(rows, data):
    sides = st.sampled_from(["train", "val", "test", None])
    own = ["val", *(data.draw(sides) for _ in rows[1:])]
    assert all(mine in (None, part) for mine, part in zip(own, deal(rows, 0, own), strict=True))


def test_validation_comes_out_of_training_where_none_is_given():
    parts = deal([("A", index) for index in range(100)], 0, ["train"] * 90 + ["test"] * 10)
    assert Counter(parts[:90]) == {"train": 80, "val": 10}
    assert parts[90:] == ["test"] * 10


@given(st.lists(st.tuples(*[st.none() | st.integers(0, 8)] * 2), min_size=1, max_size=20))
def test_groups_are_scipys_connected_components(rows):
    from scipy.sparse.csgraph import connected_components

    touching = [
        [any(x is not None and x == y for x, y in zip(a, b, strict=True)) for b in rows]
        for a in rows
    ]
    _, expected = connected_components(np.array(touching))
    assert members(linked(*zip(*rows, strict=True))) == members(expected)
