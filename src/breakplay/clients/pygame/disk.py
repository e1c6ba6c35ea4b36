"""What the game writes goes to a temporary folder, where it then reads it back from."""

from __future__ import annotations

import builtins
import errno
import io
import os
import shutil
import sqlite3
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Self

import pygame
from breakplay.clients.pygame.hooks import replace

_HOMES = ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "XDG_DATA_HOME", "XDG_CONFIG_HOME")
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_CHANGES = {
    **{"os.remove": 1, "os.rmdir": 1, "os.mkdir": 1, "os.truncate": 1, "os.chmod": 1},
    **{"os.utime": 1, "os.rename": 2, "os.link": 2, "os.symlink": 2, "open": 1},
}
"""Python's audit events that change files, with how many paths each begins with."""
_listdir, _scandir, _mkdir = os.listdir, os.scandir, os.mkdir
_open, _rename = io.open, os.replace


class Disk:
    """`on_write` is called before each write, and must call `empty` the first time."""

    def __init__(self, folder: Path, on_write: Callable[[], object]) -> None:
        self._root, self._on_write = folder.resolve(), on_write
        self._home, self._copies = self._root / "home", self._root / "copies"
        self._inside = f"{self._root}{os.sep}"
        self._changed: set[str] = set()
        """Paths for which the copy counts, or its absence; and so for all that is under them."""
        self._home.mkdir()
        os.environ.update(dict.fromkeys(_HOMES, str(self._home)))
        tempfile.tempdir = str(self._home)
        read, write = self._reading, self._writing
        for name in ("stat", "lstat", "access", "chdir"):
            _redirect(os, name, read)
        for name in ("exists", "isfile", "isdir") if os.name == "nt" else ():  # They skip os.stat.
            _redirect(os.path, name, read)
        for name in ("mkdir", "remove", "unlink", "rmdir", "truncate", "chmod", "utime"):
            _redirect(os, name, write)
        _redirect(sqlite3, "connect", self._database)
        _redirect(pygame.image, "load", read)
        _redirect(pygame.image, "save", write, 1)
        replace(os, open=self._descriptor(os.open), listdir=self._names, scandir=self._entries)
        replace(os, rename=self._rename, replace=self._rename)
        replace(shutil, rmtree=self._remove_tree)
        for module in (builtins, io):
            replace(module, open=_Open(self))
        replace(getattr(pygame, "system", None), get_pref_path=self._preferences)
        sys.addaudithook(self._guard)

    def empty(self) -> None:
        self._changed.clear()
        for folder in (self._home, self._copies):
            if folder.exists() and _listdir(folder):
                self._remove_tree(folder)
                _mkdir(folder)

    def opened(self, path: Any, is_writing: bool) -> Any:
        return self._writing(path) if is_writing else self._reading(path)

    def _reading(self, path: Any) -> Any:
        whole = _whole(path) if self._changed else None
        return self._copy_of(whole) if whole and self._is_changed(whole) else path

    def _writing(self, path: Any) -> Any:
        if not (whole := _whole(path)) or whole == _whole(os.devnull):
            return path
        self._on_write()
        if whole.startswith(self._inside):
            return path
        copy = self._copy_of(whole)
        if not self._is_changed(whole):
            if not Path(whole).parent.is_dir():
                raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), os.fspath(path))
            Path(copy).parent.mkdir(parents=True, exist_ok=True)
            if Path(whole).is_dir():  # Its files are not copied until they are written.
                Path(copy).mkdir(exist_ok=True)
                return copy
            if Path(whole).is_file():
                shutil.copyfile(whole, copy)
            self._changed.add(whole)
        return copy

    def _copy_of(self, whole: str) -> str:
        return str(self._copies / whole.replace(":", "").lstrip("/\\"))

    def _is_changed(self, whole: str) -> bool:
        return whole in self._changed or any(str(up) in self._changed for up in Path(whole).parents)

    def _descriptor(self, real: Callable[..., int]) -> Callable[..., int]:
        def opened(path: Any, flags: int, *given: Any, **named: Any) -> int:
            is_whole = named.get("dir_fd") is None
            path = self.opened(path, bool(flags & _WRITING)) if is_whole else path
            return real(path, flags, *given, **named)

        return opened

    def _names(self, path: Any = ".") -> list[Any]:
        return [entry.name for entry in self._entries(path)]

    def _entries(self, path: Any = ".") -> _Entries:
        """In order of name, so that a game plays alike on every machine."""
        folder, whole = self._reading(path), _whole(path)
        with _scandir(folder) as found:
            entries = list(found)
        if whole and folder is path and self._changed:
            own = {Path(other).name for other in self._changed if str(Path(other).parent) == whole}
            entries = [entry for entry in entries if entry.name not in own]
            if own:
                with _scandir(self._copy_of(whole)) as found:
                    entries += [entry for entry in found if entry.name in own]
        return _Entries(iter(sorted(entries, key=lambda entry: entry.name)))

    def _rename(self, src: Any, dst: Any) -> None:
        if Path(src).is_dir() and self._reading(src) is src:
            shutil.copytree(src, dst)
            self._remove_tree(src)
        else:
            _rename(self._writing(src), self._writing(dst))

    def _remove_tree(self, path: Any, ignore_errors: bool = False, *_: Any, **__: Any) -> None:
        if ignore_errors and not Path(path).is_dir():
            return
        for entry in self._entries(path):
            inner = Path(path, entry.name)
            (self._remove_tree if entry.is_dir(follow_symlinks=False) else os.unlink)(inner)
        Path(path).rmdir()
        if (whole := _whole(path)) and not whole.startswith(self._inside):
            self._changed.add(whole)

    def _database(self, name: Any) -> Any:
        """Its name may be a URI."""
        path, mark, query = os.fsdecode(name).removeprefix("file:").partition("?")
        if path in ("", ":memory:") or "mode=memory" in query:
            return name
        is_uri = os.fsdecode(name).startswith("file:")
        return f"file:{self._writing(path)}{mark}{query}" if is_uri else self._writing(name)

    def _preferences(self, org: str, app: str) -> str:
        (folder := self._home / org / app).mkdir(parents=True, exist_ok=True)
        return f"{folder}{os.sep}"

    def _guard(self, event: str, given: tuple[Any, ...]) -> None:
        """A way to write that is not redirected must not get through."""
        if event in _CHANGES and (event != "open" or given[2] & _WRITING):
            for whole in filter(None, map(_whole, given[: _CHANGES[event]])):
                if not whole.startswith(self._inside) and whole != _whole(os.devnull):
                    raise PermissionError(errno.EACCES, "breakplay keeps this from changing", whole)


class _Open:
    """Not a function, since that would become a method if it were kept in a class."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk

    def __call__(self, file: Any, mode: str = "r", *given: Any, **named: Any) -> Any:
        return _open(self._disk.opened(file, bool({*mode} & {*"wax+"})), mode, *given, **named)


class _Entries:
    def __init__(self, entries: Iterator[os.DirEntry[Any]]) -> None:
        self._entries = entries

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> os.DirEntry[Any]:
        return next(self._entries)

    def close(self, *_: Any) -> None:
        """The folder was read at once."""

    __enter__, __exit__ = __iter__, close


def _whole(path: Any) -> str | None:
    """None for an open file."""
    is_path = isinstance(path, str | bytes | os.PathLike)
    return os.path.normcase(os.path.abspath(os.fsdecode(path))) if is_path else None  # noqa: PTH100


def _redirect(owner: Any, name: str, to: Callable[[Any], Any], place: int = 0) -> None:
    real = getattr(owner, name)

    def redirected(*given: Any, **named: Any) -> Any:
        if len(given) > place and named.get("dir_fd") is None:
            given = (*given[:place], to(given[place]), *given[place + 1 :])
        return real(*given, **named)

    setattr(owner, name, redirected)
