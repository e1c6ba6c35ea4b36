"""The arena on real sockets, and in a real process."""

import asyncio
import json
import shlex
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from breakplay import list_matches, load_match, run_arena
from breakplay.cli.commands import run as run_here
from breakplay.server import client as collector_link
from breakplay.server.arena import room, snapshots, web
from breakplay.server.serving import bind, make_server, url_of
from tests.server.arena_support import SECRET, collector, live_arena
from tests.support import PATIENCE, Command, eventually


def socket_to(link, **options):
    address = link.replace("http", "ws", 1).replace("/?", "/ws?")
    return connect(address, proxy=None, open_timeout=PATIENCE, close_timeout=0.1, **options)


def join(client, name):
    client.send(json.dumps({"type": "join", "name": name, "key": name}))


def play_until(client, holds):
    while True:
        message = json.loads(client.recv(PATIENCE))
        if message["type"] == "state":
            if holds(message):
                return message
            if message["now"] % 16 == 0:
                client.send(json.dumps({"type": "input", "keys": 10, "aim": message["now"] % 360}))


@pytest.fixture(scope="module")
def link(tmp_path_factory):
    with live_arena(tmp_path_factory.mktemp("arena")) as arena:
        yield arena.link


def test_the_page_needs_the_token_and_allows_only_its_own_scripts(link):
    assert link.startswith("http://127.0.0.1:")
    root = link.partition("?")[0]
    with httpx.Client(trust_env=False, timeout=PATIENCE) as client:
        policy = client.get(link).raise_for_status().headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
        for address in (root, link + "x", root + "index.html", root + "?token=%C3%A9%ff"):
            answer = client.get(address)
            assert (answer.status_code, "token is missing" in answer.text) == (403, True)
        assert client.get(root + "..%2Fweb.py").status_code == 404


@pytest.mark.parametrize(
    ("more", "origin"), [("x", None), ("", "http://127.0.0.1:1"), ("", "null"), ("", "http://[")]
)
def test_a_socket_needs_the_token_and_our_own_origin(link, more, origin):
    with pytest.raises(InvalidStatus, match="403"), socket_to(link + more, origin=origin):
        pass


@pytest.mark.parametrize(
    ("sent", "code", "reason"),
    [
        (["x" * 2049], 1009, "2048"),
        (["[" * 2000], 1008, "not JSON"),
        ([b"\x00"], 1008, "not JSON"),
        (['{"type": "input", "keys": 1, "aim": NaN}'], 1008, "not a well-formed"),
    ],
    ids=["large", "nested", "binary", "nan"],
)
def test_a_bad_message_closes_that_connection_with_the_cause(link, sent, code, reason):
    with socket_to(link) as other, socket_to(link, origin=link.partition("/?")[0]) as client:
        for message in sent:
            client.send(message)
        with pytest.raises(ConnectionClosed) as closed:
            while True:
                client.recv(PATIENCE)
        assert (closed.value.rcvd.code, reason in closed.value.rcvd.reason) == (code, True)
        join(other, "Ada")
        assert play_until(other, lambda state: state["playing"])


def test_a_client_that_never_reads_is_dropped_and_the_match_goes_on(tmp_path, monkeypatch):
    # Huge snapshots and a short backlog fill the system's buffers in a moment, not in minutes.
    view = snapshots.view
    monkeypatch.setattr(snapshots, "view", lambda *what: view(*what) | {"pad": "x" * 500_000})
    monkeypatch.setattr(web, "BACKLOG", 4)
    monkeypatch.setattr(room, "HELD", 0)
    with (
        live_arena(tmp_path, bots=1, time=3, matches=1) as arena,
        socket_to(arena.link, max_queue=1) as slow,
    ):
        join(slow, "Slow")
        [played] = arena.running.result(PATIENCE).matches
    stays = {track.player: len(track.time) for track in load_match(played.folder).tracks}
    assert stays["Slow"] < stays["Hunter"] == 3 * 64


