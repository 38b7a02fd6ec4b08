"""Getting EDID into a folder of class folders."""

import re
import shutil
import zlib
from collections.abc import Iterator
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

from swinecat.common.errors import SwinecatError
from swinecat.common.progress import log, track
from swinecat.data.sources import edid
from swinecat.data.sources.download import DownloadError, download, file_sha256, read_json
from swinecat.images.find import find_images
from swinecat.images.kinds import is_image_name
from swinecat.labels.names import match

MAX_UNPACKED_BYTES = 20 * 2**30  # the release is under 5 GB
_PLAIN_NAME = re.compile(r"\w[^\\/:\x00]*")


def fetch_edid(
    target: Path,
    release: edid.Release,
    *,
    archive: Path | None = None,
    listing: str = edid.LISTING,
    verify: bool = True,
) -> int:
    """Fill `target` from `archive`, or from a download, and return the number of images."""
    staging, downloaded = target / ".unpacking", target / f".{release.word}.zip"
    ready = target / ".unpacked"  # complete and checked, and waiting to be moved into place
    if not ready.exists():
        if any((target / name).exists() for name in edid.CLASSES):
            if _digest(target) != release.digest:
                raise SwinecatError(
                    f"{target} already has class folders, which are not EDID's whole "
                    f"{release.word} set. Choose an empty folder."
                )
            log.info("%s already holds the set, and its checksums are right.", target)
            return release.images
        target.mkdir(parents=True, exist_ok=True)
        if archive is None:
            _download(listing, release, downloaded)
        shutil.rmtree(staging, ignore_errors=True)
        try:
            images = _unpack(archive or downloaded, release, staging)
            if verify and _digest(staging) != release.digest:
                raise SwinecatError(
                    f"The archive's {images:,} images are not the {release.images:,} of EDID's "
                    f"{release.word} set, version 1: the checksums differ. Download it again "
                    f"from {edid.PAGE}, or add --no-verify to take it as it is."
                )
            staging.rename(ready)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
    for folder in ready.iterdir():
        folder.rename(target / folder.name)
    ready.rmdir()
    downloaded.unlink(missing_ok=True)
    return sum(1 for _ in _images(target))


def _download(listing: str, release: edid.Release, target: Path) -> None:
    by_hand = f"Or download the archive from {edid.PAGE} and give it with --archive."
    try:
        row = next(row for row in read_json(listing) if release.word in row["filename"].lower())
        details = row["content_details"]
        download(details["download_url"], target, int(row["size"]), details["sha256_hash"])
    except DownloadError as error:
        raise SwinecatError(f"{error} {by_hand}") from error
    except (StopIteration, KeyError, TypeError, ValueError) as error:
        raise SwinecatError(
            f"{listing} does not list the {release.word} set. Try again later. {by_hand}"
        ) from error


def _unpack(archive: Path, release: edid.Release, staging: Path) -> int:
    """Write each wanted image as CLASS/NAME. No other part of a path in the archive is used."""
    staging.mkdir(exist_ok=True)
    other = ({edid.AUGMENTED.word, edid.ORIGINAL.word} - {release.word}).pop()
    try:
        with ZipFile(archive) as zipped:
            entries = [
                entry
                for entry in zipped.infolist()
                if other not in entry.filename.lower() and "__MACOSX" not in entry.filename
            ]
            if sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
                raise SwinecatError(f"{archive} unpacks to far more than EDID. Download it again.")
            inner = [
                e for e in entries if re.search(rf"{release.word}.*\.zip$", e.filename.lower())
            ]
            if inner and archive.parent != staging:  # "Download all" wraps each set's own archive
                _copy(zipped, inner[0], staging / ".inner")
                images = _unpack(staging / ".inner", release, staging)
                (staging / ".inner").unlink()
                return images
            wanted = dict(_destinations(entries))
            for place, entry in track(wanted.items(), "Unpacking", len(wanted)):
                _copy(zipped, entry, staging / place)
    except (BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise SwinecatError(
            f"{archive} is no whole zip file ({error}). Download it again."
        ) from error
    if not wanted:
        raise SwinecatError(
            f"{archive} holds no class folder of EDID's {release.word} set. "
            "--original chooses the original set; the default is the augmented one."
        )
    return len(wanted)


def _destinations(entries: list[ZipInfo]) -> Iterator[tuple[Path, ZipInfo]]:
    classes = list(edid.CLASSES)
    trails = [["", *entry.filename.replace("\\", "/").split("/")][-2:] for entry in entries]
    known = match((folder for folder, _ in trails), classes)
    for (folder, name), entry in zip(trails, entries, strict=True):
        if folder in known and is_image_name(name) and _PLAIN_NAME.fullmatch(name):
            yield Path(classes[known[folder]], name), entry


def _copy(zipped: ZipFile, entry: ZipInfo, target: Path) -> None:
    target.parent.mkdir(exist_ok=True)
    with zipped.open(entry) as source, target.open("wb") as file:
        shutil.copyfileobj(source, file)


def _images(root: Path) -> Iterator[tuple[str, Path]]:
    for name in edid.CLASSES:
        if (root / name).is_dir():
            yield from ((name, Path(path)) for path in find_images(str(root / name)))


def _digest(root: Path) -> str:
    images = list(_images(root))
    checked = track(images, "Verifying", len(images))
    return edid.digest((name, file_sha256(path)) for name, path in checked)
