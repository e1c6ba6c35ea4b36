"""What reloads, lag and a dropped connection do to a match, in a real browser."""

import contextlib
import json
import queue
import socket
import threading
import time
from itertools import pairwise
from urllib.parse import urlsplit

import numpy as np
from playwright.sync_api import expect

from breakplay import load_match
from breakplay.bundled.tanks.rules import RATE, RESPAWN
from breakplay.server.arena import room
from tests.report.viewer_support import clean_page, layout_faults
from tests.server.arena_support import FAMILY, PERSIAN, live_arena
from tests.server.test_end_to_end import SOON, chat, enter
from tests.support import PATIENCE

LONG = "W" * 20
CUT = "net::ERR_|^WebSocket connection to"  # The browser itself logs a connection that breaks.


class SlowLink:
    """A proxy on loopback that delays each direction by half of `lag`."""

    def __init__(self, link, lag):
        self._target, self._delay, self._open = urlsplit(link).port, lag / 2, []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.link = link.replace(f":{self._target}/", f":{self._listener.getsockname()[1]}/")
        threading.Thread(target=self._accept, daemon=True).start()

    def drop(self):
        for end in [self._open.pop() for _ in self._open[:]]:
            with contextlib.suppress(OSError), end:
                end.shutdown(socket.SHUT_RDWR)

    def close(self):
        self._open.append(self._listener)
        self.drop()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                near = self._listener.accept()[0]
                self._open += [near, far := socket.create_connection(("127.0.0.1", self._target))]
                for source, sink in ((near, far), (far, near)):
                    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    under_way = queue.SimpleQueue()
                    for half in ((self._read, source), (self._write, sink)):
                        threading.Thread(
                            target=half[0], args=(half[1], under_way), daemon=True
                        ).start()

    def _read(self, source, under_way):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                under_way.put((time.monotonic() + self._delay, data))
        under_way.put(None)

    def _write(self, sink, under_way):
        with contextlib.suppress(OSError):
            for due, data in iter(under_way.get, None):
                time.sleep(max(0, due - time.monotonic()))
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)


def states_of(page):
    """Every snapshot that reaches the page."""
    states = []

    def keep(text):
        if (message := json.loads(text)).get("playing"):
            states.append(message)

    page.on("websocket", lambda line: line.on("framereceived", keep))
    return states


def colours(page):
    return page.locator("#scores bdi").evaluate_all(
        "names => Object.fromEntries(names.map(name => [name.textContent, name.style.color]))"
    )


def shoot(page, victim):
    field = page.locator("#field").bounding_box()
    page.mouse.move(field["width"] * victim["x"] / 12, field["height"] / 2)
    page.keyboard.down(" ")


def test_a_lagging_match_with_a_drop_and_reloads_records_what_was_seen(browser, tmp_path, hall):
    with (
        live_arena(tmp_path / "played", map=hall) as arena,
        contextlib.closing(SlowLink(arena.link, 0.15)) as slow,
        clean_page(browser, CUT) as ada,
        clean_page(browser, CUT) as bo,
    ):
        seen = [states_of(page) for page in (ada, bo)]
        enter(ada, slow.link, "Ada")
        enter(bo, slow.link, "Bo")
        chat(ada, f"{FAMILY} {PERSIAN}")
        line = f"Ada: {FAMILY} {PERSIAN}"
        expect(bo.locator("#lines")).to_contain_text(line, **SOON)
        before = colours(bo)

        ada.keyboard.down("w")
        ada.wait_for_timeout(400)
        with ada.expect_websocket(), bo.expect_websocket():
            slow.drop()
            ada.keyboard.up("w")
        for page in (ada, bo):
            expect(page.locator("#line")).to_be_enabled(**SOON)
        ada.reload()
        expect(ada.locator("#scores .me bdi")).to_have_text("Ada", **SOON)
        expect(ada.locator("#lines")).to_contain_text(line)
        assert colours(ada) == colours(bo) == before

        shoot(ada, seen[0][-1]["tanks"][1])
        expect(bo.locator("#banner")).to_contain_text("Destroyed", **SOON)
        ada.keyboard.up(" ")
        bo.reload()
        expect(bo.locator("#scores .me bdi")).to_have_text("Bo", **SOON)
        expect(bo.locator("#banner")).to_be_hidden(**SOON)
        bo.wait_for_timeout(200)
    match = load_match(arena.running.result(PATIENCE).matches[0].folder)
    tracks = {track.player: track for track in match.tracks}
    assert len(match.tracks) == 2 and match.complete
    assert [e.text for e in match.events if e.kind == "chat"] == [f"{FAMILY} {PERSIAN}"]
    for states in seen:
        assert any(b["tick"] - a["tick"] > 10 for a, b in pairwise(states))
        for state in states:
            for tank in state["tanks"]:
                track = tracks[tank["name"]]
                at = state["tick"] - round(track.time[0] * RATE)
                recorded = *track.position[at, :2], track.heading[at], track.facing[at]
                assert recorded == (tank["x"], tank["y"], tank["rotation"], tank["turret"])
                kills = [k for k in match.kills if k.time * RATE <= state["tick"]]
                assert tank["kills"] == sum(kill.actor == tank["name"] for kill in kills)
                assert tank["alive"] == track.alive[at]
    steps = np.abs(np.diff(tracks["Ada"].position[:, 0]))
    assert 0 < steps.max() < 0.06  # She drove, and was never put elsewhere.
    assert np.argmax(tracks["Bo"].alive[np.argmin(tracks["Bo"].alive) :]) == RESPAWN


def test_watching_long_names_and_a_leader_who_leaves(browser, tmp_path, hall, monkeypatch):
    monkeypatch.setattr(room, "HELD", 3 * RATE)
    with (
        live_arena(tmp_path / "played", map=hall, bots=2, kills=99) as arena,
        clean_page(browser) as page,
    ):
        page.goto(arena.link)
        assert layout_faults(page) == []
        page.get_by_role("button", name="Watch").click()
        expect(page.locator("#join")).to_be_hidden()
        page.get_by_role("button", name="Join the match").click()
        expect(page.locator("#join")).to_be_visible()
        assert list((tmp_path / "played").iterdir()) == []  # The bots wait for a person.
    with (
        live_arena(tmp_path / "played", map=hall) as arena,
        clean_page(browser) as first,
        clean_page(browser) as second,
    ):
        states = states_of(first)
        enter(first, arena.link, LONG)
        enter(second, arena.link, LONG, as_=(other := LONG[:18] + " 2"))
        expect(first.locator("#scores bdi")).to_have_count(2, **SOON)
        shoot(first, states[-1]["tanks"][1])
        expect(second.locator("#feed li")).not_to_have_count(0, **SOON)
        first.keyboard.up(" ")
        feed, victim = (second.locator(part).last.bounding_box() for part in ("#feed", "#feed bdi"))
        assert victim["width"] > 60 and victim["x"] + victim["width"] <= feed["x"] + feed["width"]

        first.goto("about:blank")
        second.reload()
        expect(second.locator("#scores .me td")).to_contain_text([other, "0"], **SOON)
        expect(second.locator("#scores tbody tr").first).to_contain_text(f"{LONG}left", **SOON)
        assert layout_faults(second) == []
