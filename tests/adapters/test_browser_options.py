"""What can be told without a browser: options, names of keys, and which files are served."""

import http.client
import re

import pytest
from hypothesis import given, strategies as st

from breakplay.adapters.browser import BrowserGame
from breakplay.adapters.browser.keys import Click, combination
from breakplay.adapters.browser.options import read_options
from breakplay.adapters.browser.site import Site, served
from breakplay.errors import GameError
from tests.support import ROOT, quick

EXAMPLE = ROOT / "examples" / "browser"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"value": {}}, 'no option "value". Did you mean "values"?'),
        ({"keys": ["ArowLeft"]}, 'no key "ArowLeft". Did you mean "ArrowLeft"?'),
        ({"keys": "Space"}, "option keys: should be a valid list"),
        ({"keys": []}, 'For example: keys = ["ArrowLeft", "Space"]'),
        ({"keys": ["a"], "actions": {"b": "b"}}, "Keep one"),
        ({"actions": {"None": "a"}}, '"none" is always there'),
        ({"actions": {"buy": "click"}}, "option actions.buy: a click needs a place"),
        ({"values": {"player.x": "1"}}, 'could not read the name "player.x"'),
        ({"values": {"done": "over"}}, 'could not read the name "done"'),
        ({"values": {"x": 3}}, "option values.x: should be a valid string"),
        ({"frames": 0}, "option frames: should be greater than or equal to 1"),
        ({"frames": True}, "option frames: should be a valid integer"),
        ({"viewport": [800]}, "viewport = [800, 600]"),
        ({"origins": ["*"]}, "origin"),
        ({"origins": ["http://a;*"]}, "is not an address"),
        ({"origins": ["https://example.com/lib.js"]}, "has a path"),
        ({"chromium": "no-such-browser"}, 'option chromium: there is no program "no-such-browser"'),
    ],
)
def test_a_bad_option_is_named(options, message, monkeypatch):
    monkeypatch.delenv("BREAKPLAY_CHROMIUM", raising=False)
    with pytest.raises(GameError, match=re.escape(message)):
        BrowserGame("index.html", options, EXAMPLE)


@pytest.mark.parametrize(
    ("page", "message"),
    [
        ("indx.html", 'Did you mean "index.html"?'),
        ("vault.js", "not an HTML file"),
        ("file:///index.html", "an HTML file or an http(s) address"),
    ],
)
def test_a_bad_page_is_named(page, message):
    with pytest.raises(GameError, match=re.escape(message)):
        BrowserGame(page, {}, EXAMPLE)


def test_keys_go_by_code_or_by_character():
    codes = [key.code for key in combination("shift + A+1+Numpad1+left+/")]
    assert codes == ["ShiftLeft", "KeyA", "Digit1", "Numpad1", "ArrowLeft", "Slash"]
    assert combination(" ") == combination("Space")
    assert combination("click 12, 30") == [Click("", 12, 30)]
    assert combination("click h1 + button") == [Click("h1 + button")]


@quick
@given(st.sampled_from(["keys", "start", "origins"]), st.text("ak+ :/[]1htpclik", max_size=20))
def test_any_text_is_taken_or_refused_by_name(option, text):
    try:
        assert len(getattr(read_options({option: [text]}), option)) == 1
    except GameError as error:
        assert str(error).startswith(f"option {option}: ")


@quick
@given(st.lists(st.sampled_from(["/", "..", "%2e", "%2f", "\\", "%00", "browser", "tanks.toml"])))
def test_no_path_leads_out_of_the_folder(parts):
    assert served(EXAMPLE, "".join(parts)) in (None, EXAMPLE / "index.html")


def test_the_server_gives_the_games_files_and_no_others(tmp_path):
    (folder := tmp_path / "my game").mkdir()
    for file in (folder / "index.html", folder / "é #.js", folder / ".env", tmp_path / "secret"):
        file.write_text("text")
    (folder / "link").symlink_to(tmp_path / "secret")
    site = Site("my game", tmp_path, [])

    def get(path, origin="http://game.localhost"):
        link = http.client.HTTPConnection("127.0.0.1", site.port)
        try:
            link.request("GET", origin + path)
            return link.getresponse().status
        finally:
            link.close()

    try:
        assert [get(path) for path in ("/", "/%C3%A9%20%23.js?v=2")] == [200, 200]
        assert [get(path) for path in ("/.env", "/link", "/../secret")] == [404] * 3
        with pytest.raises(ConnectionError):
            get("/index.html", origin="")  # As a page in the user's own browser would ask.
    finally:
        site.close()
