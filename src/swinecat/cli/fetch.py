"""`swinecat fetch`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from swinecat.text import count


class DataSet(StrEnum):
    edid = "edid"


def fetch(
    name: Annotated[DataSet, Argument(metavar="edid", help="The data set.")],
    folder: Annotated[Path, Argument(metavar="DIR", help="Where its class folders go.")],
    archive: Annotated[
        Path | None, Option(metavar="FILE", help="Unpack a zip file that you downloaded.")
    ] = None,
    original: Annotated[
        bool, Option("--original", help="The set before augmentation, not the paper's.")
    ] = False,
    url: Annotated[
        str | None, Option("--url", metavar="URL", help="A mirror of the release's file list.")
    ] = None,
    verify: Annotated[bool, Option(help="Check the images against the release's.")] = True,
) -> None:
    """Download and verify the paper's data."""
    from swinecat.data import edid
    from swinecat.data.fetch import fetch_edid

    release = edid.ORIGINAL if original else edid.AUGMENTED
    listing = url or edid.LISTING
    images = fetch_edid(folder, release, archive=archive, listing=listing, verify=verify)
    print(f"{count(images, 'image')} of EDID (CC BY 4.0, {edid.PAGE}) in {folder}")
