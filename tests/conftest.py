import os
from contextlib import closing
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings
from support import TINY, class_folders

from swinecat.cli.app import main
from swinecat.data.dataset import read_samples
from swinecat.data.prepared import prepare
from swinecat.data.store import PixelStore
from swinecat.images.preprocess import Framing
from swinecat.progress import log

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime is an oracle for exported graphs

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["SWINECAT_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def photographs(tmp_path_factory):
    return class_folders(tmp_path_factory.mktemp("photographs"))


@pytest.fixture(scope="session")
def prepared(photographs, tmp_path_factory):
    samples = read_samples(photographs)
    paths = [sample.path for sample in samples]
    with closing(
        PixelStore(paths, Framing("field", 64), tmp_path_factory.mktemp("store"))
    ) as store:
        yield prepare(samples, store, "grouped", 0)


@pytest.fixture(scope="session")
def tiny_model(prepared, tmp_path_factory):
    """A very small SwinECAT, really trained on `photographs`."""
    from swinecat.training.recipes import RECIPES, Settings
    from swinecat.training.run import fit
    from swinecat.training.start import Start

    architecture = {"name": "swinecat", "options": TINY}
    start = Start(
        Settings("quick", pretrained=False, error_rate=0.2, sensitivity=0.75),
        RECIPES["quick"],
        architecture,
        prepared.store.framing,
        None,
    )
    folder = tmp_path_factory.mktemp("tiny")
    fit(start, prepared, folder, resume=False)
    return folder


@pytest.fixture
def cli(capsys):
    """Runs the command in this process, and gives its exit status and both its outputs."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=ending.value.code, out=out, err=err)

    yield run
    log.handlers, log.propagate = [], True
    log.setLevel(0)
