"""How often a model rejects real photographs, real bad ones, and pictures of other things.

Usage: python -m benchmarks.studies.gate DATA OTHER_PICTURES [MODEL]

DATA holds `corpus.csv` and its sources, `idrid` and `edid`. Images that taught the model are left
out.
"""

import sys
from pathlib import Path

import pandas

import swinecat
from benchmarks.measure import show_share
from swinecat.images.find import find_images
from swinecat.images.reading import checksum, read_file


def main(data, others, model=None):
    model, corpus = swinecat.load(model), pandas.read_csv(data / "corpus.csv")
    corpus["image"], seen = [str(data / name) for name in corpus.image], model.manifest.seen
    sets = {source: rows.image for source, rows in corpus.groupby("source")} | {
        "IDRiD": data.glob("idrid/B*/1*/*/*.jpg"),
        "EDID": data.glob("edid/*/*/*.jpg"),
        "JSIEC's blurred photographs": data.glob("jsiec/29.*/*"),
        "Pictures of other things": find_images(others),
    }
    for name, paths in sets.items():
        answers = model.predict([p for p in paths if checksum(read_file(p)) not in seen])
        show_share(name, [a.status == "rejected" for a in answers if a.status != "error"])
    cataracts = model.predict(corpus.image[corpus.Cataract == 1].tolist())
    show_share("All of the corpus's cataracts, referred", [a.refer for a in cataracts])


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
