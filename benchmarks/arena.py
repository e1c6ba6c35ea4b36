"""How much of its period an arena tick takes, with five clients. It needs an idle machine.

A tick is counted from its start to the start of the next, less the time that the server slept. So
it includes reading the clients' messages, the rules, recording, and writing to every socket.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import multiprocessing
import random
import selectors
import tempfile
import time
from unittest import mock

import numpy as np
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from breakplay import run_arena
from breakplay.bundled.tanks.rules import MAX_PLAYERS, RATE
from breakplay.server.arena.room import Room


async def player(link: str, seat: int) -> None:
    """As busy as a page gets: a new aim 60 times a second, the trigger held, and some chat."""
    rng, keys = random.Random(seat), 0
    address = link.replace("http", "ws", 1).replace("/?", "/ws?")
    async with connect(address, proxy=None, max_queue=None) as socket:
        try:
            await socket.send(json.dumps({"type": "join", "name": f"p{seat}", "key": str(seat)}))
            while True:
                if rng.random() < 0.05:
                    keys = 1 | rng.choice([8, 8, 10, 12, 16])
                if rng.random() < 0.005:
                    await socket.send(json.dumps({"type": "chat", "text": "over here"}))
                message = {"type": "input", "keys": keys, "aim": rng.uniform(0, 360)}
                await socket.send(json.dumps(message))
                await asyncio.sleep(1 / 60)
        except ConnectionClosed:
            pass


def play(link: str) -> None:
    async def everyone() -> None:
        await asyncio.gather(*(player(link, seat) for seat in range(MAX_PLAYERS)))

    asyncio.run(everyone())


def measure(seconds: float) -> np.ndarray:
    """A row for each tick: the seconds awake by the clock, and of CPU."""
    marks, slept, clients = [], 0.0, []
    tick, select = Room.tick, selectors.DefaultSelector.select

    def timed_tick(room: Room) -> None:
        marks.append((time.perf_counter() - slept, time.thread_time()))
        tick(room)

    def timed_select(selector: selectors.BaseSelector, timeout: float | None = None) -> list:
        nonlocal slept
        before = time.perf_counter()
        ready = select(selector, timeout)
        slept += time.perf_counter() - before
        return ready

    def invite(link: str) -> None:
        clients.append(multiprocessing.get_context("spawn").Process(target=play, args=(link,)))
        clients[0].start()

    with (
        tempfile.TemporaryDirectory() as out,
        mock.patch.object(Room, "tick", timed_tick),
        mock.patch.object(selectors.DefaultSelector, "select", timed_select),
    ):
        outcome = run_arena(out, seed=0, matches=1, kills=10_000, time=seconds, on_ready=invite)
        sizes = [log.stat().st_size for log in outcome.matches[0].folder.glob("*.plog")]
    clients[0].join()
    if len(sizes) != MAX_PLAYERS or min(sizes) < 0.95 * max(sizes):
        raise SystemExit(f"Five clients did not stay for the whole match: logs of {sizes} bytes.")
    return np.diff(marks[-int(seconds * RATE) :], axis=0)  # The ticks before are an empty room's.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=60)
    ticks = measure(parser.parse_args().seconds) * 1000
    period = 1000 / RATE
    print(f"{len(ticks):,} ticks with {MAX_PLAYERS} clients; the period is {period} ms")
    for name, column in zip(("clock", "CPU"), ticks.T, strict=True):
        median, tail = np.percentile(column, [50, 99])
        print(
            f"{name:<5}  median {median:.2f} ms, 99th percentile {tail:.2f} ms "
            f"({tail / period:.1%} of the period), longest {column.max():.2f} ms"
        )


if __name__ == "__main__":
    main()
