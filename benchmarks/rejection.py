"""How often the starter rejects each folder's pictures, and spoiled copies of the first one's.

Usage: python benchmarks/rejection.py GOOD [FOLDER...]
"""

import io
import sys

from measure import show_share
from PIL import ImageFilter

import swinecat
from swinecat.images.decode import decode
from swinecat.images.find import find_images

SPOILINGS = {
    "blurred by 1% of its height": lambda i: i.filter(ImageFilter.GaussianBlur(i.height / 100)),
    "blurred by 2.5%": lambda i: i.filter(ImageFilter.GaussianBlur(i.height / 40)),
    "at 15% of its brightness": lambda i: i.point(lambda level: level * 0.15),
    "under a 75% white veil": lambda i: i.point(lambda level: 191 + level / 4),
    "overexposed 6 times": lambda i: i.point(lambda level: level * 6),
}


def spoiled(path, spoil):
    file = io.BytesIO()
    spoil(decode(path, 400)).save(file, "JPEG", quality=90)
    return file.getvalue()


def show(name, images):
    show_share(name, [a.status == "rejected" for a in model.stream(images) if a.status != "error"])


model = swinecat.load()
for folder in sys.argv[1:]:
    show(folder, folder)
for how, spoil in SPOILINGS.items():
    show(how, (spoiled(path, spoil) for path in list(find_images(sys.argv[1]))[::5]))
