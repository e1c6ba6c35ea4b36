"""What a seek in the viewer costs in a 25-minute match, beside a short one. Needs Chromium."""

from __future__ import annotations

import argparse
import random
import shutil
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from breakplay import run_arena, write_viewer

_MINUTES = (1, 25)
_SEEKS = 25
"""In each round."""

_SEEK = """(times) => {
  const pen = document.getElementById("stage").getContext("2d");
  for (const time of times) {
    breakplay.seek(time);
    // Layout and drawing are lazy, and belong to the cost.
    document.body.offsetHeight;
    pen.getImageData(0, 0, 1, 1);
  }
}"""


def cost(page: Page, script: str, argument: object) -> float:
    """Milliseconds of CPU time on the page's thread, which a busy machine changes little."""
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable")

    def spent() -> float:
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

    before = spent()
    page.evaluate(script, argument)
    after = spent()
    tools.detach()
    return 1000 * (after - before)


def measure(folder: Path, rounds: int) -> None:
    dice = random.Random(0)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            # Without a GPU, the drawing is done on the thread that is measured.
            args=["--disable-background-networking", "--disable-component-update", "--disable-gpu"],
        )
        pages, opening = {}, {}
        for minutes in _MINUTES:
            out = folder / str(minutes)
            run_arena(out=out, headless=True, bots=5, kills=10_000, time=60 * minutes)
            [summary] = write_viewer(out, out / "view.html")
            page = pages[minutes] = browser.new_page(viewport={"width": 1366, "height": 768})
            # A link to no match, so that opening can be timed by itself.
            page.goto(f"{(out / 'view.html').as_uri()}#match=none")
            opening[minutes] = cost(page, "(name) => breakplay.open(name)", summary["name"])
        costs: dict[int, list[float]] = {minutes: [] for minutes in _MINUTES}
        for _ in range(rounds):
            for minutes in dice.sample(_MINUTES, len(_MINUTES)):
                times = [dice.uniform(0, 60 * minutes) for _ in range(_SEEKS)]
                costs[minutes].append(cost(pages[minutes], _SEEK, times) / _SEEKS)
        browser.close()

    print("| match | player logs | page | opening | a seek |\n|---|---|---|---|---|")
    for minutes in _MINUTES:
        out = folder / str(minutes)
        logs = sum(file.stat().st_size for file in out.rglob("*.plog"))
        print(
            f"| {minutes} min | {logs / 1e6:.2f} MB "
            f"| {(out / 'view.html').stat().st_size / 1e6:.2f} MB "
            f"| {opening[minutes]:.0f} ms | {statistics.median(costs[minutes]):.2f} ms |"
        )
    ratios = [long / short for short, long in zip(*costs.values(), strict=True)]
    low, middle, high = statistics.quantiles(ratios, n=4)
    print(f"\nLong over short, by round: median {middle:.2f}, quartiles {low:.2f} to {high:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    rounds = parser.parse_args().rounds
    with tempfile.TemporaryDirectory() as folder:
        measure(Path(folder), rounds)


if __name__ == "__main__":
    main()
