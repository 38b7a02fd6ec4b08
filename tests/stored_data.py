"""The data of the runs in tests/stored. BMP and whole numbers give the same bytes everywhere."""

import hashlib

import numpy as np
from PIL import Image

TINTS = {"DR": (200, 60, 30), "Healthy": (190, 150, 40), "Myopia": (130, 80, 130)}


def format_2_tables(folder, seed=0):
    """Writes the images, `one.csv` with a label for each, and `several.csv` with some pairs."""
    folder.mkdir(parents=True)
    rows, columns = np.ogrid[:80, :80]
    inside = (rows - 40) ** 2 + (columns - 40) ** 2 < 38**2
    names, lines = list(TINTS), {"one": [], "several": []}
    for n in range(120):
        own, other = names[n % 3], names[(n + 1) % 3]
        share = n * 37 % 60  # of the other tint, so that some answers are in doubt
        tint = (np.array(TINTS[own]) * (100 - share) + np.array(TINTS[other]) * share) // 100
        noise = np.frombuffer(hashlib.shake_128(bytes([seed + n])).digest(400), np.uint8)
        mottle = noise.reshape(20, 20)[rows // 4, columns // 4] % 23
        pixels = (tint + mottle[..., None]) * inside[..., None]
        name = f"{n // 2}_{('left', 'right')[n % 2]}.bmp"
        Image.fromarray(pixels.astype(np.uint8)).save(folder / name)
        rest = f"{f'P{n // 2}' if n < 60 else ''},{('north', 'south')[n % 5 == 0]}"
        lines["one"].append(f"{name},{own},{rest}")
        both = own == "Myopia" and share > 30
        lines["several"].append(f"{name},{f'{own}|{other}' if both else own},{rest}")
    for name, own in lines.items():
        (folder / f"{name}.csv").write_text("\n".join(["image,label,patient,source", *own]))
    return folder
