"""An error that nothing foresaw. It may be a broken install, so this needs no other package."""

import contextlib
import json
import sys
import traceback
from pathlib import Path

from breakplay.core.privacy import without_paths


def internal_error(error: BaseException, arguments: list[str]) -> int:
    """Show the error, and return the exit status.

    Left to Python, that would be 1, which means that an exploit was found.
    """
    summary = "Internal error: " + "".join(traceback.format_exception_only(error)).strip()
    with contextlib.suppress(Exception):  # The stream may be what failed.
        traceback.print_exception(error)
        print(f"{summary}\nThis is no verdict on the game.", file=sys.stderr, flush=True)
    if "--json" in arguments:
        with contextlib.suppress(Exception):
            print(json.dumps({"error": without_paths(summary, Path.cwd())}), flush=True)
    return 2
