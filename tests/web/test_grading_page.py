import re

import httpx
import pytest
from playwright.sync_api import expect
from support import csv_rows, screening_day

import swinecat


@pytest.fixture
def record(findings_model, tmp_path):
    grades = {"<b>1": 0, "2": 2, "3": 3}
    eyes = {f"{n}_{side}.png": g for n, g in grades.items() for side in ("left", "right")}
    day = screening_day(tmp_path / "camera", eyes | {"3_right_2.png": 3})
    return swinecat.screen(day, tmp_path / "out", findings_model, sample_share=1)


def signed_in(open_page, url, name):
    page = open_page(url)
    page.get_by_label("Grader").fill(name)
    expect(page.locator(".eye.active .photograph")).to_be_visible()
    page.keyboard.press("Enter")
    return page


def test_a_list_is_graded_by_keyboard_and_exported(open_page, serving, record):
    with serving("--screening", record.folder) as server:
        page = signed_in(open_page, server.url, "A. Grader")
        expect(page.locator("#visits strong")).to_have_text(["3", "2", "<b>1"])
        expect(page.locator(".eye h3")).to_have_text(["Right eye", "Left eye"])
        for key in "sgh+":
            page.keyboard.press(key)
        expect(page.locator(".shot").first).to_have_text("Photograph 2 of 2")
        expect(page.locator(".photograph").last).to_have_css("filter", re.compile("green-alone"))
        expect(page.locator(".stage").last).to_have_css("transform", re.compile(r"matrix\(1.5,"))
        expect(page.locator(".legend").first).to_contain_text("evidence for Diabetic Retinopathy")
        printed = page.pdf(format="A4")
        assert len(re.findall(rb"/Type\s*/Page\b", printed)) == 1

        for keys, following in (("", "2"), ("ce3", "<b>1")):
            for key in [*keys, "Enter"]:
                page.keyboard.press(key)
            expect(page.locator("#patient")).to_have_text(following)
            expect(page.locator(".eye .photograph").last).to_be_visible()
        page.set_viewport_size({"width": 390, "height": 740})
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        page.keyboard.press("Enter")
        expect(page.locator("#count")).to_have_text("0 to grade")
        page.get_by_role("button", name="Summary and exports").click()
        expect(page.locator("#figures")).to_contain_text("95% interval")
    rows = [
        (r["outcome"], r["graded_outcome"], r["grader"])
        for r in csv_rows(record.folder / "visits.csv")
    ]
    pairs = [("refer", "urgent"), ("urgent", "urgent"), ("clear", "clear")]
    assert rows == [(*pair, "A. Grader") for pair in pairs]
    assert [eye.grades for eye in record.visit(1).grade.eyes] == [{"dr_grade": 3}, {"dr_grade": 0}]


def test_a_grade_that_was_not_saved_stays_on_the_screen(open_page, serving, record):
    with serving("--screening", record.folder) as server:
        page = signed_in(open_page, server.url, "A")
    page.keyboard.press("c")
    page.keyboard.press("Enter")
    expect(page.locator("#problem")).to_contain_text("The grade is not saved")
    expect(page.locator(".eye.active [data-outcome=clear]")).to_have_attribute(
        "aria-pressed", "true"
    )


def test_the_routes_refuse_plainly_and_keep_graders_apart(serving, record):
    with serving("--screening", record.folder) as server, httpx.Client() as client:
        client.base_url = f"{server.url}api/screening"
        client.get("visits/2?grader=A")
        assert [e["open_by"] for e in client.get("worklist?grader=B").json()] == ["A", None, None]
        grade = {"grader": "B", "result": 1, "grades_seen": 0}
        calls = [
            client.get("visits/99"),
            client.get("photographs/99"),
            client.get(f"visits/{2**70}"),
            client.get("exports/screening.sqlite"),
            client.post("visits/1/grades", content=b"["),
            client.post("visits/2/grades", json=grade),
            client.post("visits/1/grades", json=grade, headers={"Origin": "http://other.example"}),
            client.post("visits/1/grades", json=grade),
        ]
        assert [call.status_code for call in calls] == [404, 404, 422, 422, 422, 409, 403, 200]
        assert ",B," in client.get("exports/grades.csv").text
    with serving() as plain:
        assert httpx.get(f"{plain.url}api/screening/summary").status_code == 404
