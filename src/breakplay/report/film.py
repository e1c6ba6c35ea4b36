"""A recording's frames, made small enough to embed in a page."""

from __future__ import annotations

import base64
import io
from dataclasses import dataclass

from breakplay.exploits.play.recording import without_repeats

DEFAULT_SPEED = 15.0
"""Steps shown in a second when the game does not say."""

_STAGE = (400, 440)
_LARGEST = (800, 800)


@dataclass(frozen=True)
class Film:
    frames: list[tuple[int, str]]
    """(step, data URL) for each change of picture."""
    width: int
    height: int
    """The size to show it at."""
    crisp: bool
    """Whether it is scaled up, and so must not be smoothed."""

    @property
    def stills(self) -> list[tuple[int, str]]:
        """Three moments that sum the run up."""
        last = len(self.frames) - 1
        return [self.frames[round(last * share)] for share in (0.4, 0.75, 1)]


def film(frames: list[tuple[int, bytes]], budget: int) -> Film:
    """The frames in about `budget` bytes: untouched if they fit, else lossy, else fewer."""
    from PIL import Image

    changes = without_repeats(frames)
    size = Image.open(io.BytesIO(changes[0][1])).size
    lossy = sum(len(png) for _, png in changes) * 4 // 3 > budget
    sample = [len(_url(png, lossy)) for _, png in _spread(changes, 5)]
    room = max(2, budget * len(sample) // sum(sample))
    urls = [(int(step), _url(png, lossy)) for step, png in _spread(changes, room)]
    scale = zoom(size, _STAGE)
    shown = scale if scale > 1 else min(1.0, _STAGE[0] / size[0], _STAGE[1] / size[1])
    return Film(urls, max(1, round(size[0] * shown)), max(1, round(size[1] * shown)), scale > 1)


def zoom(size: tuple[int, int], room: tuple[int, int]) -> int:
    """The largest whole enlargement that fits, so that every pixel stays square."""
    return max(1, min(room[0] // size[0], room[1] // size[1]))


def _spread(frames: list[tuple[int, bytes]], most: int) -> list[tuple[int, bytes]]:
    """Evenly spaced frames, with the first and the last."""
    if len(frames) <= most:
        return frames
    return [frames[i * (len(frames) - 1) // (most - 1)] for i in range(most)]


def _url(png: bytes, lossy: bool) -> str:
    from PIL import Image

    kind, content = "png", png
    if lossy:
        image = Image.open(io.BytesIO(png)).convert("RGB")
        image.thumbnail(_LARGEST)
        jpeg = io.BytesIO()
        image.save(jpeg, "JPEG", quality=75)
        # JPEG smears flat pixel art for little gain, so it has to save a lot.
        if jpeg.tell() * 2 < len(png):
            kind, content = "jpeg", jpeg.getvalue()
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
