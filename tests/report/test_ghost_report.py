import json
from dataclasses import replace

from breakplay import run_ghosts, tune_agent
from breakplay.report.ghosts.text import ghost_text, tuning_text
from breakplay.report.ghosts.words import signed
from tests.ghosts.builders import arena_match, ladder
from tests.report.test_browser import page  # noqa: F401
from tests.report.viewer_support import layout_faults

HOSTILE = "<img src=x onerror=alert(1)>"


def test_the_report_keeps_names_as_text_and_opens_each_episode(page, tmp_path):  # noqa: F811
    from playwright.sync_api import expect

    made_up = ladder(60, kills=0, name=HOSTILE)
    names = zip(made_up.tracks, (HOSTILE, "agent"), strict=True)
    made_up = replace(made_up, tracks=tuple(replace(track, player=name) for track, name in names))
    result = run_ghosts([arena_match(), made_up], against="plain", runs=1, out=tmp_path)
    assert json.loads((tmp_path / "result.json").read_text())["digest"] == result.digest
    assert str(result.report) in ghost_text(result)

    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda message: problems.append(message.text))
    page.goto(result.report.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    expect(page.locator("img")).to_have_count(0)
    expect(page.locator("figure.map")).to_have_count(5)
    page.locator("summary", has_text=HOSTILE).click()
    links = page.get_by_role("link")
    expect(links).to_have_count(result.episodes + result.against.episodes)
    links.last.click()
    last = len(result.against.runs[1][0].episodes)
    expect(page.locator("#title")).to_have_text(f"Episode {last}: not over at the end")
    expect(page.locator("#facts")).to_contain_text(f"{HOSTILE} with plain")
    assert layout_faults(page) == []
    page.get_by_role("link", name="Back to the report").click()
    expect(page.locator(".totals b").first).to_have_text(signed(result.difference.value))
    assert layout_faults(page) == []
    assert not problems


def test_the_tuning_page_gives_the_lead_and_says_what_was_held_out(page, tmp_path):  # noqa: F811
    tuning = tune_agent(arena_match(), runs=1, workers=1, grid=2, hold_out="time", out=tmp_path)
    page.goto(tuning.report.as_uri())
    assert page.inner_text(".totals b") == signed(tuning.held_out.difference.value)
    text = page.inner_text("main")
    assert "the last third of 1 match" in text and "held-out match" not in text
    assert "agent.json" in text
    assert layout_faults(page) == []


def test_the_tuning_report_has_a_mark_for_each_trial_and_replaces_an_earlier_one(tmp_path):
    for method, marks in (({"grid": 3}, 9), ({"trials": 4, "parameters": {"memory": 0}}, 4)):
        tuning = tune_agent(ladder(20), runs=1, workers=1, out=tmp_path, **method)
        text = tuning.report.read_text()
        assert text.count("<title>risk ") == marks
        assert text.count('class="best"') == 1
        assert f"Best of {marks} trials" in tuning_text(tuning)
