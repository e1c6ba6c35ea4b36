"""From two people at their browsers to the replay, with every part real."""

import json
import time

import pytest
from playwright.sync_api import expect

from breakplay import load_match
from breakplay.bundled.tanks.events import Kind
from breakplay.server.arena import session
from tests.report.viewer_support import chromium, clean_page
from tests.server.arena_support import SECRET, collector, live_arena
from tests.support import PATIENCE, eventually, run

HOSTILE = '<img id="x" src=x>'
SOON = {"timeout": PATIENCE * 1000}


@pytest.fixture
def server_ticks(monkeypatch):
    """The server's own tanks after each tick, taken from its memory and not from its files."""
    ticks, record = [], session.record

    def watch(battle, folder):
        def note(event):
            if event.kind is Kind.TICK:
                ticks.append(
                    {
                        t.name: [t.x, t.y, t.rotation, t.turret, t.alive, t.kills, t.deaths]
                        for t in battle.tanks.values()
                    }
                )

        battle.subscribe(note)
        return record(battle, folder)

    monkeypatch.setattr(session, "record", watch)
    return ticks


def enter(page, link, name, as_=None):
    page.set_viewport_size({"width": 760, "height": 420})
    page.goto(link)
    page.get_by_label("Nickname").fill(name)
    page.get_by_role("button", name="Join", exact=True).click()
    expect(page.locator("#scores .me bdi")).to_have_text(as_ or name, **SOON)


def chat(page, text):
    page.keyboard.press("Enter")
    page.keyboard.type(text)
    page.keyboard.press("Enter")


def test_two_pages_play_a_match_that_is_uploaded_fetched_and_viewed(tmp_path, hall, server_ticks):
    def now(name):
        return server_ticks[-1][name]

    with chromium() as browser:
        with (
            collector(tmp_path) as url,
            live_arena(
                tmp_path / "played", map=hall, kills=2, matches=1, collector=url, secret=SECRET
            ) as arena,
            clean_page(browser) as ada,
            clean_page(browser) as eve,
        ):
            for page, name in ((ada, "Ada"), (eve, HOSTILE)):
                enter(page, arena.link, name)
            for page, name, key in ((ada, "Ada", "w"), (eve, HOSTILE, "ArrowUp")):
                start, (x, *_) = time.monotonic(), now(name)
                while now(name)[0] == x and time.monotonic() - start < PATIENCE:
                    page.keyboard.press(key, delay=100)
                assert now(name)[0] != x
            chat(ada, "was sad")  # Typing these letters must not drive.
            chat(eve, HOSTILE)
            for page in (ada, eve):
                expect(page.locator("#lines")).to_contain_text("Ada: was sad", **SOON)
                expect(page.locator("#lines")).to_contain_text(f"{HOSTILE}: {HOSTILE}", **SOON)
                assert page.locator("#x").count() == 0

            # Eve shoots at the wall above her. Ada points at Eve, wherever she spawns.
            field = ada.locator("#field").bounding_box()
            eve.mouse.move(field["width"] / 2, 1)
            assert eventually(lambda: 15 < now(HOSTILE)[3] < 165)
            eve.mouse.down()
            ada.mouse.move(field["width"] / 2, field["height"] / 2)
            ada.mouse.down()
            while not arena.running.done() and time.monotonic() - start < PATIENCE:
                cell = field["width"] // 12
                ada.mouse.move(
                    field["width"] / 2 + (now(HOSTILE)[0] - 6) * cell, field["height"] / 2
                )
                time.sleep(0.05)

            outcome = arena.running.result(PATIENCE)
            expect(ada.locator("#banner")).to_contain_text("You win", **SOON)
            expect(eve.locator("#banner")).to_contain_text("Ada wins", **SOON)
            expect(eve.locator("#feed li")).to_have_text([f"Ada destroyed {HOSTILE}"] * 2)
            expect(eve.locator("#scores td")).to_have_text(["Ada", "2", "0", HOSTILE, "0", "2"])
            assert outcome.uploaded == (outcome.matches[0].folder,)
            fetched = run("matches", "fetch", url, "--secret", SECRET, "--json", cwd=tmp_path)

        folder = tmp_path / json.loads(fetched.out)["matches"][0]["folder"]
        match = load_match(folder)
        assert (match.complete, match.bot_played) == (True, False)
        assert {shell.owner for shell in match.shells} == {"Ada", HOSTILE}
        assert {e.text for e in match.events if e.kind == "chat"} == {"was sad", HOSTILE}
        assert {key & 30 for track in match.tracks for key in track.keys.tolist()} == {0, 8}

        assert run("view", folder, "--out", "replay.html", cwd=tmp_path).status == 0
        with clean_page(browser) as viewer:
            viewer.goto((tmp_path / "replay.html").as_uri())
            assert viewer.evaluate("breakplay.open()")["seconds"] == len(server_ticks) / 64
            replayed = viewer.evaluate(
                "n => Array.from({length: n}, (_, tick) => breakplay.at(tick / 64).players)",
                len(server_ticks),
            )
    values = ("x", "y", "heading", "facing", "alive", "kills", "deaths")
    assert server_ticks == [
        {one["name"]: [one[value] for value in values] for one in players if one["x"] is not None}
        for players in replayed
    ]


def test_a_page_says_that_it_lost_the_connection_and_gets_its_seat_back(tmp_path, hall):
    with (
        chromium() as browser,
        live_arena(tmp_path, map=hall) as arena,
        clean_page(browser) as page,
    ):
        page.add_init_script(
            "WebSocket = class extends WebSocket {"
            "  constructor(url) { super(url); window.lastSocket = this; }"
            "}"
        )
        enter(page, arena.link, "Ada")
        shown = page.evaluate(
            "() => { lastSocket.dispatchEvent(new CloseEvent('close', {code: 1006}));"
            "  return document.getElementById('banner').innerText; }"
        )
        assert "Reconnecting" in shown
        expect(page.locator("#banner")).to_be_hidden(**SOON)
        page.reload()
        expect(page.locator("#scores .me bdi")).to_have_text("Ada", **SOON)
        arena.stop.set()
        expect(page.locator("#banner")).to_contain_text("The arena has closed.", **SOON)
        assert list(arena.running.result(PATIENCE).matches[0].kills) == ["Ada"]


def test_the_page_blends_snapshots_but_not_across_a_respawn(tmp_path):
    def state(now, x, angle, alive):
        tank = {"x": x, "y": 1, "rotation": angle, "turret": angle}
        tanks = [tank | {"name": "driving", "alive": True}, tank | {"name": "back", "alive": alive}]
        return {"now": now, "tick": now, "tanks": tanks, "shells": [], "news": []}

    with chromium() as browser, live_arena(tmp_path) as arena, clean_page(browser) as page:
        page.goto(arena.link)
        driving, back = page.evaluate(
            """async (states) => {
                const timeline = new (await import("./timeline.js")).Timeline(1000);
                for (const state of states) timeline.add(state, state.now);
                return timeline.at(14.5).tanks;  // Less the delay, that is 11.
            }""",
            [state(10, 2, 350, False), state(12, 4, 30, True)],
        )
    assert (driving["x"], driving["rotation"] % 360, back["x"]) == (3, 10, 2)
