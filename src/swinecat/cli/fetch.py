"""`swinecat fetch`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import swinecat
from swinecat.common.text import count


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
    from swinecat.data.sources.edid import PAGE

    images = swinecat.fetch(
        name, folder, archive=archive, original=original, url=url, verify=verify
    )
    print(f"{count(images, 'image')} of EDID (CC BY 4.0, {PAGE}) in {folder}")
