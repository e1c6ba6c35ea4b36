"""All that touches numba."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from breakplay.errors import missing_extra

try:
    import numba
    from numba.extending import register_jitable
except ImportError:
    raise missing_extra("The soccer game", "soccer") from None

F = TypeVar("F", bound=Callable[..., Any])

# The rules allocate nothing and never divide by zero, so neither is paid for.
_FLAGS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
_numba: Any = numba
_register: Any = register_jitable


def rule(function: F) -> F:
    """Let compiled code call this function. From Python it stays as it is."""
    _register(**_FLAGS)(function)
    return function


def source_digest() -> str:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def compiled(function: F) -> F:
    """Machine code for `function`, kept on disk if there is a place for it."""
    try:
        function = _numba.njit(cache=True, error_model="numpy")(function)
    except RuntimeError:
        function = _numba.njit(error_model="numpy")(function)
    return function
