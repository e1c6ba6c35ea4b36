"""Results built by hand, so that these tests play no game."""

import io
from dataclasses import replace
from pathlib import Path

from PIL import Image

from breakplay.exploits.findings.evidence import Evidence
from breakplay.exploits.findings.finding import Finding
from breakplay.exploits.findings.stats import Rate
from breakplay.exploits.hunt.outcome import Outcome, Progress
from breakplay.exploits.play.recording import Recording

HOSTILE = "</script></title><b id=injected>\"'&{{ 7*7 }}<!--<script>"
LABELS = ["UP"] * 6 + ["FIRE"] + ["LEFT"] * 23


def png(image):
    content = io.BytesIO()
    image.save(content, "PNG")
    return content.getvalue()


def frame(step):
    image = Image.new("RGB", (32, 24), "navy")
    image.putpixel((step % 32, step // 32 % 24), (255, 255, 255))
    return png(image)


def recording(labels=LABELS, **changes):
    steps = len(labels)
    base = Recording(
        seed=5,
        hit=True,
        steps=steps,
        actions=[0] * steps,
        labels=labels,
        series={"gap": [float(steps - i) for i in range(steps + 1)]},
        frames=[(i, frame(i)) for i in range(steps + 1)],
    )
    return replace(base, **changes)


def evidence(labels=LABELS, recordings=None, **changes):
    finding = Finding(
        file=Path("hunts/boss/finding-1.json"),
        kind="target",
        group={},
        actions=[0] * len(labels),
        indices=None,
        hits=97,
        runs=100,
        found_at_step=8000,
        seed=5,
        spec={"game": {"python": "boss.py:make"}, "target": {"unwanted": "hp <= 0", "rate": 0.8}},
        spec_folder="../..",
    )
    if recordings is None:
        recordings = [recording(labels), recording(labels, hit=False, frames=[])]
    return Evidence(replace(finding, **changes), labels, recordings)


def outcome(folder, **changes):
    history = [
        Progress(i * 1000, i * 0.7, i * 30, i * i // 4, 20 / i, 0, "searching")
        for i in range(1, 11)
    ]
    base = Outcome(
        name="boss.toml",
        game="python: boss.py:make",
        unwanted="hp <= 0",
        abandon=None,
        near="gap",
        rate=0.8,
        length=100,
        strategy="default",
        seed=1,
        budget=50_000,
        folder=folder,
        stopped="findings",
        error=None,
        last=history[-1],
        spent={"search": 6000, "confirmation": 3000, "report": 1000},
        history=history,
        evidence=[evidence()],
        random_play=Rate(3, 100),
        rejected=2,
        best_rejected=Rate(60, 74),
        cut_short=False,
        nearest_run=None,
        advice=[],
        steps_per_second=15.0,
        search_seconds=0.4,
    )
    return replace(base, **changes)


def hostile_evidence():
    labels = [HOSTILE] * 20 + ["FIRE"] * 10
    series = {HOSTILE: [float(i) for i in range(31)], HOSTILE + "2": [1.0] * 31}
    return evidence(
        labels,
        [recording(labels, series=series, render_problem=HOSTILE)],
        file=Path(HOSTILE + "\udcff"),
        group={HOSTILE: [HOSTILE]},
        spec={"watch": {HOSTILE: HOSTILE}, "target": {"unwanted": HOSTILE}},
    )


def hostile_outcome(folder):
    texts = dict.fromkeys(("name", "game", "unwanted", "abandon", "near", "error"), HOSTILE)
    return outcome(
        folder, **texts, stopped="error", advice=[HOSTILE], evidence=[hostile_evidence()]
    )
