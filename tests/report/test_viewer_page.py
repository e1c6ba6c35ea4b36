"""The offline page in a real browser."""

import dataclasses

import numpy as np
import pytest
from playwright.sync_api import expect

from breakplay.ghosts.matches.model import Event, Match, Track
from breakplay.report.viewer import Clip, write_viewer
from tests.report.viewer_support import (
    HOSTILE,
    clean_page,
    layout_faults,
    record,
    ruin,
    skirmish,
    track,
)


@pytest.fixture
def show(browser, tmp_path):
    expect.set_options(timeout=60_000)

    def show(matches, fragment="", **options):
        write_viewer(matches, tmp_path / "view.html", **options)
        page.goto((tmp_path / "view.html").as_uri() + fragment)
        expect(page.locator("#title")).not_to_have_text("Loading…")
        return page

    with clean_page(browser) as page:
        yield show


def at(page, time):
    return {p["name"]: p for p in page.evaluate("time => breakplay.at(time)", time)["players"]}


def now(page):
    return page.evaluate("breakplay.at().time")


def colour_at(page, x, y):
    """Of the picture, at a share of its width and height."""
    return page.locator("#stage").evaluate(
        "(c, [x, y]) => [...c.getContext('2d').getImageData(x * c.width, y * c.height, 1, 1).data]",
        [x, y],
    )


def test_every_sample_reaches_the_page_exactly(show):
    dice = np.random.default_rng(0)

    def noise(*shape):
        return (dice.normal(size=shape) * 10.0 ** dice.integers(-30, 30, shape)).astype(np.float32)

    def stay(name, count):
        time, flags = dice.random(count).cumsum(), dice.random((2, count)) < 0.5
        keys = dice.integers(0, 32, count, np.uint8)
        return Track(name, time, noise(count, 3), noise(count), *flags, noise(count), keys)

    tracks = (stay("a", 301), stay("b", 1), stay("c", 77))
    page = show(Match("noise", 400.0, tracks, ()))
    for seat, one in enumerate(tracks):
        seen = page.evaluate(
            "([seat, times]) => times.map((time) => breakplay.at(time).players[seat])",
            [seat, one.time.tolist()],
        )
        assert [[float(s[axis]) for axis in "xyz"] for s in seen] == one.position.tolist()
        for column in ("facing", "heading", "alive", "keys"):
            assert [float(s[column]) for s in seen] == getattr(one, column).tolist()


def test_it_interpolates_except_across_a_cut_or_an_absence(show):
    page = show(skirmish())
    halfway = at(page, 1)["ann"]
    assert (halfway["x"], halfway["facing"] % 360) == (20, 0)
    assert [at(page, time)["ann"]["y"] for time in (3.5, 3.999, 4)] == [0, 0, 100]
    assert [at(page, t)["cy"]["present"] for t in (0.5, 1, 1.5, 5, 10, 20)] == [0, 1, 1, 0, 1, 1]
    assert at(page, 5)["cy"]["x"] is None


def test_the_panels_show_the_moment_whichever_way_it_is_reached(show):
    page = show(skirmish())
    rows = page.locator("#scores tr")
    for time, kills, deaths, chat in [(20, 1, 2, 1), (2.4, 0, 0, 0), (2.5, 1, 1, 0), (6, 1, 1, 1)]:
        page.evaluate("time => breakplay.seek(time)", time)
        expect(rows.filter(has_text="ann").locator(".kills")).to_have_text(str(kills))
        expect(rows.filter(has_text="Team red").locator(".kills")).to_have_text(str(kills))
        expect(rows.filter(has_text="bob").locator(".deaths")).to_have_text(str(deaths))
        expect(page.locator("#chat li")).to_have_count(chat)
    expect(page.locator("#events li")).to_have_text(["0:02ann killed bob rocket"])
    expect(page.locator(".held")).to_have_text(["←"])
    page.evaluate("breakplay.seek(0)")
    expect(page.locator(".held")).to_have_text(["↑", "●"])


