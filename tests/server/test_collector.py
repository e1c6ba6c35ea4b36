"""The collector and its clients, over real sockets."""

import contextlib
import hashlib
import json
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx
import pytest
from hypothesis import given, settings, strategies as st
from starlette.responses import JSONResponse, Response

from breakplay import BreakplayError, Recorder, fetch_matches, list_matches, push_matches
from breakplay.server import archive, client as collector_client, collector_app
from breakplay.server.secret import authorization
from breakplay.server.serving import bind
from breakplay.server.store import Store
from tests.ghosts.matches.builders import files, from_docs, record_duel
from tests.server.threaded import serving
from tests.support import eventually, quick

SECRET = "sésame 123"
HEADERS = {b"Authorization": authorization(SECRET)}


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(collector_client, "_LONGEST_PAUSE", 0)


@pytest.fixture
def duel(tmp_path):
    return record_duel(tmp_path / "played" / "duel")


@contextlib.contextmanager
def collecting(folder, listener=None, secret=SECRET):
    log = []
    app = collector_app.Collector(Store(folder), authorization(secret), 100_000, log.append).app
    with serving(app, listener or bind()) as url:
        yield SimpleNamespace(url=url, folder=folder, log=log)


@pytest.fixture
def collector(tmp_path):
    with collecting(tmp_path / "store") as collector:
        yield collector


def answering(answer):
    """A server that is not what it should be."""

    async def app(scope, receive, send):
        await answer(scope["method"], scope["path"])(scope, receive, send)

    return serving(app, bind(), lifespan="off")


def post(url, body):
    return httpx.post(f"{url}/v1/matches", content=body, headers=HEADERS, trust_env=False)


def archive_of(*contents, **more):
    listed = [{"size": len(c), "sha256": hashlib.sha256(c).hexdigest(), **more} for c in contents]
    return json.dumps({"files": listed, **more}).encode() + b"\n" + b"".join(contents)


def statuses(transfers):
    return [transfer.status for transfer in transfers]


def test_push_list_and_fetch(collector, duel, tmp_path):
    assert list_matches(collector.url, SECRET) == []
    other = record_duel(duel.parent / "other", seed=8)
    sent = push_matches(duel.parent, collector.url, SECRET)
    assert statuses(sent) == ["new", "new"]
    first, _ = list_matches(collector.url + "/", SECRET)
    assert (first.id, first.name, first.players) == (sent[0].id, "duel", ("Ann", "Bob"))
    assert (first.seconds, first.kills, first.complete) == (4, 1, True)

    out = tmp_path / "out"
    [one] = fetch_matches(collector.url, out, SECRET, ids=[first.id[:6], "duel"])
    assert files(one.folder) == files(duel)
    assert statuses(fetch_matches(collector.url, out, SECRET)) == ["repeat", "new"]
    assert files(out / sent[1].id) == files(other)
    assert [t.folder for t in fetch_matches(collector.url, duel.parent, SECRET)] == [duel, other]
    with pytest.raises(BreakplayError, match='no match with the name or id "zz"'):
        fetch_matches(collector.url, out, SECRET, ids=["zz"])


