import json
import shutil

import httpx
import pytest
from playwright.sync_api import expect

from breakplay.server import serving
from breakplay.server.viewer import MatchCatalog, viewer_app
from tests.report.viewer_support import HOSTILE, chromium, clean_page, record, ruin
from tests.server import threaded
from tests.support import Command


@pytest.fixture
def client(tmp_path):
    record(tmp_path / "all" / "first")
    with (
        threaded.serving(
            viewer_app(MatchCatalog(tmp_path / "all"), "token"), serving.bind()
        ) as url,
        httpx.Client(base_url=f"{url}/token", trust_env=False, timeout=60) as client,
    ):
        yield client


def test_the_command_serves_a_menu_and_sends_only_the_chosen_matches(tmp_path):
    ruin(tmp_path / "1-ruined")
    record(tmp_path / "2-plain")
    record(tmp_path / "3 & #hostile", HOSTILE[:4], complete=False)
    record(tmp_path / "4-bots", bot=True)
    command = Command("view", ".", "--json", cwd=tmp_path)
    try:
        url = json.loads(command.process.stdout.readline())["url"]
        assert url.startswith("http://127.0.0.1:")
        with chromium() as browser, clean_page(browser) as page:
            asked = []
            page.on("request", lambda request: asked.append(request.url))
            page.goto(url)
            assert page.evaluate("breakplay.open()")["name"] == "2-plain"
            expect(page.locator("#menu .mark")).to_have_text(
                ["cannot be opened", "incomplete", "bot-played"], timeout=60_000
            )
            page.get_by_role("link", name="hostile").click()
            expect(page.locator("#scores tr")).to_have_count(4, timeout=60_000)
            first = page.evaluate("breakplay.at(1.5).players[0]")
            assert (first["name"], first["x"], first["kills"]) == (HOSTILE[0], 14, 1)
            assert page.locator("#injected").count() == 0

            page.evaluate("breakplay.seek(1.25)")
            ended = record(tmp_path / "ended", HOSTILE[:4])
            for file in ended.iterdir():
                file.replace(tmp_path / "3 & #hostile" / file.name)
            expect(page.get_by_text("incomplete", exact=True)).to_have_count(0, timeout=60_000)
            assert page.evaluate("breakplay.at().time") == 1.25
        sent = [address.split("=")[1] for address in asked if "/match?" in address]
        assert sent == ["2-plain", *["3+%26+%23hostile"] * 2]
        command.press_ctrl_c()
        assert (command.finish().status, command.out, command.err) == (0, "", "")
    finally:
        command.process.kill()


@pytest.mark.parametrize("path", ["/", "/summary?name=first", "/match?name=first"])
def test_it_answers_only_to_its_own_names(client, path):
    assert client.get(path, headers={"Host": "localhost:8000"}).status_code == 200
    assert client.get(path, headers={"Host": "localhost.example"}).status_code == 400


@pytest.mark.parametrize("path", ["/", "/x/", "/x/summary?name=first", "/%C3%A9/match?name=first"])
def test_it_shows_nothing_without_the_token(client, path):
    answer = client.get(f"http://127.0.0.1:{client.base_url.port}{path}")
    assert (answer.status_code, "first" in answer.text) == (403, False)


def test_a_name_is_never_a_path(client, tmp_path):
    outside = record(tmp_path / "private")
    for name in ("../private", str(outside), ""):
        assert client.get("/match", params={"name": name}).status_code == 404


def test_it_follows_matches_that_appear_change_and_go(client, tmp_path):
    record(tmp_path / "all" / "second")
    assert '"name": "second"' in client.get("/").text
    assert client.get("/summary?name=second").json()["complete"]

    (tmp_path / "all" / "second" / "player-1.plog").write_bytes(bytes(17 * 9))
    assert not client.get("/summary?name=second").json()["complete"]

    shutil.rmtree(tmp_path / "all")
    assert client.get("/").status_code == 200
    gone = client.get("/match?name=second")
    assert gone.status_code == 422
    assert "does not exist" in gone.text
