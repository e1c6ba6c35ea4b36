from dataclasses import replace

from breakplay import run_ghosts
from breakplay.ghosts.worlds import registry
from breakplay.ghosts.worlds.duel import DuelRules
from tests.ghosts.builders import ladder


class Truce(DuelRules):
    def __init__(self, match, options):
        super().__init__(match, options._replace(duel=replace(options.duel, lethality=0)))


def test_a_games_own_rules_take_one_line_and_play_only_its_matches(monkeypatch):
    monkeypatch.setitem(registry.WORLDS, "truce", "tests.ghosts.worlds.test_registry:Truce")
    assert run_ghosts(replace(ladder(), game="truce"), runs=1).episodes == 1
    assert run_ghosts(ladder(), runs=1).episodes > 1
