"""Matches and a browser for the viewer's tests."""

import contextlib
import os
import re
import shutil

import numpy as np
import pytest

from breakplay.ghosts.matches.model import Event, Match, Track
from breakplay.ghosts.matches.recorder import Recorder

HOSTILE = (
    '</script><img id="injected" src=x>',
    "<!--<script>",
    "__proto__",
    "{{ 7 * 7 }}&t=9#\"'",
    "\u202eevil\0\u2028\n\ud800",
    "W" * 64,
)


def track(player, rows, *, cuts=(), dead=(), **more):
    """Each row is a time, x, y, z and facing. `cuts` and `dead` are row numbers."""
    table, index = np.array(rows, dtype=float), np.arange(len(rows))
    return Track(
        player,
        table[:, 0],
        table[:, 1:4].astype(np.float32),
        table[:, 4].astype(np.float32),
        ~np.isin(index, dead),
        np.isin(index, [0, *cuts]),
        **more,
    )


def skirmish(name="skirmish"):
    """3D and unevenly sampled, with no walls. Ann teleports at 4 s; Cy leaves and comes back."""
    ann = [(0, 0, 0, 0, 350), (2, 40, 0, 0, 10), (3, 40, 0, 0, 10), (4, 40, 100, 50, 90)]
    bob = [(0, 100, 0, 0, 180), (2.5, 100, 50, 0, 180), (6, 100, 100, 50, 0), (20, 100, 90, 50, 0)]
    tracks = (
        track("ann", [*ann, (20, 0, 100, 50, 90)], cuts=[3], team="red"),
        track("bob", bob, cuts=[2], dead=[1], team="blue", keys=np.uint8([9, 0, 2, 0])),
        track("cy", [(1, 0, 50, 0, 0), (1.5, 5, 50, 0, 0)], team="red"),
        track("cy", [(10, 0, 60, 0, 0), (20, 5, 60, 0, 0)], team="red"),
    )
    events = (
        Event(2.5, "kill", "ann", "bob", "rocket"),
        Event(4, "jump_cut", "ann"),
        Event(5, "chat", "bob", text="good shot"),
        Event(12, "teamkill", "ann", "cy"),
        Event(15, "suicide", "bob"),
        Event(17, "flag", "cy", text="taken"),
    )
    return Match(name, 20.0, tracks, events)


def record(folder, names=("ann", "bob"), *, bot=False, complete=True):
    """Two seconds in which each player speaks their name, and the first kills the last."""
    recorder = Recorder(folder, host="test", seed=1, walls=[(0, 0, 30, 1), (0, 19, 30, 20)])
    for name in names:
        recorder.join(name, bot=bot)
        recorder.chat(name, name)
    for tick in range(128):
        for seat, name in enumerate(names):
            recorder.frame(name, 2 + tick / 8, 2 + 3 * seat, 0, tick)
        if tick == 64:
            recorder.score(names[0], names[-1])
        recorder.tick()
    recorder.close(complete=complete)
    return folder


def ruin(folder):
    (record(folder) / "game.log").write_bytes(b"\xff not a log")
    return folder


@contextlib.contextmanager
def chromium():
    program = shutil.which("chromium")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program,
            args=["--disable-background-networking", "--disable-component-update"],
        )
        yield browser
        browser.close()


@contextlib.contextmanager
def clean_page(browser, expected=None):
    """A page that starts paused, and must end with no error but those that match `expected`."""
    page = browser.new_page(viewport={"width": 1366, "height": 768}, reduced_motion="reduce")
    page.set_default_timeout(60_000)
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("console", lambda said: said.type == "error" and problems.append(said.text))
    yield page
    page.close()
    problems = [one for one in problems if not (expected and re.search(expected, str(one)))]
    assert problems == [], problems


def layout_faults(page):
    """At phone widths: sideways scrolling, and ordinary words that break in the middle."""
    faults, size = [], page.viewport_size
    for width in (390, 320):
        page.set_viewport_size({"width": width, "height": 700})
        faults += [f"{width}: {fault}" for fault in page.evaluate(LAYOUT_FAULTS)]
    page.set_viewport_size(size)
    return faults


LAYOUT_FAULTS = """() => {
  document.querySelectorAll("details").forEach((details) => (details.open = true));
  const faults = [];
  const wider = document.documentElement.scrollWidth - innerWidth;
  if (wider > 0) faults.push(`${wider} px too wide`);
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const text = texts.currentNode;
    if (text.parentElement.closest("script, svg, code, pre, bdi")) continue;
    for (const { 0: word, index } of text.data.matchAll(/(?<!\\S)[A-Za-z]{2,14}(?!\\S)/g)) {
      const range = new Range();
      range.setStart(text, index);
      range.setEnd(text, index + word.length);
      if (new Set([...range.getClientRects()].map((box) => box.top)).size > 1) faults.push(word);
    }
  }
  return faults;
}"""
