import pytest

from breakplay.report import write_report
from tests.report.builders import HOSTILE, hostile_outcome
from tests.report.viewer_support import chromium


@pytest.fixture
def page():
    with chromium() as browser:
        yield browser.new_page(viewport={"width": 375, "height": 700})


def test_the_page_plays_offline_without_errors(page, tmp_path):
    from playwright.sync_api import expect

    outcome = hostile_outcome(tmp_path)
    write_report(outcome)
    problems, requests = [], []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda request: requests.append(request.url))
    page.goto(outcome.report.as_uri())

    picture, slider = page.locator(".stage img"), page.get_by_role("slider")
    picture.scroll_into_view_if_needed()
    expect(slider).not_to_have_value("0")
    page.get_by_role("button", name="Pause").click()

    slider.fill("15")
    expect(page.locator(".time")).to_have_text("1.0 s · step 15 of 30")
    expect(page.locator(".input")).to_have_text(HOSTILE)
    expect(page.locator(".reading")).to_have_text("15")
    assert page.locator(".scene").get_attribute("style") == "--at: 50%;"

    page.locator(".lane .track").first.click(position={"x": 1, "y": 5})
    expect(slider).to_have_value("0")
    first = picture.get_attribute("src")
    page.get_by_role("button", name="Play").click()
    expect(picture).not_to_have_attribute("src", first)

    assert page.locator("#injected").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    assert problems == []
    assert [url for url in requests if not url.startswith("data:")] == [outcome.report.as_uri()]
