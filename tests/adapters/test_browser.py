"""Small pages in a real Chromium. Starting one is the cost, so most tests share a game."""

import contextlib
import gzip
import math
import os
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest
from PIL import Image

from breakplay.adapters.browser import BrowserGame
from breakplay.errors import EngineFault, GameError

pytestmark = pytest.mark.skipif(
    not shutil.which("chromium") and not os.environ.get("CI"), reason="chromium is not on PATH"
)

# Each key calls the function of its name.
SCRIPT = """\
let log = [], frames = 0, over = false, broken = false;
const note = (...items) => log.push(items);
const acts = {
  a() { null.x },
  b() { (async () => { await 0; await 0; throw new RangeError("late") })() },
  c() { setTimeout(() => { throw "words" }, 0) },
  d: function spin() {
    for (;;) work();
  },
  e() { over = true },
  f() { broken = true },
  g() { alert("!"); note(confirm("?"), prompt("?", "me"), open("index.html")); debugger },
  h() { location.reload() },
  i() {
    note(localStorage.n, sessionStorage.n, document.cookie, window.name, window.mark);
    localStorage.n = sessionStorage.n = window.name = window.mark = document.cookie = "n=1";
    addEventListener("pagehide", () => (localStorage.n = "late"));
    indexedDB.open("saves").onupgradeneeded = () => note("new database");
  },
  j() {
    const began = Date.now();
    const at = (what) => () => note(what, Date.now() - began);
    setTimeout(at("timeout"), 30);
    clearTimeout(setTimeout(at("cleared"), 5));
    setInterval(at("interval"), 45);
    requestAnimationFrame(async () => { await 0; await 0; at("promise")() });
    requestAnimationFrame(at("frame"));
  },
  k() { note(Math.random(), crypto.getRandomValues(new Int32Array(2)).join(), Date()) },
  l() {
    fetch("level.json").then((reply) => reply.json()).then((it) => note("fetched", it, frames));
    Object.assign(new Image(), { src: "dot.png", onload: () => note("image", frames) });
  },
  m() { (function ping() { (function pong() { ping() })() })() },
  n() { throw new Error("harmless") },
  o() { for (const end = performance.now() + 20; performance.now() < end; ); note("waited") },
  p() { document.body.style.background = "rgb(0, 0, 255)" },
};
const work = () => Array.from({ length: 1000 }, Math.sqrt);
addEventListener("keydown", (event) => acts[event.key]?.());
for (const type of ["keydown", "keypress", "keyup"]) {
  document.addEventListener(type, ({ key, code, keyCode, which, shiftKey, isTrusted }) => {
    if (code === "KeyZ") note(type, key, code, keyCode, which, shiftKey, isTrusted);
  });
}
document.querySelector("button").onclick = (event) => note("click", event.clientX, event.isTrusted);
requestAnimationFrame(function loop() { frames++; requestAnimationFrame(loop) });
"""
PAGE = """<!doctype html><meta http-equiv="Content-Security-Policy" content="script-src 'self'">
<body style="margin: 0"><button style="width: 40px">Buy</button><script src="game.js"></script>"""
ACTIONS = {
    **{key: key for key in "abcdefghijklmnopz"},
    **{"shifted": "Shift+z", "button": "click button", "point": "click 5,5"},
}
OPTIONS = {
    "actions": ACTIONS,
    "values": {
        "log": "log",
        "frames": "frames",
        "fragile": "broken ? missing.x : [NaN, -1 / 0, new Set([1]), { a: null }]",
        "absent": "undefined",
    },
    "reward": "log.length",
    "done": "over",
    "viewport": [64, 48],
    "ignore": ["harmless"],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    (folder / "index.html").write_text(PAGE)
    (folder / "game.js").write_text(SCRIPT)
    (folder / "level.json").write_text("7")
    Image.new("RGB", (1, 1)).save(folder / "dot.png")
    return folder


@pytest.fixture(scope="module")
def game(folder):
    with opened(folder, **OPTIONS) as game:
        yield game


def opened(folder, page="index.html", **options):
    return contextlib.closing(BrowserGame(page, options, folder, timeout=60))


def steps(game, names, seed=0, ahead=True):
    """The outcome of each step, played as it is asked for."""
    actions = [game.action_names.index(name) for name in names.split()]
    game.reset(seed)
    if ahead:
        game.expect(actions)
    return map(game.step, actions)


def log(game, names, **how):
    return list(steps(game, names, **how))[-1][0]["log"]


def fault_of(outcomes):
    with pytest.raises(EngineFault) as raised:
        next(outcomes)
    return raised.value


def test_values_reward_and_done_are_read_after_each_step(game):
    first, second = steps(game, "none e")
    assert (first[0]["frames"], second[0]["frames"], game.steps_per_second) == (5, 9, 15)
    assert (first[1:], second[1:]) == ((0, False), (0, True))
    nan, *others = first[0]["fragile"]
    assert math.isnan(nan) and others == [-math.inf, [1], {"a": None}]
    assert "absent" not in first[0]
    assert next(steps(game, "z"))[1] == 2


def test_timers_frames_and_promises_keep_their_order_on_the_games_clock(game):
    expected = [["promise", 17], ["frame", 17], ["timeout", 30], ["interval", 45], ["interval", 90]]
    assert log(game, "j none") == expected
    assert log(game, "o") == [["waited"]]


def test_the_clock_waits_for_what_is_loading(game):
    assert sorted(log(game, "none l")) == [["fetched", 7, 5], ["image", 5]]


def test_a_seed_fixes_chance_and_the_date(game):
    (first,), (other,) = log(game, "k", seed=1), log(game, "k", seed=2**62)
    assert all(one != another for one, another in zip(first, other, strict=True))
    assert log(game, "k", seed=1, ahead=False) == [first]


def test_nothing_is_left_from_the_last_run(game):
    clean = [[None, None, "", "", None], ["new database"]]
    assert [log(game, "i"), log(game, "i")] == [clean, clean]


@pytest.mark.parametrize("trusted", [False, True])
def test_keys_and_clicks_arrive_as_a_browser_sends_them(game, folder, trusted):
    with opened(folder, **OPTIONS, trusted=True) if trusted else contextlib.nullcontext(game) as it:
        assert log(it, "z z none shifted button none point none") == [
            ["keydown", "z", "KeyZ", 90, 90, False, trusted],
            ["keypress", "z", "KeyZ", 122, 122, False, trusted],
            ["keyup", "z", "KeyZ", 90, 90, False, trusted],
            ["keydown", "Z", "KeyZ", 90, 90, True, trusted],
            ["keypress", "Z", "KeyZ", 90, 90, True, trusted],
            ["keyup", "Z", "KeyZ", 90, 90, True, trusted],
            ["click", 20, trusted],
            ["click", 5, trusted],
        ]


HOVER = """<body style="margin: 0"><p id="p" style="margin: 0"><b id="a">AA</b><b id="b">BB</b></p><script>
let log = [], stamps = [], last, unpacked;
for (const kind of ["over", "enter", "out", "leave"]) for (const id of "pab") for (const by of ["mouse", "pointer"]) {
  document.getElementById(id).addEventListener(by + kind, (e) => log.push([e.type, id, e.target.id, e.relatedTarget?.id ?? ""]));
}
onkeydown = (event) => (last = event);
onkeyup = (event) => stamps.push(event.timeStamp - last.timeStamp, Temporal.Now.instant().epochMilliseconds - Date.now());
Promise.all(["a.txt.gz", "a.txt.br"].map((name) => fetch(name).then((reply) => reply.text()))).then((both) => (unpacked = both));
</script>"""  # noqa: E501


def test_hovering_event_times_and_packed_files_are_as_in_a_browser(tmp_path):
    (tmp_path / "index.html").write_text(HOVER)
    (tmp_path / "a.txt.gz").write_bytes(gzip.compress(b"zip"))
    (tmp_path / "a.txt.br").write_bytes(b"\x0b\x01\x80bro\x03")
    options = {"actions": {"a": "click #a", "b": "click #b", "z": "z"}, "frames": 3}
    options["values"] = {name: name for name in ("log", "stamps", "unpacked")}
    states = []
    for trusted in (False, True):
        with opened(tmp_path, **options, trusted=trusted) as game:
            states.append(list(steps(game, "a b none z z none"))[-1][0])
    assert states[0] == states[1]
    assert ["mouseover", "p", "b", "a"] in states[0]["log"]
    assert states[0]["stamps"] == pytest.approx([100, 0])
    assert states[0]["unpacked"] == ["zip", "bro"]


def test_dialogs_are_answered_and_leaving_the_page_ends_the_run(game):
    dialogs, _, leaving = steps(game, "g n h")
    assert dialogs[0]["log"] == [[True, "me", None]]
    assert (dialogs[2], leaving[2]) == (False, True)


@pytest.mark.parametrize(
    ("key", "cause", "where"),
    [
        ("a", "TypeError", "game.js:4"),
        ("b", "RangeError", "game.js:5"),
        ("c", "uncaught value", "game.js:6"),
        ("m", "RangeError", "game.js:34"),
    ],
)
def test_an_error_is_a_crash_of_its_own_step(game, key, cause, where):
    outcomes = steps(game, f"none none {key} none")
    assert [next(outcomes)[0]["frames"] for _ in range(2)] == [5, 9]
    fault = fault_of(outcomes)
    assert (fault.hung, fault.cause, fault.where) == (False, cause, where)


def test_an_error_past_the_end_of_a_run_is_nobodys(game):
    for key in "abf":
        next(steps(game, f"none {key}"))
    assert log(game, "none none") == []


def test_a_failing_expression_is_no_crash(game):
    with pytest.raises(GameError, match=r"option values\.fragile failed: ReferenceError") as raised:
        log(game, "none f")
    assert not isinstance(raised.value, EngineFault)


def test_an_endless_loop_is_a_hang_of_its_own_step(game, monkeypatch):
    outcomes = steps(game, "none d none")
    with monkeypatch.context() as patch:
        patch.setattr(game, "_timeout", 2)
        assert next(outcomes)[0]["frames"] == 5
        fault = fault_of(outcomes)
    assert (fault.hung, fault.where) == (True, "game.js:7")
    assert "(game.js:8:" in fault.traceback
    assert log(game, "none") == []


def test_a_tab_that_dies_in_a_batch_is_played_again_step_by_step(game):
    expected = log(game, "k none k", seed=3)
    game.reset(3)
    game.step(game.action_names.index("k"))
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            if "--type=renderer" in " ".join(child.cmdline()):
                child.kill()
    game.expect(actions := [0, game.action_names.index("k")])
    assert [game.step(action) for action in actions][-1][0]["log"] == expected


def test_render_shows_the_viewport(game):
    log(game, "p", ahead=False)
    picture = game.render()
    assert picture.shape == (48, 64, 3)
    assert picture[40, 60].tolist() == [0, 0, 255]


def test_ready_setup_restart_and_start_come_in_that_order(tmp_path):
    (tmp_path / "index.html").write_text('<script type="module" src="game.js"></script>')
    (tmp_path / "game.js").write_text(
        """export let log = [];
        export function begin() { log = [Math.random(), performance.now(), localStorage.length] }
        onkeydown = ({ key }) => {
          localStorage[key] = log.push(key);
          setTimeout(() => log.push("late"), 500);
        };
        setTimeout(() => (window.menu = { shown: true }), 300);"""
    )
    options = {
        "ready": "menu.shown",
        "setup": "import('./game.js').then((module) => (window.game = menu && module))",
        "restart": "game.begin()",
        "start": ["Enter"],
        "keys": ["a", "b"],
        "values": {"log": "game.log"},
    }
    with opened(tmp_path, **options) as game:
        first = game.reset(1)["log"]
        assert first[1:] == [0, 0, "Enter"]
        assert game.step([1, 1])[0]["log"] == [*first, "a", "b"]
        assert game.reset(2)["log"][0] != first[0]
        assert game.reset(1)["log"] == first
        later = [game.step([1, 0]) for _ in range(6)][-1][0]["log"]
        assert later == [*first, "a", "late"]


class Neighbour(ThreadingHTTPServer):
    """Another site on this machine, which counts all who come to it."""

    def __init__(self, page=b""):
        self.connections, self.paths = 0, []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(request):
                self.paths.append(request.path)
                request.send_response(200)
                request.send_header("Access-Control-Allow-Origin", "*")
                request.send_header("Content-Type", "text/html")
                request.send_header("Set-Cookie", "seen=1; HttpOnly")
                request.end_headers()
                request.wfile.write(
                    page.replace(b"COOKIE", request.headers.get("Cookie", "").encode())
                )

        super().__init__(("127.0.0.1", 0), Handler)
        self.origin = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def verify_request(self, *_):
        self.connections += 1
        return True

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


REACH = """<body><script>
const ended = (it) => new Promise((end) => (it.onload = it.onerror = it.onmessage = end));
const add = (tag, to) => document.body.appendChild(Object.assign(document.createElement(tag), to));
function reach(site) {
  const worker = `fetch("${site}/worker").finally(() => postMessage(0)).catch(() => {})`;
  open(`${site}/popup`);
  add("a", { href: `${site}/link`, target: "_blank" }).click();
  return Promise.allSettled([
    fetch(`${site}/fetch`),
    ended(add("img", { src: `${site}/image` })),
    ended(add("iframe", { src: `${site}/frame` })),
    ended(new WebSocket(`${site.replace("http", "ws")}/socket`)),
    ended(new Worker(URL.createObjectURL(new Blob([worker])))),
  ]);
}
</script>"""


def test_the_page_reaches_only_the_origins_that_the_spec_allows(tmp_path):
    (tmp_path / "index.html").write_text(REACH)
    with Neighbour() as allowed, Neighbour() as other:
        setup = f"""onkeydown = () => (location = "{other.origin}/away");
            Promise.all(["{allowed.origin}", "{other.origin}"].map(reach))"""
        with opened(tmp_path, setup=setup, values={}, keys=["a"], origins=[allowed.origin]) as game:
            game.reset(0)
            assert game.step([1]) == ({}, 0, True)
    assert set(allowed.paths) == {"/fetch", "/image", "/frame", "/socket", "/worker"}
    assert other.connections == 0


def test_a_game_may_be_on_a_server_of_its_own(tmp_path):
    with Neighbour() as other:
        page = f"<script>let sent = 'COOKIE'; fetch('{other.origin}').catch(() => 0)</script>"
        with (
            Neighbour(page.encode()) as server,
            opened(tmp_path, f"{server.origin}/play", values={"sent": "sent"}) as game,
        ):
            assert [game.reset(0), game.reset(0)] == [{"sent": ""}] * 2
    assert other.connections == 0
