"""A run as an animated GIF."""

from __future__ import annotations

import io
import textwrap
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from breakplay.core.files import GIF_COMMENT, write_output
from breakplay.errors import BreakplayError
from breakplay.exploits.play import Recording
from breakplay.report.film import DEFAULT_SPEED, zoom
from breakplay.report.plans import parts_of
from breakplay.report.words import known_speed

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

_ROOM = (640, 640)
_LETTER, _CAPTION_LINES = 14, 3  # The size of the font, in pixels.

# In hundredths of a second, the unit of a GIF.
_SHORTEST = 2  # Browsers stretch a shorter frame to a tenth of a second.
_LONGEST = 60_000
_LAST = 100


def write_gif(
    recording: Recording,
    path: Path,
    steps_per_second: float | None,
    plan: Mapping[str, Any] | None = None,
) -> None:
    """Write a looping GIF that rests on its last frame, in real time if the step rate is known.

    With a `plan`, the rule that is firing stands under each frame.
    Raises `BreakplayError` if the recording has no frames or the file cannot be written.
    """
    from PIL import Image

    if not recording.frames:
        reason = recording.render_problem or "the game does not render."
        raise BreakplayError(f"There are no pictures for {path}: {reason}")
    timed = _timed(recording.frames, known_speed(steps_per_second) or DEFAULT_SPEED)
    width, height = Image.open(io.BytesIO(timed[0][1])).size
    fit = min(_ROOM[0] / width, _ROOM[1] / height)
    scale = zoom((width, height), _ROOM) if fit >= 1 else fit
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    resample = Image.Resampling.NEAREST if fit >= 1 else Image.Resampling.LANCZOS
    images = (
        Image.open(io.BytesIO(png)).convert("RGB").resize(size, resample) for _, png, _ in timed
    )
    if plan and recording.fired:
        texts = dict(line for part in parts_of(plan, steps_per_second) for line in part.lines)
        fired = (recording.fired[min(step, len(recording.fired) - 1)] for step, _, _ in timed)
        captions = (" ".join(texts[number] for number in lines) for lines in fired)
        images = (_captioned(*frame) for frame in zip(images, captions, strict=True))
    gif = io.BytesIO()
    durations = [hundredths * 10 for *_, hundredths in timed]
    next(images).save(
        gif,
        "GIF",
        save_all=True,
        append_images=images,
        duration=durations,
        loop=0,
        comment=GIF_COMMENT,
    )
    write_output(path, gif.getvalue())


def _captioned(image: Picture, text: str) -> Picture:
    from PIL import ImageDraw, ImageOps

    whole = ImageOps.expand(image, (0, 0, 0, (_CAPTION_LINES + 1) * _LETTER + _LETTER // 2))
    lines = textwrap.wrap(text, max(image.width * 2 // _LETTER - 2, 20), max_lines=_CAPTION_LINES)
    ImageDraw.Draw(whole).text((6, image.height + 4), "\n".join(lines), "white", font_size=_LETTER)
    return whole


def _timed(frames: list[tuple[int, bytes]], speed: float) -> list[tuple[int, bytes, int]]:
    """Step, PNG and hundredths. Start times are rounded, not lengths, so that time cannot drift."""
    *earlier, last = [(round(step * 100 / speed), step, png) for step, png in frames]
    kept: list[tuple[int, int, bytes]] = []
    for frame in earlier:
        if not kept or min(frame[0] - kept[-1][0], last[0] - frame[0]) >= _SHORTEST:
            kept.append(frame)
    timed = [
        (step, png, min(max(end - start, _SHORTEST), _LONGEST))
        for (start, step, png), (end, _, _) in pairwise([*kept, last])
    ]
    return [*timed, (*last[1:], _LAST)]
