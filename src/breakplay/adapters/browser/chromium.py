"""One Chromium with one tab, and calls into its page that cannot block for ever."""

from __future__ import annotations

import asyncio
import contextlib
import json
import os
import shutil
from collections.abc import Coroutine
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from breakplay.adapters.browser import stuck
from breakplay.adapters.browser.options import BrowserOptions
from breakplay.adapters.browser.site import Site
from breakplay.errors import GameError, missing_extra

T = TypeVar("T")

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_SCRIPTS = ("clock", "loads", "surroundings", "inputs", "values", "host")
_START_SECONDS = 50.0
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-first-run",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
]
# The tab visits the game's address only to take its origin, and moves on to an empty page of that
# origin. The game runs in a frame of this page.
_FIRST_SCRIPT = """
if (window === top && location.protocol !== "blob:") stop();
if (window !== top && parent === top) try { top.breakplay.adopt(window) } catch {}
"""
_MOVE_ON = """
location.replace(URL.createObjectURL(new Blob(["<!doctype html><body>"], { type: "text/html" })))
"""


class TabLost(Exception):
    """The tab has died, or has not answered in time. It is of no more use."""

    def __init__(self, hung: bool, paused: stuck.PausedPage | None = None) -> None:
        self.hung, self.paused = hung, paused


