"""An exploration's page in a real browser."""

import json

import pytest
from PIL import Image
from playwright.sync_api import expect

from breakplay.exploits.explore.levelmap import Cells
from breakplay.report.explore import write_report
from breakplay.report.explore.tickets import headline
from tests.report.builders import HOSTILE
from tests.report.explore_builders import ROOM, exploration, level_map, witness
from tests.report.viewer_support import clean_page


@pytest.fixture
def show(browser):
    def show(explored, against=None):
        write_report(explored, against)
        page.goto(explored.report.as_uri())
        page.wait_for_selector("#map[data-ready]")
        return page

    with clean_page(browser) as page:
        yield show


def pixel(page, x, y):
    """The colour in the middle of a cell of the first panel, at the largest scale."""
    return page.evaluate(
        """([x, y]) => {
            const canvas = document.querySelector("#map canvas");
            const left = canvas.width / 2 + (x - 5.5) * 48;
            const top = canvas.height / 2 + 6 + (y - 2) * 48;
            return [...canvas.getContext("2d").getImageData(left, top, 1, 1).data].slice(0, 3);
        }""",
        [x, y],
    )


def test_a_click_shows_the_route_and_saves_it_for_start(show, tmp_path):
    page = show(exploration(tmp_path))
    assert pixel(page, 4, 4) != pixel(page, 5, 0)  # A floor and a wall.
    canvas = page.locator("#map canvas")
    box = canvas.bounding_box()
    canvas.click(position={"x": box["width"] / 2 - 1.5 * 48, "y": box["height"] / 2 + 6 - 48})
    expect(page.locator("#cell")).to_contain_text("x = 4, y = 1, room = 1.")
    expect(page.locator("#cell .route")).to_have_text("right × 4, down.")  # noqa: RUF001
    canvas.press("ArrowDown")
    with page.expect_download() as download:
        page.get_by_text("Save this route").click()
    route = json.loads(download.value.path().read_text())
    assert route == {"seed": 2**60 + 1, "actions": [1, 1, 1, 1, 3, 3]}


def test_a_ticket_leads_to_its_place_and_names_stay_text(show, tmp_path):
    level = level_map(stages=[[1], [HOSTILE]])
    level.routes.labels[1] = HOSTILE
    page = show(exploration(tmp_path, map=level))
    page.locator("#map select").last.select_option(index=1)
    page.locator("#finding-1 .locate").click()
    expect(page.locator("#cell")).to_contain_text("x = 11, y = 4, room = 1.")
    expect(page.locator("#cell a")).to_have_text("1: “outside” happens")
    expect(page.locator("#cell .route")).to_contain_text(HOSTILE[:20])
    page.set_viewport_size({"width": 320, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_against_an_earlier_map_it_shows_what_opened_and_closed(show, tmp_path):
    earlier = level_map(ROOM.replace("S....#", "S.....").replace(".#.....#", "##.....#"))
    page = show(exploration(tmp_path, evidence=[], nearest={}), earlier)
    expect(page.locator("#changes")).to_contain_text("1 cell opened, 1 closed")
    assert (pixel(page, 0, 4), pixel(page, 5, 0)) == ([46, 160, 90], [176, 64, 176])


def test_the_levels_picture_lies_under_the_cells(show, tmp_path):
    Image.new("RGB", (120, 50), (0, 200, 0)).save(tmp_path / "level.png")
    page = show(exploration(tmp_path, 'picture = "level.png"\nbounds = [0, 0, 12, 5]\n'))
    wall, floor = pixel(page, 5, 0), pixel(page, 2, 0)
    assert wall == pytest.approx([0, 200, 0], abs=6) and floor[2] > 50
    with Image.open(tmp_path / "map.png") as drawn:
        assert drawn.getpixel((drawn.width * 11 // 24, drawn.height // 8)) == (0, 200, 0)


def test_a_level_in_three_dimensions_is_shown_floor_by_floor(show, tmp_path):
    level = level_map(position=["x", "z", "height"], cell=[1, 1, 3])
    heights = [int(x > 5) for x in level.cells.place[0]]
    level.cells = Cells(**level.cells.model_dump() | {"place": [*level.cells.place, heights]})
    page = show(exploration(tmp_path, map=level, evidence=[], nearest={}))
    east, wall = pixel(page, 6, 2), pixel(page, 5, 2)
    page.get_by_label("Floor (height)").select_option(label="0 to 3")
    assert east != wall == pixel(page, 6, 2) != pixel(page, 0, 2)


def test_a_users_own_map_picture_is_left_alone(tmp_path):
    Image.new("RGB", (3, 3)).save(own := tmp_path / "map.png")
    before = own.read_bytes()
    write_report(exploration(tmp_path))
    assert own.read_bytes() == before


def test_one_rule_in_two_places_is_one_rule(tmp_path):
    twice = [witness(number, "never", "outside", 11.0, 4.0 * number) for number in (1, 2)]
    assert headline(exploration(tmp_path, evidence=twice)).startswith("1 rule broken in 2 places")
