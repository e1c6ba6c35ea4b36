"""Where a page is stuck, and what it had played until then, by way of the debugger."""

from __future__ import annotations

import asyncio
import contextlib
import json
from dataclasses import dataclass
from typing import Any

# With the wait for the call itself, these stay under the time that the supervisor allows.
_LOOK_SECONDS, _RETURN_SECONDS = 4.0, 1.0


@dataclass
class PausedPage:
    reply: dict[str, Any]
    """What the call would have returned, had it stopped before this step."""
    stack: str = ""
    line: int = 0
    """Where the function that never returns begins."""


async def prepare(session: Any) -> None:
    """A busy page can be paused only if its debugger was on before."""
    await session.send("Debugger.enable", {"maxScriptsCacheSize": 0})
    await session.send("Debugger.setBreakpointsActive", {"active": False})  # For `debugger;`.


async def look(session: Any) -> PausedPage | None:
    """None if the page cannot even be paused."""
    from playwright.async_api import Error

    pauses: asyncio.Queue[Any] = asyncio.Queue()
    session.on("Debugger.paused", lambda event: pauses.put_nowait(event["callFrames"]))
    paused = None
    with contextlib.suppress(TimeoutError, Error, LookupError):
        async with asyncio.timeout(_LOOK_SECONDS):
            await session.send("Debugger.setBreakpointsActive", {"active": True})
            await session.send("Debugger.pause")
            frames = await pauses.get()
            reply = await session.send("Runtime.evaluate", {"expression": "breakplay.sofar()"})
            paused = PausedPage(json.loads(reply["result"]["value"]))
            # The pause falls anywhere in what the loop calls. Step out until a function does not
            # return: that one holds the loop, and is the same every time.
            while True:
                request = {"callFrameId": frames[0]["callFrameId"], "expression": "Error().stack"}
                stack = await session.send("Debugger.evaluateOnCallFrame", request)
                await session.send("Debugger.stepOut")
                try:
                    frames = await asyncio.wait_for(pauses.get(), _RETURN_SECONDS)
                except TimeoutError:
                    paused.line = frames[0]["functionLocation"]["lineNumber"] + 1
                    paused.stack = stack["result"]["value"]
                    break
    return paused
