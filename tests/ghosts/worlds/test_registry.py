from dataclasses import replace

from breakplay import run_ghosts
from breakplay.ghosts.worlds import registry
from breakplay.ghosts.worlds.duel import DuelWorld
from tests.ghosts.builders import ladder


class Truce(DuelWorld):
    def __init__(self, match, options):
        super().__init__(match, options._replace(duel=replace(options.duel, lethality=0)))


def test_a_games_own_world_takes_one_line_and_plays_only_its_matches(monkeypatch):
    monkeypatch.setitem(registry.WORLDS, "truce", "tests.ghosts.worlds.test_registry:Truce")
    assert run_ghosts(replace(ladder(), game="truce"), workers=1).episodes == 1
    assert run_ghosts(ladder(), workers=1).episodes > 1
