import io
import os

import pytest
from hypothesis import given, settings, strategies as st
from PIL import Image

from breakplay.core.files import (
    GIF_COMMENT,
    check_output,
    decode_text,
    read_text,
    write_atomically,
    write_output,
)
from breakplay.errors import BreakplayError
from breakplay.report.viewer.page import render


def gif(**options):
    content = io.BytesIO()
    Image.effect_mandelbrot((64, 64), (-2, -1, 1, 1), 256).save(content, "GIF", **options)
    return content.getvalue()


OURS = {
    "page": render([]),
    "junit": b"<?xml version='1.0' encoding='utf-8'?>\n<testsuites>\n"
    b'  <testsuite name="breakplay recheck" tests="0" />\n</testsuites>',
    "gif": gif(comment=GIF_COMMENT),
    "breakplay-agent": b'{"format": "breakplay-agent", "version": 1}',
    "breakplay-ghosts": b'{"format": "breakplay-ghosts", "version": 1}',
}
THEIRS = [
    b"",
    b"import breakplay\n",
    b"<!doctype html><title>Notes on breakplay</title>",
    b'<?xml version="1.0"?><testsuites><testsuite name="pytest"/></testsuites>',
    b'{"tool": {"format": "breakplay-agent"}}',
    gif(),
]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text().filter(lambda text: not text.startswith("\ufeff")))
def test_text_is_the_same_however_an_editor_saved_it(text):
    assert decode_text(text.encode(), "a") == text
    for encoding in ("utf-8", "utf-16-le", "utf-16-be"):
        assert decode_text(f"\ufeff{text}".encode(encoding), "a") == text


def test_a_named_encoding_gives_way_to_a_byte_order_mark():
    assert decode_text("é".encode("cp850"), "a", "cp850") == "é"
    assert decode_text("é".encode("utf-8-sig"), "a", "cp850") == "é"


def test_text_that_cannot_be_read_is_explained(tmp_path):
    file = tmp_path / "spec.toml"
    file.write_bytes(b"a\n\xe9\n" + b" " * 2000)
    with pytest.raises(BreakplayError, match="line 2: not UTF-8 text"):
        read_text(file, 4096)
    with pytest.raises(BreakplayError, match="over 1 KiB"):
        read_text(file, 1024)
    with pytest.raises(BreakplayError, match=r'Did you mean "spec\.toml"'):
        read_text(tmp_path / "spek.toml", 1024)


@pytest.mark.parametrize("kind", OURS)
def test_only_our_own_output_of_the_same_kind_is_replaced(kind, tmp_path):
    file, content = tmp_path / "new" / "out", OURS[kind]
    write_output(file, content)
    check_output(file, kind)
    write_output(file, content + b"\n")
    assert file.read_bytes() == content + b"\n"
    for other in [*THEIRS, *(OURS[name] for name in OURS if name != kind)]:
        file.write_bytes(other)
        with pytest.raises(BreakplayError, match="left as it is"):
            check_output(file, kind)
        with pytest.raises(BreakplayError, match="left as it is"):
            write_output(file, content)
        assert file.read_bytes() == other
    assert list(file.parent.iterdir()) == [file]


def test_a_place_that_cannot_be_written_is_refused_early(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(BreakplayError, match="it is a folder"):
        check_output(tmp_path)
    with pytest.raises(BreakplayError, match="not a writable folder"):
        check_output(tmp_path / "file" / "page.html")


@pytest.mark.skipif(os.name == "nt", reason="links need a privilege")
def test_a_link_is_never_replaced(tmp_path):
    link, page = tmp_path / "latest.html", tmp_path / "page.html"
    link.symlink_to(page)
    with pytest.raises(BreakplayError, match="left as it is"):
        write_output(link, OURS["page"])
    write_output(page, OURS["page"])
    write_output(link, OURS["page"] + b"\n")
    assert link.is_symlink()
    assert page.read_bytes() == OURS["page"] + b"\n"


def test_a_failed_write_leaves_no_draft(tmp_path):
    (tmp_path / "folder").mkdir()
    with pytest.raises(BreakplayError, match="Could not write"):
        write_atomically(tmp_path / "folder", b"x")
    assert [path.name for path in tmp_path.iterdir()] == ["folder"]