@pytest.mark.parametrize("how", ["kill -9", "Ctrl+C"])
def test_a_match_that_is_cut_short_opens_up_to_its_last_second(tmp_path, how):
    command = Command("arena", "--bots", 1, cwd=tmp_path)
    try:
        with socket_to(command.process.stdout.readline().split()[-1]) as client:
            join(client, "Ada")
            early = play_until(client, lambda state: state.get("tick", 0) >= 40)
            last = play_until(client, lambda state: state["tick"] >= early["tick"] + 90)
            command.process.kill() if how == "kill -9" else command.press_ctrl_c()
            command.finish()
    finally:
        command.process.kill()
    match = load_match(tmp_path / "matches/match-001")
    assert match.seconds >= last["tick"] / 64 - 1
    for track, tank in zip(match.tracks, early["tanks"], strict=True):
        assert track.position[early["tick"]].tolist() == [tank["x"], tank["y"], 0]
    assert match.complete == (how == "Ctrl+C")
    if match.complete:
        assert (command.status, command.err) == (0, "")
        assert "no winner" in command.out


def test_uploads_survive_a_collector_that_is_down_and_a_wrong_secret(tmp_path, monkeypatch):
    monkeypatch.setattr(collector_link, "_LONGEST_PAUSE", 0)
    monkeypatch.setenv("BREAKPLAY_SECRET", SECRET)
    notices = []

    def play(url, **options):
        options = {"kills": 1, "on_notice": notices.append} | options
        return run_arena(tmp_path / "my matches", headless=True, collector=url, **options)

    with socket.socket() as down:  # Bound, so the port is ours, but not listening.
        down.bind(("127.0.0.1", 0))
        port = down.getsockname()[1]
        outcome = play(f"http://127.0.0.1:{port}")
    assert (outcome.uploaded, outcome.not_uploaded) == ((), (outcome.matches[0].folder,))
    assert "failed 11 times. Cannot connect" in notices[-1]
    advice = shlex.split(notices[-1].partition("Send it later with: breakplay")[2])

    with collector(tmp_path, port) as url:
        assert run_here(advice) == 0
        assert play(url, seed=1, secret="wrong").not_uploaded
        assert "the secret is wrong" in notices[-1]
        quiet = play(url, seed=2, time=1)
        assert (quiet.uploaded, quiet.not_uploaded) == ((), ())
        assert "Nobody scored" in notices[-1]
        assert len(play(url, seed=3, matches=2).uploaded) == 2
        assert len(list_matches(url)) == 3
    assert len(list_matches(tmp_path / "my matches")) == 5


def test_play_goes_on_while_a_collector_hangs_and_ctrl_c_gives_up_on_it(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        url = f"http://127.0.0.1:{mute.getsockname()[1]}"
        arguments = ["--kills", 1, "--matches", 3, "--collector", url, "--secret", "s", "--json"]
        command = Command("arena", "--headless", *arguments, cwd=tmp_path)
        try:
            assert eventually(lambda: "Still uploading" in command.process.stderr.readline())
            command.press_ctrl_c()
        finally:
            command.finish()
    assert (command.status, len(json.loads(command.out)["not_uploaded"])) == (0, 3)
    assert "safe on disk" in command.err


def test_a_stopping_server_lets_its_app_close_each_socket_in_its_own_words():
    async def stop_under_a_client(listener):
        stopping = asyncio.Event()

        async def app(scope, receive, send):
            await receive()
            await send({"type": "websocket.accept"})
            server.should_exit = True  # As Ctrl+C does, before the app knows of it.
            await stopping.wait()
            await send({"type": "websocket.close", "code": 1000, "reason": "Goodbye."})

        server = make_server(app, hang_up=stopping.set, lifespan="off")
        await server.serve([listener])

    with bind() as listener, ThreadPoolExecutor(1) as pool:
        link = url_of(listener)
        pool.submit(asyncio.run, stop_under_a_client(listener))
        with socket_to(link) as client, pytest.raises(ConnectionClosed) as closed:
            client.recv(PATIENCE)
    assert (closed.value.rcvd.code, closed.value.rcvd.reason) == (1000, "Goodbye.")
