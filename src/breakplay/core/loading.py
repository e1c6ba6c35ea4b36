"""Users' own Python code, by a reference such as "file.py:name"."""

from __future__ import annotations

import importlib
import importlib.util
import os
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from breakplay.errors import BreakplayError, did_you_mean


def load_callable(reference: str, folder: Path) -> Any:
    """The function or class that "file.py:name" or "module:name" refers to, seen from `folder`."""
    source, _, name = reference.rpartition(":")
    if not source or not name.isidentifier():
        raise BreakplayError(f'"{reference}" should be a file and a name in it: "my_file.py:make".')
    make_importable(folder)
    is_file = source.endswith(".py")
    module = _load_file(folder, source) if is_file else importlib.import_module(source)
    found = getattr(module, name, None)
    if not callable(found):
        hint = did_you_mean(name, (key for key, value in vars(module).items() if callable(value)))
        raise BreakplayError(f'{source} has no function or class "{name}".{hint}')
    return found


def module_files(reference: str) -> list[str]:
    """The files, seen from the spec's folder, in which such a reference may be defined."""
    source = reference.rpartition(":")[0]
    if source.endswith(".py"):
        return [source]
    module = source.replace(".", "/")
    return [f"{module}.py", f"{module}/__init__.py"] if module else []


def make_importable(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))


def _load_file(folder: Path, source: str) -> ModuleType:
    path = Path(os.path.normpath(folder.resolve() / source))
    if not path.is_file():
        hint = did_you_mean(path.name, (file.name for file in path.parent.glob("*.py")))
        raise BreakplayError(f"there is no file {source}.{hint}")
    make_importable(path.parent)
    name = path.stem
    # The file may share its name with a module that is loaded already, such as "random".
    while name in sys.modules:
        if getattr(sys.modules[name], "__file__", None) == str(path):
            return sys.modules[name]
        name += "_"
    found = importlib.util.spec_from_file_location(name, path)
    assert found and found.loader
    module = sys.modules[name] = importlib.util.module_from_spec(found)
    try:
        found.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module
