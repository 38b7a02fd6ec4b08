import os
import shutil
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import expect, sync_playwright
from support import TINY, class_folders, clinic_table

import swinecat
from swinecat.api import runs
from swinecat.cli.app import main
from swinecat.common.progress import log
from swinecat.data.readers.dataset import read_data
from swinecat.images.preprocess import Framing
from swinecat.training.initial_model import InitialModel
from swinecat.training.inputs.preparing import Protocol
from swinecat.training.recipes import RECIPES
from swinecat.training.settings import Settings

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
def initial():
    settings = Settings("quick", pretrained=False, error_rate=0.2, sensitivity=0.75)
    architecture = {"name": "swinecat", "options": TINY}
    return InitialModel(settings, RECIPES["quick"], "swinecat", architecture, Framing("field", 64))


@pytest.fixture(scope="session")
def study(photographs, initial, tmp_path_factory):
    scratch = tmp_path_factory.mktemp("store")
    with runs.studying(read_data(photographs), initial, Protocol(), scratch) as found:
        yield found


@pytest.fixture(scope="session")
def prepared(study):
    return study.splits[""]


@pytest.fixture(scope="session")
def tiny_model(initial, study, prepared, tmp_path_factory):
    """A very small SwinECAT, really trained on `photographs`."""
    folder = tmp_path_factory.mktemp("tiny")
    runs.fit(initial, study, prepared, folder, resume=False)
    return folder


@pytest.fixture(scope="session")
def findings_table(tmp_path_factory):
    return clinic_table(tmp_path_factory.mktemp("clinic"))


@pytest.fixture(scope="session")
def findings_model(findings_table, tiny_model, tmp_path_factory):
    """A model of findings and a grade, trained through the Python API."""
    out = tmp_path_factory.mktemp("findings") / "model"
    return swinecat.train(findings_table, out, from_model=tiny_model, recipe="quick", int8=False)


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


@pytest.fixture(scope="module")
def browser():
    names = ["chromium", "chromium-browser", "google-chrome"]
    if not (chromium := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("needs Chromium on the PATH")
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def open_page(browser):
    """Opens pages that must raise no error, and ask nothing of any other server."""
    pages, problems = [], []

    def note(message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            problems.append(message.text)

    def start(url):
        pages.append(page := browser.new_page())
        own = (url.partition("#")[0], "data:", "blob:")
        page.on("pageerror", problems.append)
        page.on("console", note)
        page.on("request", lambda r: r.url.startswith(own) or problems.append(r.url))
        page.goto(url)
        return page

    yield start
    for page in pages:
        page.close()
    assert not problems
