import re

import pytest
from PIL import Image
from playwright.sync_api import TimeoutError as BrowserTimeout
from playwright.sync_api import expect
from support import csv_rows, save, screening_day

import swinecat


@pytest.fixture(scope="module")
def url(serving):
    with serving() as server:
        yield server.url


@pytest.fixture
def page(open_page, url):
    return open_page(url)


def test_the_example_by_keyboard_alone_and_its_report_on_one_page(page):
    page.get_by_role("button", name="Choose photographs").focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#diagnosis")).to_have_text("Healthy")
    expect(page.locator("#probabilities tr")).to_have_count(len(swinecat.load().classes))
    expect(page.locator("#legend")).to_contain_text("No place stands out")
    expect(page.get_by_label("Heat map")).to_be_hidden()
    expect(page.locator("#glossary")).to_contain_text("Other disease means")
    for key in ("+", "+", "ArrowLeft"):
        page.locator("#viewer").press(key)
    expect(page.locator("#stage")).to_have_css(
        "transform", re.compile(r"matrix\(2, 0, 0, 2, (39|40)")
    )
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format="A4"))) == 1
    page.get_by_role("button", name="Model card").press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("95% interval")


def test_a_batch_on_a_phone_is_sorted_and_downloads(page, tmp_path):
    page.set_viewport_size({"width": 390, "height": 740})
    eye = Image.open(swinecat.EXAMPLE)
    files = [swinecat.EXAMPLE, tmp_path / "<img src=x>.jpg", tmp_path / ".DS_Store"]
    for file in files[1:]:
        file.write_text("no image")
    files.append(save(tmp_path / "slow.png", eye.resize((3000, 3000)).point(lambda v: v / 10)))
    files.append(save(tmp_path / "=dark.png", eye.point(lambda level: level / 10)))
    files.append(save(tmp_path / 'gr"ü.tif', eye.convert("L")))
    page.locator("#files").set_input_files(files)
    expect(page.locator("#count")).to_have_text("5 photographs")
    names = page.locator("#cases .file").all_text_contents()
    assert [n for n in names if n != "example.jpg"] == [
        'gr"ü.tif',
        "slow.png",
        "=dark.png",
        "<img src=x>.jpg",
    ]

    page.locator("#cases button", has_text="=dark.png").click()
    expect(page.locator("#why")).to_contain_text("flash")
    expect(page.locator("#refer")).to_be_hidden()
    page.keyboard.press("ArrowDown")
    expect(page.locator("#status")).to_have_text("Unreadable")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator("#cases").bounding_box()["height"] > 250
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert download.value.path().read_bytes().startswith(b"\xef\xbb\xbf")
    rows = {row["image"]: row for row in csv_rows(download.value.path())}
    assert rows["'=dark.png"]["status"] == "rejected" and 'gr"ü.tif' in rows
    referred = sum(row["refer"] == "yes" for row in rows.values())
    expect(page.locator("#tally")).to_contain_text(f"{referred} to refer")


def test_no_green_badge_stands_beside_a_doubt(page):
    doubt = {"status": "uncertain", "refer": False, "caution": "disease can't be ruled out"}
    answer = swinecat.load().predict(swinecat.EXAMPLE)[0].as_json() | doubt
    page.route("**/api/explain*", lambda route: route.fulfill(json=[answer]))
    page.locator("#files").set_input_files(swinecat.EXAMPLE)
    expect(page.locator("#refer")).to_have_text("Needs a person")
    expect(page.locator("#work .ok, #work .clear")).to_have_count(0)


def test_a_folders_files_show_by_name_and_the_open_case_stays(page, tmp_path):
    folder, eye = tmp_path / ("a long name " * 12).strip(), Image.open(swinecat.EXAMPLE)
    for number in range(8):
        save(folder / f"{number}.jpg", eye.point(lambda level, n=number: level / (1 + 9 * (n > 5))))
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a folder").click()
    chooser.value.set_files(folder)
    expect(page.locator("#case")).to_be_visible()
    first = page.locator("#name").text_content()
    expect(page.locator("#count")).to_have_text("8 photographs")
    assert page.locator("#name").text_content() == first
    assert page.locator("#cases .file").all_text_contents()[:2] == ["6.jpg", "7.jpg"]


def test_a_batch_is_not_wiped_without_asking(page):
    page.get_by_role("button", name="Try an example").click()
    expect(page.locator("#count")).to_have_text("1 photograph")
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    for leave in ("#clear", ".brand", "nav a"):
        page.locator(leave).click(no_wait_after=True)
    with page.expect_event("dialog"):
        page.evaluate("setTimeout(() => location.reload())")
    expect(page.locator("#count")).to_have_text("1 photograph")
    assert asked == ["confirm", *["beforeunload"] * 3]


def test_a_stopped_server_pauses_the_batch_and_models_are_never_mixed(
    open_page, serving, tiny_model, findings_model, tmp_path
):
    files = sorted(screening_day(tmp_path, {f"{n}.png": 3 for n in range(6)}).iterdir())
    with serving("--model", tiny_model) as server:
        page = open_page(server.url)
        page.locator("#files").set_input_files(files[:2])
        expect(page.locator("#count")).to_have_text("2 photographs")
    page.locator("#files").set_input_files(files[2:])
    expect(page.locator("#paused")).to_contain_text("Still to read: 4")
    expect(page.locator("#cases li")).to_have_count(2)
    with serving("--model", findings_model.folder, "--port", server.url.split(":")[-1][:-1]):
        page.get_by_role("button", name="Retry").click()
        expect(page.locator("#count")).to_have_text("6 photographs")
        expect(page.locator("#problem")).to_contain_text("another model")
        expect(page.locator("#cases strong")).to_have_text(["Diabetic Retinopathy"] * 6)
        expect(page.locator("#heat")).to_have_css("opacity", "0.7")


def test_an_upload_that_fails_midway_is_tried_again(page):
    page.route("**/api/explain*", lambda route: route.abort(), times=1)
    page.locator("#files").set_input_files(swinecat.EXAMPLE)
    page.get_by_role("button", name="Retry").click()
    expect(page.locator("#diagnosis")).to_have_text("Healthy")


def test_a_token_can_be_given_late_and_serves_the_api_page_too(open_page, serving):
    with serving(SWINECAT_TOKEN="key") as server:
        page = open_page(f"{server.url}#token=wrong")
        expect(page.locator("#wrong-token")).to_be_visible()
        page.get_by_role("button", name="Cancel").click()
        page.get_by_role("link", name="API").click()
        page.get_by_label("Files for /api/predict").set_input_files(swinecat.EXAMPLE)
        page.get_by_role("button", name="Try it").first.click()
        page.get_by_label("Token", exact=True).fill(f"{server.url}#token=key")
        page.keyboard.press("Enter")
        expect(page.locator(".reply").first).to_contain_text('"label": "Healthy"')
        page.get_by_role("link", name="Read photographs").click()
        page.get_by_role("button", name="Try an example").click()
        expect(page.locator("#diagnosis")).to_have_text("Healthy")
        assert "token" not in page.url


def test_no_button_can_be_pressed_before_a_slow_script_gives_it_a_job(page, url):
    held = []
    page.route("**/page.js", lambda route: held.append(route))
    page.goto(url, wait_until="commit")
    with pytest.raises(BrowserTimeout):
        page.locator("#example").click(timeout=1000)
    held[0].continue_()
    page.locator("#example").click()
    expect(page.locator("#diagnosis")).to_have_text("Healthy")