def test_the_docs_client_works(tmp_path, duel, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with collecting(tmp_path / "store", secret="plain") as collector:
        id = from_docs("collector.md", "upload")(duel, collector.url, "plain")
        [again] = push_matches(duel, collector.url, "plain")
    assert (again.id, again.status) == (id, "repeat")


def test_repeats_are_one_even_at_the_same_time(collector, duel):
    with ThreadPoolExecutor(4) as pool:
        answers = pool.map(post, [collector.url] * 4, [archive.pack(duel).body] * 4)
    assert sorted(answer.status_code for answer in answers) == [200, 200, 200, 201]
    assert statuses(push_matches(duel.rename(duel.parent / "x"), collector.url, SECRET)) == [
        "repeat"
    ]
    assert len(list(collector.folder.iterdir())) == 1


def test_a_repeat_mends_a_damaged_copy(collector, duel, tmp_path):
    [sent] = push_matches(duel, collector.url, SECRET)
    (collector.folder / sent.id / "receipt.json").unlink()
    assert list_matches(collector.url, SECRET)[0].kills == 1
    (collector.folder / sent.id / "player-1.plog").write_bytes(b"rot")
    with pytest.raises(BreakplayError, match="no sound copy"):
        fetch_matches(collector.url, tmp_path / "out", SECRET)
    assert statuses(push_matches(duel, collector.url, SECRET)) == ["new"]
    assert files(fetch_matches(collector.url, tmp_path / "out", SECRET)[0].folder) == files(duel)


def test_a_wrong_secret_gets_nothing_and_is_not_retried_or_shown(collector, duel, tmp_path):
    [sent] = push_matches(duel, collector.url, SECRET)
    for call in (
        lambda: push_matches(record_duel(tmp_path / "b", seed=1), collector.url, "hunter2"),
        lambda: list_matches(collector.url, "hunter2"),
        lambda: fetch_matches(collector.url, tmp_path / "out", "hunter2"),
    ):
        with pytest.raises(BreakplayError, match="the secret is wrong") as caught:
            call()
        assert "hunter2" not in str(caught.value)
    assert collector.log[1:] == ["Refused 127.0.0.1: The secret is wrong."] * 3
    with httpx.Client(base_url=f"{collector.url}/v1", trust_env=False) as client:
        assert client.get(f"/matches/{sent.id}").status_code == 401
        assert client.post("/matches", content=archive.pack(tmp_path / "b").body).status_code == 401
    assert [folder.name for folder in collector.folder.iterdir()] == [sent.id]


def test_a_collector_that_is_down_gets_ten_retries_and_the_match_later(duel, tmp_path):
    before, retries = files(duel), []
    with socket.socket() as listener, contextlib.ExitStack() as stack:
        listener.bind(("127.0.0.1", 0))  # Ours, but deaf.
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with pytest.raises(BreakplayError, match=r"failed 11 times\. Cannot connect") as caught:
            push_matches(duel, url, SECRET, on_retry=retries.append)
        assert (len(retries), statuses(caught.value.transfers)) == (10, ["failed"])
        assert files(duel) == before

        def come_back(line):
            if line.endswith("Retry 3 of 10."):
                stack.enter_context(collecting(tmp_path / "store", listener))

        assert statuses(push_matches(duel, url, SECRET, on_retry=come_back)) == ["new"]


def test_a_refused_match_does_not_hold_up_the_others(collector, duel):
    for name in ("big", "broken", "cut"):
        shutil.copytree(duel, duel.parent / name)
    (duel.parent / "big" / "player-1.plog").write_bytes(bytes(8_000_000))
    (duel.parent / "broken" / "header.json").write_text("{}")
    (duel.parent / "cut" / "player-1.plog").write_bytes(bytes(17 * 8))
    (duel.parent / "table").mkdir()
    (duel.parent / "table" / "tracks.csv").touch()
    with pytest.raises(BreakplayError) as caught:
        push_matches(duel.parent, collector.url, SECRET)
    assert statuses(caught.value.transfers) == ["failed", "failed", "new", "new", "skipped"]
    assert "over the limit of 100,000" in str(caught.value)
    assert 'does not open: header.json: "format"' in str(caught.value)
    cut, _ = list_matches(collector.url, SECRET)
    assert (cut.complete, cut.warnings[0]) == (False, "player-1.plog is cut off after 8 frames.")


def test_a_match_is_not_pushed_while_it_is_recorded(collector, tmp_path):
    pytest.importorskip("fcntl")
    with Recorder(tmp_path / "live", host="test", seed=0) as recorder:
        assert statuses(push_matches(recorder.folder, collector.url, SECRET)) == ["skipped"]
    assert statuses(push_matches(recorder.folder, collector.url, SECRET)) == ["new"]


def test_bad_uploads_leave_nothing(collector, duel):
    good = archive.pack(duel).body
    for body, status, cause in [
        (b"", 400, "no first line"),
        (b"[" * 50_000 + b"\n", 400, "not a match"),
        (archive_of(b"only one"), 400, "not a match"),
        (archive_of(b"not a log", b"not a header"), 400, "does not open"),
        (good + b"more", 400, "longer than"),
        (good[:-1], 422, "cut off in player-2.plog"),
        (good[:-1] + b"\1", 422, "player-2.plog does not fit its SHA-256"),
        (bytes(100_001), 413, "over the limit"),
        # These are sent in chunks, with no length up front.
        (iter([archive_of(b"", bytes(100_001))]), 413, "over the limit"),
        (iter([b" " * 100_000] * 3), 400, "first line is too long"),
    ]:
        answer = post(collector.url, body)
        assert (answer.status_code, cause in answer.json()["error"]) == (status, True), cause
        assert not list(collector.folder.iterdir())


def test_the_collector_names_the_files(collector, duel, tmp_path):
    contents = [(duel / archive.file_name(place)).read_bytes() for place in range(4)]
    id = post(collector.url, archive_of(*contents, name="../evil\nStored x")).json()["id"]
    assert files(collector.folder / id).keys() == files(duel).keys() | {"receipt.json"}
    [fetched] = fetch_matches(collector.url, tmp_path / "out", SECRET)
    assert fetched.folder == tmp_path / "out" / id
    assert not list(tmp_path.rglob("evil*"))
    assert "\n" not in collector.log[0]


def test_a_silent_upload_holds_its_place_only_for_a_while(collector, duel, monkeypatch):
    monkeypatch.setattr(collector_app, "MOST_UPLOADS", 1)
    body = archive.pack(duel).body
    with socket.create_connection(("127.0.0.1", httpx.URL(collector.url).port)) as slow:
        head = b"POST /v1/matches HTTP/1.1\r\nHost: x\r\nContent-Length: 9999\r\nAuthorization: "
        slow.sendall(head + authorization(SECRET) + b"\r\n\r\n")
        assert eventually(lambda: list(collector.folder.iterdir()))
        assert post(collector.url, body).status_code == 503
        with monkeypatch.context() as patch:
            patch.setattr(collector_app, "PATIENCE", 0.01)
            slow.sendall(body[:500])
            assert b" 408 " in slow.recv(100)
    assert not list(collector.folder.iterdir())
    assert post(collector.url, body).status_code == 201


@settings(quick, max_examples=50)
@given(st.lists(st.binary(max_size=20), min_size=2, max_size=5), st.integers(1, 300))
def test_a_archive_unpacks_the_same_in_chunks_of_any_size(tmp_path_factory, contents, size):
    folder, body = tmp_path_factory.mktemp("chunks"), archive_of(*contents)
    unpacker = archive.Unpacker(folder, 100)
    for start in range(0, len(body), size):
        unpacker.feed(body[start : start + size])
    assert unpacker.finish().id == archive.id_of(folder)
    assert files(folder) == {archive.file_name(n): data for n, data in enumerate(contents)}


@pytest.mark.parametrize(
    ("listed", "spoil", "message"),
    [
        ({"id": "../../evil"}, bytes, "id is not 20 hexadecimal"),
        ({"seconds": "inf"}, bytes, "not a list of matches"),
        ({"id": "0" * 20}, bytes, "sent another match"),
        ({}, lambda body: body[:-1] + b"\1", "failed 2 times. player-2.plog does not fit"),
        ({}, lambda body: body + bytes(1_000_000), "longer than"),
        ({}, lambda body: body.replace(b'"size":', b'"size":999999', 1), "over the limit"),
    ],
)
def test_fetch_does_not_trust_the_server(duel, tmp_path, listed, spoil, message):
    packed = archive.pack(duel)
    listing = JSONResponse({"matches": [{"name": "x", "id": packed.manifest.id} | listed]})
    with (
        answering(
            lambda _, p: listing if p == "/v1/matches" else Response(spoil(packed.body))
        ) as url,
        pytest.raises(BreakplayError, match=message),
    ):
        fetch_matches(url, tmp_path / "out", SECRET, retries=1)
    assert not list(tmp_path.glob("out/*"))


def test_fetch_overwrites_nothing(collector, duel, tmp_path):
    [sent] = push_matches(duel, collector.url, SECRET)
    mine = files(record_duel(tmp_path / "out" / sent.id, seed=99))
    with pytest.raises(BreakplayError, match="differs from the collector's match"):
        fetch_matches(collector.url, tmp_path / "out", SECRET)
    assert files(tmp_path / "out" / sent.id) == mine


@pytest.mark.parametrize("status", [200, 307, 404])
def test_another_web_server_is_not_taken_for_a_collector(duel, status):
    paths = []

    def answer(method, path):
        paths.append(path)
        return Response("<h1>Hello</h1>", status, {"Location": "/elsewhere"})

    with answering(answer) as url, pytest.raises(BreakplayError, match="not a breakplay collector"):
        push_matches(duel, url, SECRET)
    assert "/elsewhere" not in paths


@pytest.mark.parametrize(
    "url",
    ["127.0.0.1:1", "ftp://127.0.0.1", "http://", "http://a:hunter2@127.0.0.1", "http://[::1", ""],
)
def test_a_bad_address_is_refused_and_not_repeated(url):
    with pytest.raises(BreakplayError, match="address looks like") as caught:
        collector_client.parse_address(url)
    assert "hunter2" not in str(caught.value)
