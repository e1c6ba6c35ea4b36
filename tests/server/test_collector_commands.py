import json
import socket

import httpx
import pytest

from breakplay.cli.commands import run
from breakplay.server import archive
from breakplay.server.serving import bind
from tests.ghosts.matches.builders import files, record_duel
from tests.support import Command, eventually

SECRET = "open-sesame"


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BREAKPLAY_SECRET", SECRET)

    def command(*arguments, status=0):
        assert run(list(map(str, arguments))) == status
        out, err = capsys.readouterr()
        assert SECRET not in out + err
        return json.loads(out) if "--json" in arguments else out + err

    return command


@pytest.fixture
def start(command, tmp_path):
    started = []

    def start():
        started.append(Command("collect", "--port", 0, "--json", cwd=tmp_path))
        return started[-1], json.loads(started[-1].process.stdout.readline())["url"]

    yield start
    for collector in started:
        collector.process.kill()
        collector.process.wait()


def test_kill_9_mid_upload_loses_nothing_and_leaves_no_part(command, start, tmp_path):
    store = tmp_path / "collected"
    first = record_duel(tmp_path / "matches" / "first")
    collector, url = start()
    assert "first: sent." in command("matches", "push", "--collector", url)
    [kept] = store.iterdir()

    second = record_duel(tmp_path / "matches" / "second", seed=8)
    body = archive.pack(second).body
    with socket.create_connection(("127.0.0.1", httpx.URL(url).port)) as upload:
        head = f"POST /v1/matches HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {SECRET}\r\n"
        upload.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body[:-100])
        assert eventually(lambda: list(store.glob(".*/player-2.plog")))
        collector.process.kill()
        collector.finish()
    assert [one["name"] for one in command("matches", store, "--json")["matches"]] == [kept.name]

    collector, url = start()
    assert list(store.iterdir()) == [kept]
    refused = command("matches", "push", "--collector", url, "--secret", "no", "--json", status=2)
    assert "the secret is wrong" in refused["error"]
    pushed = command("matches", "push", "--collector", url, "--json")
    assert [one["status"] for one in pushed["matches"]] == ["repeat", "new"]
    assert command("matches", url).count("Ann, Bob") == 2
    fetched = command("matches", "fetch", url, "--out", "copy", "--json")["matches"]
    assert [files(tmp_path / one["folder"]) for one in fetched] == [files(first), files(second)]

    collector.press_ctrl_c()
    assert (collector.finish().status, collector.out) == (0, "")
    assert [line.split()[0] for line in collector.err.splitlines()] == ["Refused", "Stored"]
    assert SECRET not in collector.err


def test_a_local_list_shows_names_as_text_and_goes_past_a_broken_match(command, tmp_path):
    folder = record_duel(tmp_path / "matches" / "b", names=["\x1b[2J", "two\nlines"])
    (folder / "player-1.plog").write_bytes(bytes(17 * 16))
    (record_duel(tmp_path / "matches" / "a") / "header.json").unlink()
    _, broken, cut, *notes = command("matches", status=2).splitlines()
    assert broken.endswith("does not open")
    assert cut.split()[1:] == ["0:02", "1", "incomplete", "\\x1b[2J,", "two\\nlines"]
    assert "header.json is missing" in notes[0]
    assert "player-1.plog is cut off" in notes[1]


def test_a_collector_that_cannot_start_says_why(command, tmp_path, monkeypatch):
    with bind() as taken:
        assert "is in use" in command("collect", "--port", taken.getsockname()[1], status=2)
    assert "0 to 65535" in command("collect", "--port", 70000, status=2)
    assert "--max-mb must be" in command("collect", "--max-mb", 0, status=2)
    (tmp_path / "file").touch()
    assert "Cannot keep matches" in command("collect", "--port", 0, "--out", "file", status=2)
    monkeypatch.delenv("BREAKPLAY_SECRET")
    assert "set BREAKPLAY_SECRET" in command("collect", "--json", status=2)["error"]
    assert not (tmp_path / "collected").exists()
