"""Reports can be read on A4 and on a phone, with many classes of long names."""

import itertools

import numpy as np
import pytest
from support import answers_for, labels_for

import swinecat
from swinecat.evaluation.scoring.summary import summarise
from swinecat.folder.manifest import read_manifest
from swinecat.labels.kinds import OneClass
from swinecat.report.model import Scored, write_report

CLASSES = [f"Peripheral retinal degeneration and break, of type {n}" for n in range(39)]
A4 = 680  # pixels between the margins

# Those that reach past the page, or that a box around them cuts off.
CUT = """() => [...document.querySelectorAll("td, th, h1, h2, p, img")].filter((e) => {
  const box = e.getBoundingClientRect();
  return box.width && (box.right > innerWidth + 1 || e.scrollWidth > e.clientWidth + 1);
}).map((e) => e.textContent)"""


@pytest.fixture(scope="module")
def reports(tiny_model, findings_model, findings_table, tmp_path_factory):
    folder, truth = tmp_path_factory.mktemp("reports"), np.eye(39)[np.arange(600) % 39]
    logits = np.random.default_rng(0).normal(3 * truth)
    logits[:, 7] -= 3
    answers = answers_for(OneClass(tuple(CLASSES)), logits, labels_for(truth))
    scored = Scored("39", read_manifest(tiny_model), answers, summarise(answers, {}), [])
    write_report(folder / "classes.html", "39 classes", [scored])
    swinecat.evaluate(findings_table, findings_model, report=folder / "findings.html")
    swinecat.audit(findings_table, model=findings_model, report=folder / "audit.html")
    return folder


@pytest.mark.parametrize(
    ("name", "medium"), list(itertools.product(["classes", "findings", "audit"], [A4, 390]))
)
def test_nothing_is_cut_off(reports, open_page, name, medium):
    page = open_page((reports / f"{name}.html").as_uri())
    page.set_viewport_size({"width": medium, "height": 900})
    page.emulate_media(media="print" if medium == A4 else "screen")
    assert page.evaluate(CUT) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= medium


def test_a_printed_heading_stays_with_its_text(reports, open_page):
    page = open_page((reports / "findings.html").as_uri())
    page.emulate_media(media="print")
    rules = page.locator("h2").evaluate_all("all => all.map((e) => getComputedStyle(e).breakAfter)")
    assert set(rules) == {"avoid"}


def test_every_class_has_its_whole_name_and_the_weakest_is_marked(reports, open_page):
    text = open_page((reports / "classes.html").as_uri()).inner_text("body")
    assert all(name in text for name in CLASSES)
    assert f"{CLASSES[7]} (weakest)" in text
