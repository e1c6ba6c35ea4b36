"""Reading users' text, and writing files without losing any."""

from __future__ import annotations

import codecs
import contextlib
import os
import re
import secrets
from pathlib import Path

import webencodings  # type: ignore[import-untyped]

from breakplay.errors import BreakplayError, WriteError, did_you_mean

GIF_COMMENT = b"Made by breakplay"

_HEAD = 1 << 16
"""The bytes at the start of a file in which its mark stands."""

_MARKS = {
    "page": re.compile(
        rb"\s*<!doctype html>.{0,500}?Content-Security-Policy.{0,1000}?"
        rb"<title>[^<]* \xc2\xb7 breakplay</title>",
        re.DOTALL,
    ),
    "junit": re.compile(rb'<\?xml [^<]*<testsuites[^<]*<testsuite name="breakplay '),
    # A comment block, which follows the header and a palette of at most 768 bytes.
    "gif": re.compile(rb"GIF89a.{7,900}?!\xfe." + GIF_COMMENT + rb"\0", re.DOTALL),
    # A text chunk, which follows the header.
    "png": re.compile(rb"\x89PNG.{33}tEXtComment\0" + GIF_COMMENT, re.DOTALL),
}
_JSON_MARK = re.compile(rb'\{\s*"format": ?"(breakplay-[a-z-]+)"')
_NAMES = {"page": "a page", "junit": "a JUnit file", "gif": "a GIF", "png": "a picture"}


def decode_text(
    data: bytes,
    source: str | Path,
    encoding: str = "UTF-8",
    advice: str = "Save it as UTF-8.",
    errors: str = "strict",
) -> str:
    """A user's bytes as text, by the rule of web browsers. Nothing is guessed.

    A byte order mark says that it is UTF-8 or UTF-16, and without one it is in `encoding`.
    Raises `BreakplayError`, with `source`, the line and `advice`, for bytes that do not fit,
    unless `errors` names another of Python's handlers.
    """
    unmarked = webencodings.Encoding(encoding, codecs.lookup(encoding))
    try:
        text: str = webencodings.decode(data, unmarked, errors)[0]
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise BreakplayError(f"{source}, line {line}: not {encoding} text. {advice}") from None
    return text


def read_text(path: Path, limit: int) -> str:
    """A user's text file of at most `limit` bytes, decoded by `decode_text`."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except FileNotFoundError:
        siblings = (item.name for item in path.parent.glob("*.*"))
        raise BreakplayError(f"{path}: no such file.{did_you_mean(path.name, siblings)}") from None
    except OSError as error:
        raise BreakplayError(f"{path}: cannot be read: {error.strerror}.") from None
    if len(data) > limit:
        raise BreakplayError(f"{path}: over {limit // 1024:,} KiB, which is the limit.")
    return decode_text(data, path)


def write_atomically(path: Path, content: bytes) -> None:
    """Write a file so that a reader, or a power cut, finds the old one or the new one, whole.

    It makes missing folders and replaces whatever file is there, so for a path that a user named,
    call `write_output`. Raises `BreakplayError` if the file cannot be written.
    """
    draft = path.parent / f".breakplay-{secrets.token_hex(8)}.tmp"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise WriteError(f"Could not write {path}: {error.strerror or error}.") from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
    sync_folder(path.parent)


def repository_of(folder: Path) -> Path | None:
    """The top of the git repository that holds an absolute folder, if one does."""
    return next((top for top in (folder, *folder.parents) if (top / ".git").exists()), None)


def sync_folder(folder: Path) -> None:
    """Put a folder's list of names on the disk. Windows and some network disks have no way to."""
    with contextlib.suppress(OSError):
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


def check_output(path: Path, kind: str | None = None) -> None:
    """Raise `BreakplayError` unless `path` is free to write, or holds our own output of `kind`.

    `kind` is "page", "junit", "gif" or the `format` of a JSON file, such as "breakplay-agent".
    Without it, any page, JUnit file or GIF of ours passes. Call this before long work.
    """
    try:
        if os.path.lexists(path):
            if path.is_dir():
                raise BreakplayError(f"Could not write {path}: it is a folder.")
            if _kind_in(path) not in ([kind] if kind else _MARKS):
                what = _NAMES.get(kind or "", "output of this kind")
                raise BreakplayError(
                    f"{path} exists and is not {what} that breakplay wrote, so it was left as "
                    "it is. Name another file, or delete this one."
                )
        nearest = next(folder for folder in path.absolute().parents if folder.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise BreakplayError(f"Could not write {path}: {nearest} is not a writable folder.")
    except OSError as error:
        raise BreakplayError(f"Could not write {path}: {error.strerror or error}.") from None


def write_output(path: Path, content: bytes) -> None:
    """Write a page, JUnit file, GIF or JSON result, replacing only one of ours of the same kind.

    Raises `BreakplayError` if another file is there, or if it cannot be written.
    """
    kind = _kind_of(content[:_HEAD])
    if kind is None:
        raise ValueError(f"The content for {path} lacks the mark by which it is known as ours.")
    check_output(path, kind)
    # A link is the user's, so it stays, and the output that it leads to is replaced.
    write_atomically(path.resolve() if path.is_symlink() else path, content)


def is_output(path: Path) -> bool:
    """Whether breakplay wrote this page, JUnit file, GIF or JSON file."""
    return _kind_in(path) is not None


def _kind_in(path: Path) -> str | None:
    if not path.is_file():  # Opening a pipe would wait for ever.
        return None
    with path.open("rb") as file:
        return _kind_of(file.read(_HEAD))


def _kind_of(head: bytes) -> str | None:
    if found := _JSON_MARK.match(head):
        return found[1].decode()
    return next((kind for kind, mark in _MARKS.items() if mark.match(head)), None)
