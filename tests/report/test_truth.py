"""What the pages of real hunts, replays and rechecks say, read in a browser."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

from breakplay import load_finding, recheck_findings, replay_finding, run_hunt
from breakplay.exploits.findings.evidence import Replay
from breakplay.exploits.findings.finding import Jittered, Knockout
from breakplay.exploits.findings.runs import kept_run
from breakplay.exploits.findings.stats import Rate
from breakplay.report import write_replay, write_report
from breakplay.report.explore import write_report as write_map
from breakplay.report.pages import write_recheck
from tests import levels
from tests.report.builders import evidence, outcome
from tests.report.explore_builders import exploration
from tests.report.firefox import firefox
from tests.report.viewer_support import LAYOUT_FAULTS, clean_page, layout_faults
from tests.support import ROOT, spec_for

SPEC = """[game]
python = "levels.py:Cellar"
options = {{{options}}}
[target]
unwanted = "hero['depth'] >= {depth}"
steps = {steps}
"""
ONE = {"workers": 1}


@pytest.fixture
def show(browser):
    def show(file):
        page.goto(file.resolve().as_uri())
        return page

    with clean_page(browser) as page:
        yield show


@pytest.fixture(scope="module")
def cellar(tmp_path_factory):
    """A hunt, and the recheck of its rope after a patch."""
    folder = tmp_path_factory.mktemp("cellar")
    shutil.copy(levels.FILE, folder)
    (folder / "old.toml").write_text(SPEC.format(options="", depth=4, steps=10))
    (folder / "new.toml").write_text(SPEC.format(options="rope = 2", depth=4.0, steps=7))
    hunt = run_hunt(folder / "old.toml", out=folder / "hunt", findings=2, time=200, **ONE)
    rope = min(hunt.findings, key=lambda finding: finding.steps)
    options = {"spec": folder / "new.toml", "out": folder, "page": folder / "recheck.html"}
    [recheck] = recheck_findings(rope.file, **options, **ONE)
    return folder, hunt, recheck


def test_a_hunt_shows_what_a_designer_needs(show, cellar):
    _, hunt, _ = cellar
    page = show(hunt.report)
    assert "no limit but the time" in page.inner_text("#search")
    for item in hunt.evidence:
        card = page.locator(f"#{item.finding.file.stem}")
        shown = card.locator(".plot-title b:visible").all_inner_texts()
        assert {"hero['depth']", "way", item.apart[0].name} <= set(shown)
        assert all(tick.endswith(" s") for tick in card.locator(".axis text").all_text_contents())
    page.set_viewport_size({"width": 320, "height": 700})
    label = page.locator(".lane > span", has_text="climb down the rope").first
    assert label.evaluate("label => label.scrollWidth <= label.clientWidth")
    assert layout_faults(page) == []


def test_a_recheck_plays_both_runs_from_their_first_difference(show, cellar):
    folder, _, recheck = cellar
    assert (recheck.verdict, recheck.difference.step) == ("fixed", 3)
    page = show(folder / "recheck.html")
    expect(page.locator("h1")).to_have_text("The finding passes the recheck")
    expect(page.locator(".rate.hit")).to_contain_text("at most 3%")
    expect(page.get_by_role("slider")).to_have_value("3")
    depth = page.locator(".plot", has_text="hero['depth']").locator(".reading")
    expect(depth).to_have_text("3 → 2")
    before, now = (picture.bounding_box() for picture in page.locator(".twins img").all())
    assert before["y"] == now["y"] and before["x"] < now["x"]
    page.get_by_role("slider").fill("1")
    expect(depth).to_have_text("1")
    assert layout_faults(page) == []


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "f.run is not beside the finding"),
        (lambda text: text[:-9], "f.run is damaged"),
        (lambda text: text.replace('"recipe":"', '"recipe":"0'), "of another recipe"),
        (lambda text: text.replace("iVBOR", "iVBOS"), "damaged picture"),
    ],
)
def test_a_recheck_without_the_old_run_says_why(show, cellar, tmp_path, content, cause):
    recheck = cellar[2]
    if content:
        kept = recheck.finding.file.with_suffix(".run").read_text()
        (tmp_path / "f.run").write_text(content(kept))
    moved = replace(recheck, finding=replace(recheck.finding, file=tmp_path / "f.json"))
    write_recheck([moved, replace(recheck, verdict="present")], tmp_path / "page.html", None)
    page = show(tmp_path / "page.html")
    expect(page.locator("h1")).to_have_text("1 of 2 findings fails the recheck")
    expect(page.locator("#verdict-1")).to_contain_text(cause)
    expect(page.locator("#verdict-1 img")).to_have_count(1)


def test_a_replay_on_another_spec_shows_that_spec(show, cellar, monkeypatch):
    folder, _, recheck = cellar
    monkeypatch.chdir(folder)
    replay_finding(recheck.finding.file, spec="new.toml", page="replay.html", runs=20, **ONE)
    page = show(folder / "replay.html")
    expect(page.locator(".target")).to_contain_text(">= 4.0")
    expect(page.locator("details", has_text="The spec")).to_contain_text('{"rope": 2}')
    command = f"breakplay replay hunt/{recheck.finding.file.name} --spec new.toml"
    expect(page.locator(".command code").last).to_have_text(command)
    assert layout_faults(page) == []


def test_a_replay_of_a_working_fix_gives_the_upper_bound(show, tmp_path):
    write_replay(Replay(evidence(), Rate(2, 100), 15), tmp_path / "replay.html")
    page = show(tmp_path / "replay.html")
    expect(page.locator("h1")).to_contain_text("no longer reliable")
    expect(page.locator(".rate.hit")).to_contain_text("2 of 100 runs, at most 7%")


def test_marks_have_their_findings_numbers_whatever_the_rank(show, tmp_path):
    late = evidence(file=Path("finding-2.json"), found_at_step=9000)
    write_report(outcome(tmp_path, evidence=[late, evidence(found_at_step=2000)]))
    marks = show(tmp_path / "report.html").locator(".plot").last.locator(".mark text").all()
    assert {m.text_content(): m.get_attribute("x") for m in marks} == {"1": "20.00%", "2": "90.00%"}


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_key_to_which_inputs_matter_has_the_strips_colours(show, tmp_path, scheme):
    studied = {"jitter": [Jittered(1, 9, 10)], "knockouts": [Knockout(0, 9, 0, 10)]}
    write_report(outcome(tmp_path, evidence=[evidence(**studied)]))
    page = show(tmp_path / "report.html")
    page.emulate_media(color_scheme=scheme)
    colour = "(node, [part, name]) => getComputedStyle(node, part)[name]"
    for key, strip, name in (("fail", ".matters rect", "fill"), ("hit", ".matters", "background")):
        swatch = page.locator(".shade", has_text=key).evaluate(colour, ["::before", "background"])
        assert swatch.startswith(page.locator(strip).evaluate(colour, [None, name])[:15])
    assert "darker" not in page.inner_text("main")


def test_a_hunt_cut_off_in_a_proof_shows_a_run_and_the_budget_that_it_needs(show, tmp_path):
    spec = spec_for(levels.Cellar, {"pictures": False}, unwanted="hero['depth'] >= 4", steps=10)
    cut = run_hunt(spec, out=tmp_path, budget=180, **ONE)
    page = show(cut.report)
    expect(page.locator("h1")).to_have_text("The hunt ended while it was confirming a way")
    run = page.locator("#witness-1")
    run.get_by_role("slider").fill("2")  # There are no pictures, and still a cursor.
    expect(run.locator(".time")).to_contain_text("0.2 s · step 2")
    assert "--at: " in run.locator(".scene").get_attribute("style")
    thousands = re.search(r"--resume --budget (\d+)k", page.inner_text("main"))[1]
    assert run_hunt(spec, out=tmp_path, budget=1000 * int(thousands), resume=True, **ONE).findings


def test_advice_fits_how_the_hunt_ended(show, tmp_path):
    def ctrl_c(progress):
        if progress.runs > 50:
            raise KeyboardInterrupt

    spec = spec_for(levels.Cellar, unwanted="way == 'flying'", steps=10)
    few = run_hunt(spec, out=tmp_path / "few", budget=130, **ONE)
    text = show(few.report).inner_text("main")
    assert 0 < few.last.runs < 20
    assert "too few to judge by" in text and "--budget 21k" in text and "near that" not in text
    stopped = run_hunt(spec, out=tmp_path / "stopped", on_progress=ctrl_c, **ONE)
    text = show(stopped.report).inner_text("main")
    assert "--resume" in text and "--budget" not in text


def test_the_reports_work_in_firefox(cellar, tmp_path):
    folder, hunt, _ = cellar
    write_map(mapped := exploration(tmp_path))
    seek = """() => {
      const slider = document.querySelector(".controls input");
      slider.value = 2;
      slider.dispatchEvent(new Event("input"));
      return [document.querySelector(".time").textContent, getComputedStyle(document.body).margin];
    }"""
    with firefox(tmp_path / "profile") as tab:
        for file in (hunt.report, folder / "recheck.html", mapped.report):
            tab.goto(file.as_uri(), width=390)
            time, margin = tab.evaluate(seek)
            assert "step 2 of" in time and margin == "0px"  # The policy let script and style in.
            assert tab.evaluate(LAYOUT_FAULTS) == []
        assert tab.errors == []


def test_a_stored_run_of_version_1_opens_whole():
    run = kept_run(load_finding(ROOT / "tests/fixtures/run-v1/finding-1.json"))
    assert (run.hit, run.labels, len(run.frames)) == (True, ["climb down the rope"] * 4, 5)
    assert run.series["hero['depth']"] == [0, 1, 2, 3, 4]
    assert run.texts == {"way": ["outside", *["on the rope"] * 4]}
