"""Whether a picture is a fundus photograph that can be graded.

The checks use what every fundus photograph has, whatever the disease or the camera: a round
aperture with a crisp edge, a warm and even colour, and fine, faint detail. A cataract dims the
detail at every scale and leaves the edge crisp, whereas blur removes the finest scale first.
"""

import numpy as np

SIZE = 112  # the side of the picture that is checked

_NO_FUNDUS = "this is not a fundus photograph; give a colour photograph of the retina"
# In the order in which they are reported.
FAULTS = {
    "small": "too small to grade; give the photograph at the size that the camera saved",
    "clutter": _NO_FUNDUS,
    "dark": "too dark; raise the flash, or let the pupil widen, and take it again",
    "glare": "washed out; lower the flash, shut out stray light, and take it again",
    "colour": _NO_FUNDUS,
    "blank": "no retina can be seen; check the lens cap and the alignment, and take it again",
    "blur": "blurred or hazy; focus on the vessels, clean the lens, and take it again",
    "shadow": "partly in shadow; centre on the pupil, let it widen, and take it again",
    "covered": "hidden by a lid or lashes; ask for a wide open eye, and take it again",
    "aim": "the disc and macula are out of the frame; guide the gaze, and take it again",
    "outside": "this shows the outside of the eye; move in until the retina is seen",
}
CAUTIONS = {
    "grey": "the photograph has no colour, unlike those that the model learned from",
    "channel": "the photograph lacks one of red, green and blue; give the camera's own file",
}
CHECKS = (*FAULTS, *CAUTIONS)
HAND_SET = ("small", "clutter", "dark", "glare", "colour", "blank", "blur", *CAUTIONS)
# What a network's gate tells apart, and the hand-set checks that it then replaces.
GATE = ("gradable", "blur", "dark", "glare", "shadow", "covered", "aim", "outside", "clutter")
LEARNED_INSTEAD = ("dark", "glare", "blur", "clutter", "colour", "blank")

_LEAST_ACROSS = 150  # pixels; below it, the disc is under 25 and a haemorrhage under one

_RADII = np.hypot(*(np.mgrid[:SIZE, :SIZE] + 0.5 - SIZE / 2)) / (SIZE / 2)
_MIDDLE = np.flatnonzero(_RADII < 0.7)  # lit even where the field is cut off at top and bottom
_MIDDLE_OF_BLURRED = np.flatnonzero(_RADII[4:-4, 4:-4] < 0.7)


def severities(field: np.ndarray, across: float) -> np.ndarray:
    """For each of `CHECKS`, how far the picture goes towards failing it. 1 is the usual limit.

    Args:
        field: The field of view in a black square: SIZE x SIZE x 3, uint8.
        across: The field's width in the photograph, in pixels.
    """
    planes = np.ascontiguousarray(field.transpose(2, 0, 1), np.float32)
    middle = planes.reshape(3, -1).take(_MIDDLE, axis=1)
    red, green, blue = middle
    total = red + green + blue + 12
    warmth, blush = (red - blue) / total, (red - green) / total
    colourfulness = float(np.abs(warmth).mean() + np.abs(blush).mean())
    light = (planes[0] + 2 * planes[1]) / 3
    fine, coarse, texture = _detail(light)

    # A picture with no aperture may be a crop of a retina, but gets no benefit of the doubt.
    framed = _has_aperture(planes.max(axis=0))
    grey = framed and colourfulness < 0.01 and fine > 0.02
    # The line that best parts blurred photographs from those taken through a cataract.
    softness = 0.245 * coarse**0.71 / (fine + 1e-6)
    found = {
        "small": _LEAST_ACROSS / across,
        "clutter": max(
            coarse / (0.14 if framed else 0.07),
            texture / (0.031 if framed else 0.017),
            (warmth.std() + blush.std()) / (0.34 if framed else 0.24),
        ),
        "dark": 40 / (middle.max(axis=0).mean() + 1),
        "glare": max(middle.min(axis=0).mean() / (168 if framed else 145), green.mean() / 235),
        "colour": 0 if grey else 1 + 4 * ((0.03 if framed else 0.11) - warmth.mean()),
        "blank": (0.001 if framed else 0.012) / (fine + 1e-4),
        "blur": max(softness, min(1.35 * softness, 0.37 / _edge_crispness(light), coarse / 0.005)),
        "grey": 0.01 / (colourfulness + 1e-3),
        "channel": 0.02 / (middle.mean(axis=1).min() / total.mean() * 10 + 1e-3),
    }
    return np.array([found.get(name, 0) for name in CHECKS], np.float32)  # some need a network


def _smooth(plane: np.ndarray) -> np.ndarray:
    rows = plane[:-2] + plane[1:-1] + plane[2:]
    return (rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]) * np.float32(1 / 9)


def _detail(light: np.ndarray) -> tuple[float, float, float]:
    """The contrast of the strongest fine detail, and of the strongest and usual coarser detail."""
    soft = _smooth(light)
    softer = _smooth(_smooth(_smooth(soft)))
    fine, coarse = (
        np.sort(np.abs(band.take(_MIDDLE_OF_BLURRED)))
        for band in (light[4:-4, 4:-4] - soft[3:-3, 3:-3], soft[3:-3, 3:-3] - softer)
    )
    level, strong = light.take(_MIDDLE).mean() + 2, len(fine) * 95 // 100
    return fine[strong] / level, coarse[strong] / level, coarse[len(fine) // 2] / level


def _edge_crispness(light: np.ndarray) -> float:
    """How much of a line's greatest rise in five pixels comes in one, for the usual line."""
    shares = []
    for lines in (light[:, 24:-24], light[24:-24].T):
        step, rise = (np.abs(lines[gap:] - lines[:-gap]).max(axis=0) for gap in (1, 5))
        shares.append(np.sort((step + 0.1) / (rise + 0.1))[len(step) // 3])
    return min(shares)


def _has_aperture(brightness: np.ndarray) -> bool:
    """Whether three corners of the picture, inside its black square, are dark."""
    dark = brightness < max(6.0, 0.15 * brightness.take(_MIDDLE).mean())
    rows, columns = (np.flatnonzero(~dark.all(axis=axis)) for axis in (1, 0))
    if not rows.size:
        return False
    picture = dark[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    ends = (slice(None, 6), slice(-6, None))
    return sum(picture[down, across].mean() > 0.7 for down in ends for across in ends) >= 3
