"""`swinecat.fetch`."""

import os
from pathlib import Path

from swinecat.common.errors import check_choice
from swinecat.data.sources import edid
from swinecat.data.sources.edid_archive import fetch_edid


def fetch(
    name: str,
    folder: str | os.PathLike[str],
    *,
    archive: str | os.PathLike[str] | None = None,
    original: bool = False,
    url: str | None = None,
    verify: bool = True,
) -> int:
    """Download and verify the paper's data, `edid`, into class folders. It returns their images.

    Args:
        archive: A zip file that was downloaded already.
        original: The set before augmentation, not the paper's.
        url: A mirror of the release's file list.
        verify: Check the images against the release's.
    """
    check_choice(("edid",), name=name)
    release, zipped = (
        edid.ORIGINAL if original else edid.AUGMENTED,
        Path(archive) if archive else None,
    )
    return fetch_edid(
        Path(folder), release, archive=zipped, listing=url or edid.LISTING, verify=verify
    )
