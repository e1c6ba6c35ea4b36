"""A live arena and a collector, for tests."""

import contextlib
import json
import queue
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from breakplay import run_arena
from tests.support import PATIENCE, Command

SECRET = "open sesame"
FAMILY = "\U0001f469\u200d\U0001f469\u200d\U0001f467"
PERSIAN = "\u0645\u06cc\u200c\u062e\u0648\u0627\u0647\u0645"


@contextlib.contextmanager
def live_arena(out, **options):
    """Gives `link`, `notices` and `running`, a future of the outcome."""
    stop, links, notices = threading.Event(), queue.Queue(), []
    options |= {"stop": stop, "on_ready": links.put, "on_notice": notices.append}
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(run_arena, out, **options)
        running.add_done_callback(lambda _: links.put(None))
        try:
            link = links.get(timeout=PATIENCE) or running.result()
            yield SimpleNamespace(link=link, notices=notices, running=running, stop=stop)
        finally:
            stop.set()
        running.result()


@contextlib.contextmanager
def collector(folder, port=0):
    """Gives its address. It keeps matches in `folder`/collected."""
    command = Command("collect", "--port", port, "--secret", SECRET, "--json", cwd=folder)
    try:
        yield json.loads(command.process.stdout.readline())["url"]
    finally:
        command.process.kill()
        command.finish()