class Chromium:
    """A browser with one tab. It uses Playwright's async API, as only that can abandon a call."""

    def __init__(self, site: Site, options: BrowserOptions, folder: Path, settings: Any) -> None:
        self._site, self._options, self._settings = site, options, settings
        self._program = _program(options.chromium, folder)
        self._loop = asyncio.new_event_loop()
        self._driver: Any = None
        self._browser: Any = None
        self._page: Any = None

    def open(self) -> None:
        """A new tab, with nothing kept from the last."""
        try:
            from playwright.async_api import Error
        except ImportError:
            raise missing_extra("A browser game", "browser") from None
        try:
            self._run(self._open(), _START_SECONDS)
        except TimeoutError:
            raise GameError(f"Chromium did not open the page in {_START_SECONDS:g} s.") from None
        except Error as error:
            reason = error.message.splitlines()[0].partition(": ")[2]
            raise GameError(f"Chromium could not open the page: {reason:.300}") from None

    def call(self, seconds: float, method: str, *arguments: Any) -> Any:
        """A method of `breakplay` in page/host.js. Raises `TabLost`."""
        script = f"breakplay.{method}(...{json.dumps(arguments)})"
        return json.loads(self._guarded(self._evaluate(script), seconds))

    def send(self, seconds: float, method: str, **parameters: Any) -> Any:
        """A command of the DevTools protocol. Raises `TabLost`."""
        return self._guarded(self._session.send(method, parameters), seconds)

    def forget(self, seconds: float) -> None:
        """Clear the cookies, and the storage that the page cannot clear at once."""
        self.send(seconds, "Network.clearBrowserCookies")
        origin = "{}://{}".format(*urlsplit(self._address))
        self.send(seconds, "Storage.clearDataForOrigin", origin=origin, storageTypes="all")

    def declared_names(self, seconds: float) -> list[str]:
        """The game's top-level `let` and `const`, which no script can list."""
        contexts: list[Any] = []
        self._session.on("Runtime.executionContextCreated", lambda e: contexts.append(e["context"]))
        self.send(seconds, "Runtime.enable")
        self.send(seconds, "Runtime.disable")
        tree = self.send(seconds, "Page.getFrameTree")["frameTree"]
        frames = [child["frame"]["id"] for child in tree.get("childFrames", ())]
        return [
            name
            for context in contexts
            if context["auxData"]["isDefault"] and context["auxData"]["frameId"] in frames
            for name in self.send(
                seconds, "Runtime.globalLexicalScopeNames", executionContextId=context["id"]
            )["names"]
        ]

    def close(self) -> None:
        if self._driver:
            with contextlib.suppress(Exception):
                self._run(self._browser.close(), 10)
            with contextlib.suppress(Exception):
                self._run(self._driver.stop(), 10)
        self._driver = None
        self._loop.close()

    def _run(self, work: Coroutine[Any, Any, T], seconds: float) -> T:
        return self._loop.run_until_complete(asyncio.wait_for(work, seconds))

    def _guarded(self, work: Coroutine[Any, Any, T], seconds: float) -> T:
        task = self._loop.create_task(work)
        # A call to a tab that has crashed is never answered.
        either: list[Any] = [task, self._crashed]
        waiting = asyncio.wait(either, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        self._loop.run_until_complete(waiting)
        if task.done() and not task.exception():
            return task.result()
        if task.done() and isinstance(error := task.exception(), GameError):
            raise error
        hung = not task.done() and not self._crashed.done()
        task.cancel()
        raise TabLost(
            hung, self._loop.run_until_complete(stuck.look(self._session)) if hung else None
        )

    async def _evaluate(self, script: str) -> str:
        request = {"expression": script, "awaitPromise": True}
        reply = await self._session.send("Runtime.evaluate", request)
        if "exceptionDetails" in reply:
            reason = reply["result"].get("description", "").partition("\n")[0]
            raise GameError(f"the page could not be driven: {reason:.300}")
        return str(reply["result"].get("value", "null"))

    async def _open(self) -> None:
        if not (self._browser and self._browser.is_connected()):
            await self._launch()
        elif self._page:
            await self._page.context.close()
        width, height = self._options.viewport
        context = await self._browser.new_context(
            viewport={"width": width, "height": height},
            locale="en-US",
            timezone_id="UTC",
            bypass_csp=True,  # The spec's expressions are evaluated in the page.
            accept_downloads=False,
        )
        page = self._page = await context.new_page()
        crashed = self._crashed = self._loop.create_future()
        for event in ("crash", "close"):
            page.on(event, lambda _: crashed.cancel())
        await page.add_init_script(_FIRST_SCRIPT)
        response = await page.goto(self._site.url, wait_until="commit", timeout=0)
        if response and not response.ok:
            raise GameError(f"{self._site.url} answered with status {response.status}.")
        self._address = page.url
        self._session = await context.new_cdp_session(page)
        async with page.expect_event("load", lambda _: page.url.startswith("blob:"), timeout=0):
            await self._evaluate(_MOVE_ON)
        await context.clear_cookies()
        await stuck.prepare(self._session)
        folder = files(__package__) / "page"
        source = "\n".join((folder / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
        host = f"window.breakplay = host({json.dumps(self._settings)}, {json.dumps(self._address)})"
        await self._evaluate(f'(() => {{ "use strict"; {source}\n{host} }})()')

    async def _launch(self) -> None:
        from playwright.async_api import async_playwright

        self._driver = self._driver or await async_playwright().start()
        if not self._program and not Path(self._driver.chromium.executable_path).exists():
            raise GameError(
                "Chromium was not found. Put chromium on PATH, set BREAKPLAY_CHROMIUM to a "
                "Chromium, Chrome or Edge, or run: playwright install chromium"
            )
        self._browser = await self._driver.chromium.launch(
            executable_path=self._program, args=[*_FLAGS, *_proxy_flags(self._site)], timeout=0
        )


def _proxy_flags(site: Site) -> list[str]:
    """Flags that send all but the allowed origins, loopback included, to our proxy."""
    sockets = [origin.replace("http", "ws", 1) for origin in site.origins if origin[0] == "h"]
    hosts = ["127.0.0.1", *(urlsplit(origin).hostname for origin in site.origins)]
    return [
        f"--proxy-server=http://127.0.0.1:{site.port}",
        f"--proxy-bypass-list={';'.join(['<-loopback>', *site.origins, *sockets])}",
        f"--host-resolver-rules=MAP * ~NOTFOUND{''.join(f', EXCLUDE {host}' for host in hosts)}",
    ]


def _program(option: str | None, folder: Path) -> str | None:
    """None for Playwright's own."""
    named = os.environ.get("BREAKPLAY_CHROMIUM") or option
    if not named:
        return next(filter(None, map(shutil.which, _PROGRAMS)), None)
    if found := shutil.which(named) or shutil.which(folder / named):
        return str(found)
    source = "option chromium" if named == option else "BREAKPLAY_CHROMIUM"
    raise GameError(f'{source}: there is no program "{named:.200}".')
