import random

import pytest
from PIL import Image, ImageSequence

from breakplay.errors import BreakplayError
from breakplay.report import write_gif
from breakplay.report.film import film
from tests.report.builders import frame, png, recording


@pytest.mark.parametrize(("speed", "milliseconds"), [(15, 2000), (None, 2000), (120, 250)])
def test_a_gif_plays_in_real_time_then_rests(tmp_path, speed, milliseconds):
    write_gif(recording(), tmp_path / "run.gif", speed)
    with Image.open(tmp_path / "run.gif") as gif:
        *played, rest = [image.info["duration"] for image in ImageSequence.Iterator(gif)]
        assert gif.size == (640, 480)
        assert len(gif.convert("RGB").getcolors()) == 2
    assert (sum(played), rest) == (milliseconds, 1000)
    assert min(played) >= 20


def test_a_gif_of_one_frame(tmp_path):
    write_gif(recording([]), tmp_path / "run.gif", 15)
    assert (tmp_path / "run.gif").read_bytes().startswith(b"GIF")


def test_a_gif_without_frames_says_why(tmp_path):
    with pytest.raises(BreakplayError, match="no display"):
        write_gif(recording(frames=[], render_problem="no display"), tmp_path / "run.gif", 15)
    assert not list(tmp_path.iterdir())


def test_pixel_art_is_kept_and_repeats_are_dropped():
    small = film([(0, frame(0)), (1, frame(0)), (2, frame(1))], 100_000)
    assert [(step, url[:14]) for step, url in small.frames] == [
        (0, "data:image/png"),
        (2, "data:image/png"),
    ]
    assert (small.width, small.height, small.crisp) == (384, 288, True)


def test_heavy_frames_fit_the_budget_and_keep_both_ends():
    noise = random.Random(0).randbytes
    frames = [(i, png(Image.frombytes("RGB", (100, 100), noise(30_000)))) for i in range(40)]
    kept = film(frames, 100_000).frames
    assert sum(len(url) for _, url in kept) < 110_000
    assert (kept[0][0], kept[-1][0]) == (0, 39)
