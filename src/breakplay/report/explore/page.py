"""An exploration's page, which is one file that needs no network."""

from __future__ import annotations

from breakplay.core.files import is_output, write_output
from breakplay.exploits.explore.levelmap import LevelMap
from breakplay.exploits.explore.outcome import Exploration
from breakplay.report.explore.atlas import atlas
from breakplay.report.explore.compare import compare
from breakplay.report.explore.coverage import Coverage, change_lines
from breakplay.report.explore.drawing import draw_map
from breakplay.report.explore.packing import pack
from breakplay.report.explore.picture import level_picture
from breakplay.report.explore.text import PICTURE, STOPS
from breakplay.report.explore.tickets import headline, missed, tickets, where
from breakplay.report.pages import film_budget, render
from breakplay.report.scene import scene
from breakplay.report.words import known_speed, recipe

_SCRIPTS = ("unpack.js", "canvas.js", "map.js")


def write_report(exploration: Exploration, against: LevelMap | None = None) -> None:
    """Write `exploration.report`, and map.png beside it. Raises `BreakplayError` if it cannot."""
    speed, budget = exploration.steps_per_second, film_budget(len(exploration.evidence))
    changes, coverage = compare(exploration.map, against), Coverage.of(exploration)
    earlier = against if changes and not changes.refusal else None
    drawn = atlas(exploration, earlier, changes) if exploration.cells else None
    picture = level_picture(exploration.spec)
    scenes = [
        scene(item.labels, item.finding.actions, item.recordings, speed, budget)
        for item in exploration.evidence
    ]
    page = render(
        "explore.html",
        package="explore",
        styles=["map.css"],
        scripts=_SCRIPTS,
        exploration=exploration,
        headline=headline(exploration),
        stop=STOPS[exploration.stopped],
        tickets=list(zip(tickets(exploration), scenes, strict=True)),
        missed=missed(exploration),
        atlas=drawn,
        packed=drawn
        and pack(drawn, speed=known_speed(speed), picture=picture and picture.for_the_page()),
        earlier=earlier,
        changes=change_lines(changes, coverage) if changes else [],
        coverage=coverage,
        where=where,
        recipe=recipe,
    )
    write_output(exploration.report, page)
    if drawn and (is_output(file := exploration.folder / PICTURE) or not file.exists()):
        write_output(file, draw_map(drawn, picture))
