"""Godot 4 runs a project only once the editor has imported its assets and listed its classes."""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from breakplay.errors import GameError

_MOST_SECONDS = 3600
_ASSETS = {
    *(".png", ".jpg", ".jpeg", ".webp", ".svg", ".bmp", ".tga", ".exr", ".hdr", ".ttf", ".otf"),
    *(".wav", ".ogg", ".mp3", ".glb", ".gltf", ".obj", ".fbx", ".dae", ".blend", ".gdextension"),
}
_DECLARED = re.compile(rb"^(?:@\w+\s+)*(?:class_name|extends)\b.*|^\[gd_\w+ .*", re.MULTILINE)


def keep_imported(command: list[str], folder: Path, project: Path) -> None:
    """Import, unless nothing that it depends on has changed. `command` runs in `folder`."""
    from filelock import FileLock

    stamp = project / ".godot" / "breakplay_imported"
    try:
        stamp.parent.mkdir(exist_ok=True)
        with FileLock(stamp.with_suffix(".lock")):
            if not stamp.exists() or stamp.read_text("ascii", "replace") != _fingerprint(project):
                _import(command, folder, project)
                stamp.write_text(_fingerprint(project))
    except OSError as error:
        raise GameError(f"cannot import the project in {project}: {error.strerror}.") from None


def _import(command: list[str], folder: Path, project: Path) -> None:
    with tempfile.TemporaryFile() as log:
        try:
            subprocess.run(
                [*command, "--headless", "--import"],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                timeout=_MOST_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise GameError("Godot did not import the project within an hour.") from None
        # The editor may crash on its way out, with all of its work done.
        if not (project / ".godot" / "global_script_class_cache.cfg").exists():
            log.seek(0)
            said = log.read()[-600:].decode(errors="replace")
            raise GameError(f"Godot could not import the project. Its last output:\n{said}")


def _fingerprint(project: Path) -> str:
    checksum = 0
    for file in _files(project):
        if file.suffix in (".gd", ".tscn", ".tres"):
            with file.open("rb") as text:
                mark = b"\n".join(_DECLARED.findall(text.read(1 << 14)))
        elif file.suffix.lower() in _ASSETS or file.suffix == ".import":
            mark = f"{file.stat().st_size} {file.stat().st_mtime_ns}".encode()
        elif Path(f"{file}.import").exists():
            mark = str(file.stat().st_mtime_ns).encode()
        else:
            continue
        checksum = zlib.crc32(os.fsencode(file.relative_to(project)) + mark, checksum)
    return f"{checksum:08x}"


def _files(project: Path) -> Iterator[Path]:
    """Those that Godot sees, but for breakplay's own reports."""
    for folder, inside, names in os.walk(project):
        is_report = folder != str(project) and ("journal" in inside or "report.html" in names)
        if ".gdignore" in names or is_report:
            inside.clear()
            continue
        inside[:] = sorted(name for name in inside if not name.startswith("."))
        yield from filter(Path.is_file, (Path(folder, name) for name in sorted(names)))
