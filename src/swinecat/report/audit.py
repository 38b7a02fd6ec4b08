"""The audit's page, with the images of each eye side by side and aligned."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from markupsafe import Markup
from PIL import Image

from swinecat.common.errors import UnreadableImageError
from swinecat.common.parallel import ordered_map
from swinecat.data.samples import Sample
from swinecat.evaluation.auditing.audit import AuditFindings, EyeGroup
from swinecat.images.decode import decode
from swinecat.images.field import field_square
from swinecat.repeats import vessel_maps
from swinecat.repeats.align import transform_between
from swinecat.report.audit_words import faults
from swinecat.report.page import jpeg_url, thumbnail, write_page

_MOST_GROUPS = 100
_MOST_EACH = 6
_MOST_SUSPECTS = 60
_SIDE = 360


class _Shown(NamedTuple):
    sample: Sample
    picture: Markup | None
    mirrored: bool


def write_audit(target: Path, title: str, samples: list[Sample], findings: AuditFindings) -> None:
    by_path = {sample.path: sample for sample in samples}
    worst_first = sorted(
        findings["groups"], key=lambda g: (not g["crosses_split"], not g["conflicting"])
    )
    groups, suspects = (
        worst_first[:_MOST_GROUPS],
        findings.get("suspect_labels", [])[:_MOST_SUSPECTS],
    )
    write_page(
        target,
        "audit.html",
        title=title,
        findings=findings,
        faults=faults(findings),
        shown=list(zip(groups, ordered_map(lambda g: _aligned(g, by_path), groups), strict=True)),
        suspects=[(suspect, thumbnail(suspect["image"], _SIDE)) for suspect in suspects],
    )


def _aligned(group: EyeGroup, by_path: dict[str, Sample]) -> list[_Shown]:
    """A few of a group's images, each turned to lie as the first does."""
    turned = dict(zip(group["images"], group["mirrored"], strict=True))
    chosen, shown, first = _varied([by_path[path] for path in group["images"]]), [], None
    for sample in chosen:
        mirrored = turned[sample.path] != turned[chosen[0].path]
        try:
            image = decode(sample.path, _SIDE)
        except UnreadableImageError:  # it has gone since it was read
            shown.append(_Shown(sample, None, mirrored))
            continue
        own, pixels = vessel_maps.map_vessels(image), np.asarray(field_square(image, _SIDE)[0])
        if first and (found := transform_between(own, first, mirrored)):
            scaled = found.transform * [1, 1, _SIDE / vessel_maps.SIZE]
            pixels = cv2.warpAffine(pixels, scaled, (_SIDE, _SIDE), flags=cv2.INTER_CUBIC)
        first = first or own
        shown.append(_Shown(sample, jpeg_url(Image.fromarray(pixels)), mirrored))
    return shown


def _varied(samples: list[Sample]) -> list[Sample]:
    """With each label and side of the split among them, if possible."""
    kinds = {(sample.summary, sample.part): sample for sample in reversed(samples)}
    return sorted(samples, key=lambda s: kinds[s.summary, s.part] is not s)[:_MOST_EACH]
