"""IDRiD's layout (Porwal et al. 2018): the tables' folder stands beside that of the images."""

from pathlib import Path

from swinecat.images.kinds import names_images


def image_folders_beside(folder: Path) -> list[Path]:
    siblings = sorted(folder.resolve().parent.iterdir())
    return [other for other in siblings if names_images(other.name) and other.is_dir()]