def test_the_controls_and_their_shortcuts(show):
    page = show(skirmish())
    keys = [".", ".", ",", "ArrowRight", "n", "n", "p", "Home", "End", "ArrowLeft"]
    for key, time in zip(keys, [1, 1.5, 1, 6, 12, 15, 12, 0, 20, 15], strict=True):
        page.keyboard.press(key)
        assert now(page) == time, key
    page.get_by_role("button", name="Previous frame").click()
    assert now(page) == 10
    page.get_by_role("slider").fill("7.5")
    assert now(page) == 7.5

    page.get_by_label("Speed").select_option("16")
    page.keyboard.press("Space")
    expect(page.locator("#clock")).to_have_text("0:20.00 / 0:20")
    expect(page.locator("#toggle")).to_have_text("Play")


def test_a_click_on_the_timeline_goes_to_the_event_or_the_time(show):
    page = show(skirmish())
    lane = page.locator(".track").first
    width = lane.bounding_box()["width"]
    lane.click(position={"x": width * 2.5 / 20 + 3, "y": 5})
    assert now(page) == 2.5
    expect(page.locator("#tip")).to_contain_text("ann killed bob")
    lane.click(position={"x": width / 2, "y": 5})
    assert now(page) == pytest.approx(10, abs=0.1)
    page.locator("#chat button").click()
    assert now(page) == 5


def test_heat_lies_where_the_killer_or_the_victim_stood(show):
    tracks = tuple(track(name, [(0, 1, 1, 0, 0), (9, 1, 1, 0, 0)]) for name in "ab")
    kill = Event(1, "kill", "a", "b", "", (50, 75, 0), (50, 25, 0))
    page = show(Match("m", 9.0, tracks, (kill,), walls=((0, 0, 1, 100), (99, 0, 100, 100))))

    def hot():
        return [colour_at(page, 0.5, y)[0] > 150 for y in (0.26, 0.74)]

    assert hot() == [False, False]
    page.get_by_label("Heat map").select_option("kills")
    assert hot() == [True, False]
    page.get_by_label("Heat map").select_option("deaths")
    assert hot() == [False, True]
    page.locator("#scores button", has_text="a").click()
    assert hot() == [False, False]
    expect(page.locator("#caption")).to_contain_text("0 deaths of a")


def test_a_trail_follows_a_walk_but_not_a_teleport(show):
    rows = [(0, 10, 50, 0, 0), (1, 90, 50, 0, 0), (2, 90, 50, 0, 0)]
    walls = ((0, 0, 1, 100), (99, 0, 100, 100))
    page = show(
        Match(name, 2.0, (track("a", rows, cuts=cuts),), (), walls=walls)
        for name, cuts in [("walk", []), ("teleport", [1])]
    )
    for name, drawn in [("walk", True), ("teleport", False)]:
        page.evaluate("name => breakplay.open(name).then(() => breakplay.seek(1.5))", name)
        assert (colour_at(page, 0.5, 0.5) != colour_at(page, 0.5, 0.2)) == drawn


def test_links_and_clips_open_at_their_moment(show):
    second = skirmish("a&b #2")
    clip = Clip("The teleport", second, 3, 5, "ann")
    page = show([skirmish(), second], "#match=a%26b+%232&t=6.5&player=bob", clips=[clip])
    expect(page.locator("#title")).to_have_text("a&b #2")
    expect(page.get_by_label("Highlight")).to_have_value("bob")
    assert now(page) == 6.5

    page.get_by_role("link", name="The teleport").click()
    expect(page.get_by_label("Highlight")).to_have_value("ann")
    assert now(page) == 3
    page.keyboard.press("ArrowRight")
    page.wait_for_url("**#clip=1&t=5&player=ann")

    page.evaluate("location.hash = 'match=gone'")
    expect(page.locator("#notice")).to_have_text('There is no match "gone" here.')


