"""Writing a file so that a reader sees the old one or the new one, never half."""

from __future__ import annotations

import contextlib
import secrets
from pathlib import Path

from breakplay.errors import BreakplayError


def write_atomically(path: Path, content: bytes) -> None:
    draft = path.parent / f".{secrets.token_hex(8)}.tmp"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(content)
        draft.replace(path)
    except OSError as error:
        raise BreakplayError(f"Could not write {path}: {error.strerror or error}.") from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
