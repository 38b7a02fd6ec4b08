import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageOps
from scipy.cluster.hierarchy import DisjointSet
from support import eye

import swinecat
from swinecat.common.groups import leaders, members
from swinecat.repeats.align import Match, align
from swinecat.repeats.matching import Link, Verdict, find_links, judge, settle
from swinecat.repeats.vessel_maps import map_vessels

RETINA = Image.open(swinecat.EXAMPLE).resize((500, 500))
WEAK = Match(inliers=14, likeness=0.35, travel=20)


def groups_of(images):
    prints, groups = [map_vessels(image) for image in images], DisjointSet(range(len(images)))
    for link in find_links(len(prints), prints.__getitem__):
        groups.merge(link.first, link.second)
    return [group for group in members(leaders(groups)) if len(group) > 1]


@settings(max_examples=25)
@given(
    st.integers(-30, 30),
    st.tuples(st.integers(-50, 50), st.integers(-50, 50)),
    st.integers(-60, 50),
    st.booleans(),
    st.tuples(st.integers(400, 480), st.integers(400, 480)),
)
def test_any_altered_copy_of_a_real_photograph_matches(angle, shift, zoom, mirrored, size):
    copy = RETINA.rotate(angle, Image.Resampling.BILINEAR, translate=shift)
    copy = copy.crop((zoom, zoom, 500 - zoom, 500 - zoom)).resize(size)
    copy = ImageOps.mirror(copy) if mirrored else copy
    match = align(map_vessels(RETINA), map_vessels(copy), mirrored)
    assert (judge(match), match.mirrored) == (Verdict.SURE, mirrored)


def test_copies_are_found_among_enough_eyes_to_need_the_index():
    eyes = [eye(seed) for seed in range(60)]
    copies = [ImageOps.mirror(eyes[3].rotate(25)), eyes[40].rotate(180)]
    assert groups_of(eyes + copies) == [[3, 60], [40, 61]]


def test_another_photograph_is_found_behind_a_crowd_of_copies():
    light = (
        np.linspace(0.4, 1.2, 400)[:, None, None] * (1 + 0.1 * np.sin(np.arange(400) / 9))[:, None]
    )
    again = Image.fromarray(
        (np.asarray(eye(0).rotate(5, translate=(50, 0))) * light).astype(np.uint8)
    )
    crowd = [image.rotate(angle) for image in (eye(0), again) for angle in range(0, 30, 3)]
    assert groups_of([*crowd, eye(1), eye(2)]) == [list(range(20))]


def test_dust_on_the_lens_joins_no_eyes_even_through_copies():
    hazy = [eye(seed, vessels=0, dust=99) for seed in range(3)]
    assert judge(align(map_vessels(hazy[0]), map_vessels(hazy[1]), False)) is Verdict.CAMERA_MARKS
    copies = [image.rotate(20, Image.Resampling.BICUBIC) for image in hazy]
    assert groups_of(hazy + copies) == [[0, 3], [1, 4], [2, 5]]


def test_a_caption_joins_no_eyes():
    eyes = [eye(seed) for seed in range(4)]
    for image in eyes:
        ImageDraw.Draw(image).text((80, 260), "EYE CLINIC 2026\n45 deg colour", font_size=30)
    assert groups_of(eyes) == []


@pytest.mark.parametrize("size", [(1, 1), (3, 900), (300, 300)])
def test_blank_pictures_match_nothing(size):
    assert groups_of([Image.new("RGB", size, colour) for colour in ("black", "red", "white")]) == []


def test_a_chain_of_weak_links_does_not_fuse_and_a_clique_does():
    chain = [Link(index, index + 1, WEAK) for index in range(9)]
    clique = [Link(a, b, WEAK) for a, b in [(10, 11), (11, 12), (10, 12)]]
    groups = DisjointSet(range(13))
    settle(chain + clique, groups, share_marks=lambda *_: False)
    assert [len(group) for group in members(leaders(groups))] == [2, 2, 2, 2, 2, 3]