def test_hostile_text_stays_text_and_the_page_stays_offline(show, browser, tmp_path):
    tracks = tuple(
        track(name, [(0, seat, 0, 0, 0), (9, seat, 5, 0, 0)], team=HOSTILE[seat % 2])
        for seat, name in enumerate(HOSTILE)
    )
    events = tuple(
        Event(1, kind, name, HOSTILE[0], name * 3)
        for name in HOSTILE
        for kind in ("chat", "kill", HOSTILE[0])
    )
    matches = [Match(name, 9.0, tracks, events, game=name, warnings=HOSTILE) for name in HOSTILE]
    clips = [Clip(name, matches[0], 0, 1, name) for name in HOSTILE]
    page = show(matches, "#t=5", clips=clips)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.reload()
    page.set_viewport_size({"width": 360, "height": 700})

    expect(page.locator("#chat .said").last).to_have_text(HOSTILE[0] * 3)
    expect(page.locator("#title")).to_have_text(HOSTILE[0])
    assert at(page, 5)["__proto__"]["kills"] == 1
    for index in (3, 4, 5):
        page.locator("#matches a").nth(index).click()
        expect(page.locator("#matches a").nth(index)).to_have_attribute("aria-current", "true")
        expect(page.locator("#player")).to_be_visible()
    assert page.locator("#injected, img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert {url.split(":")[0] for url in requests} <= {"file", "data"}


def test_the_menu_marks_damaged_incomplete_and_bot_played_matches(show, tmp_path):
    ruin(tmp_path / "all" / "1-ruined")
    record(tmp_path / "all" / "2-bots", bot=True)
    log = record(tmp_path / "all" / "3-cut") / "player-1.plog"
    log.write_bytes(log.read_bytes()[: 17 * 40 + 3])
    page = show(tmp_path / "all")
    expect(page.locator("#menu .mark")).to_have_text(
        ["cannot be opened", "bot-played", "incomplete"]
    )
    expect(page.locator("#title")).to_have_text("2-bots")
    expect(page.locator("#notice")).to_be_hidden()

    page.get_by_role("link", name="1-ruined").click()
    expect(page.locator("#notice")).to_contain_text("game.log")
    expect(page.locator("#player")).to_be_hidden()
    page.get_by_role("link", name="3-cut").click()
    expect(page.locator("#notice")).to_contain_text("player-1.plog is cut off after 40 frames")
    expect(page.locator("#player")).to_be_visible()


def test_matches_with_next_to_nothing_in_them_play(show):
    lost = track("a", [(0, np.nan, 0, 0, np.nan), (1, np.inf, 0, 0, 0)])
    nowhere = Event(0, "kill", None, "ghost", victim_at=(np.nan, 0, 0))
    matches = [
        Match("empty", 0.0, (), ()),
        Match("still", 0.0, (track("a", [(0, 5, 5, 5, 0)]),), ()),
        Match("lost", 1.0, (lost,), (nowhere,)),
        dataclasses.replace(skirmish(), settings={"radius": "wide"}),
    ]
    page = show(matches)
    for match in matches:
        opened = page.evaluate("name => breakplay.open(name)", match.name)
        assert opened["players"] == list(match.players)
        for key in ".,nwfhht ":
            page.keyboard.press(key)


def test_a_click_goes_to_the_mark_at_its_own_height(show):
    rows = [(0, 0, 0, 0, 0), (600, 9, 9, 0, 0)]
    events = Event(300, "kill", "ann", "bob"), Event(301, "kill", "bob", "ann")
    page = show([Match("trade", 600.0, (track("ann", rows), track("bob", rows)), events)])
    lane = page.locator("#lanes .track").first
    for height, time in ((14, 301), (5, 300)):
        for near in (300, 301):
            lane.click(position={"x": lane.bounding_box()["width"] * near / 600, "y": height})
            assert now(page) == time


def test_the_events_and_the_next_death_follow_the_highlighted_player(show):
    page = show([skirmish()], "#player=cy&t=20")
    expect(page.locator("#events li")).to_have_text(
        ["0:17cy flag taken", "0:12ann killed teammate cy"]
    )
    page.get_by_label("Highlight").select_option("ann")  # She kills twice, and never dies.
    page.keyboard.press("p")
    assert now(page) == 20
    page.get_by_label("Highlight").select_option("bob")
    for time in (15, 2.5):
        page.keyboard.press("p")
        assert now(page) == time
    assert layout_faults(page) == []
