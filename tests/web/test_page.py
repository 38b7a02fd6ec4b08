import csv
import re
import shutil

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright
from support import save

import swinecat

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture(scope="module")
def url(serving):
    with serving() as server:
        yield server.url


@pytest.fixture
def page(browser, url):
    """A page that must raise no error, and ask nothing of any other server."""
    page, problems = browser.new_page(), []
    page.on("pageerror", problems.append)
    page.on("console", lambda message: message.type == "error" and problems.append(message.text))
    page.on(
        "request", lambda r: r.url.startswith((url, "data:", "blob:")) or problems.append(r.url)
    )
    page.goto(url)
    yield page
    page.close()
    assert not problems


def test_the_example_by_keyboard_alone_and_its_report_on_one_page(page):
    page.get_by_role("button", name="Choose photographs").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#diagnosis")).to_have_text("Healthy")
    expect(page.locator("#probabilities tr")).to_have_count(9)
    expect(page.locator("#heat")).to_be_visible()
    page.get_by_label("Heat map").press("Home")
    expect(page.locator("#heat")).to_have_css("opacity", "0")
    for key in ("+", "+", "ArrowLeft"):
        page.locator("#viewer").press(key)
    expect(page.locator("#stage")).to_have_css(
        "transform", re.compile(r"matrix\(2, 0, 0, 2, (39|40)")
    )
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) == 1
    page.get_by_role("button", name="Model card").press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("95% interval")


def test_a_batch_on_a_phone_is_sorted_and_downloads(page, tmp_path):
    page.set_viewport_size({"width": 360, "height": 740})
    eye = Image.open(swinecat.EXAMPLE)
    files = [swinecat.EXAMPLE, tmp_path / "<img src=x>.jpg", tmp_path / ".DS_Store"]
    for file in files[1:]:
        file.write_text("no image")
    files.append(save(tmp_path / "slow.png", eye.resize((3000, 3000)).point(lambda v: v / 10)))
    files.append(save(tmp_path / "=dark.png", eye.point(lambda level: level / 10)))
    files.append(save(tmp_path / "grey.tif", eye.convert("L")))
    page.locator("#files").set_input_files(files)
    expect(page.locator("#count")).to_have_text("5 photographs")
    names = page.locator("#cases .soft").all_text_contents()
    assert [n for n in names if n != "example.jpg"] == [
        "grey.tif",
        "slow.png",
        "=dark.png",
        "<img src=x>.jpg",
    ]

    page.locator("#cases button", has_text="=dark.png").click()
    expect(page.locator("#why")).to_contain_text("raise the flash")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#status")).to_have_text("Unreadable")
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    with download.value.path().open() as file:
        assert {row["image"]: row["status"] for row in csv.DictReader(file)}[
            "'=dark.png"
        ] == "rejected"


def test_the_openapi_page_works_offline(page):
    page.get_by_role("link", name="API").click()
    page.get_by_label("Files for /api/predict").set_input_files(swinecat.EXAMPLE)
    with page.expect_response("**/api/predict") as answer:
        page.get_by_role("button", name="Try it").first.click()
    assert answer.value.json()[0]["label"] == "Healthy"


def test_the_page_asks_for_a_token_until_it_is_right(browser, serving):
    with serving(SWINECAT_TOKEN="key") as server:
        page = browser.new_page()
        page.goto(f"{server.url}#token=wrong")
        page.get_by_label("Token", exact=True).fill("key")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Try an example").click()
        expect(page.locator("#diagnosis")).to_have_text("Healthy")
        assert "token" not in page.url
