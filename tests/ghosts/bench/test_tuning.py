import json
from dataclasses import replace

import pytest

from breakplay import BreakplayError, Order, run_ghosts, tune_agent
from breakplay.ghosts.agents.adaptive import Plain
from breakplay.ghosts.agents.files import choose
from breakplay.ghosts.bench.files import tuning_json
from breakplay.ghosts.bench.tuning import grid_points
from tests.ghosts.builders import arena_match, ladder
from tests.support import ROOT

FIXTURES = ROOT / "tests" / "fixtures"
QUICK = {"runs": 1, "workers": 1}


class Gunner(Plain):
    parameters = {"armed": [False, True], "patience": (0, 2)}  # noqa: RUF012

    def __init__(self, briefing, armed=False, patience=0):
        super().__init__(briefing)
        self.armed = armed

    def act(self, view):
        return Order(super().act(view), fire=self.armed)


def ladders(count):
    return [ladder(45, lead=7 * n, name=f"ladder-{n}") for n in range(count)]


def test_a_grid_holds_round_numbers_whole_numbers_and_choices():
    assert [point["a"] for point in grid_points({"a": (0.0, 1.0)}, 11)] == [
        n / 10 for n in range(11)
    ]
    points = grid_points({"n": (1, 3), "style": ["shy", "bold"]}, 11)
    assert [tuple(p.values()) for p in points] == [
        (n, s) for n in (1, 2, 3) for s in ("shy", "bold")
    ]


@pytest.mark.parametrize("method", [{"grid": 2}, {"trials": 6}])
def test_it_tunes_what_any_agent_declares(method):
    tuning = tune_agent(
        ladder(), agent=Gunner, against=Gunner, objective="kills", **method, **QUICK
    )
    assert tuning.best.parameters["armed"] is True
    assert tuning.held_out.kills > tuning.held_out.against.kills == 0


def test_a_search_depends_on_its_seed_and_not_on_the_workers():
    def trials(seed, workers):
        return tune_agent(ladder(45), trials=5, seed=seed, runs=1, workers=workers).trials

    assert len(trials(3, 1)) == 5
    assert trials(3, 1) == trials(3, 2) != trials(4, 1)


def test_held_out_matches_do_not_reach_the_search():
    matches = ladders(3)
    with_copy = [*matches, replace(matches[0], name="copy")]
    tuning = tune_agent(with_copy, grid=2, earlier=matches[2], **QUICK)
    assert [span.scenario.earlier_names for span in tuning.tuned_on] == [(), ("ladder-0",)]
    assert [tested.match.name for tested in tuning.held_out.matches] == ["ladder-2"]
    other = [*matches[:2], ladder(45, lead=90, deadly=20, name="other")]
    assert tune_agent(other, grid=2, **QUICK).trials == tuning.trials


def test_held_out_time_does_not_reach_the_search_even_as_an_earlier_match():
    matches = ladders(2)
    late = [event._replace(time=event.time + 30) for event in ladder(45, deadly=20).events]
    changed = [replace(matches[0], events=(*matches[0].events, *late)), matches[1]]
    one, other = (
        tune_agent(each, parameters={"risk": 0}, grid=2, **QUICK) for each in (matches, changed)
    )
    assert [span.seconds for span in one.tuned_on] == [(0, 30)] * 2
    assert [span.seconds for span in one.held_out.agent.spans] == [(30, 45)] * 2
    assert one.trials == other.trials
    assert one.held_out.digest != other.held_out.digest


def test_a_parameter_that_is_given_is_held():
    tuning = tune_agent(ladder(45), parameters={"memory": 0}, grid=3, **QUICK)
    assert [trial.parameters for trial in tuning.trials] == [{"risk": r} for r in (0, 0.5, 1)]
    assert tuning.held_out.agent.parameters["memory"] == 0


def test_the_tuned_agent_is_saved_and_plays_as_its_parameters_do(tmp_path):
    match = arena_match(2, 20, "crossfire")
    tuning = tune_agent(match, grid=2, out=tmp_path, **QUICK)
    assert json.loads((tmp_path / "result.json").read_text())["best"]["scale"] == 1
    saved = run_ghosts(match, agent=tmp_path / "agent.json", runs=1)
    assert saved.digest == run_ghosts(match, parameters=tuning.best.parameters, runs=1).digest
    assert not saved.agent.spans[0].scenario.earlier


def test_an_agent_that_cannot_be_sent_to_a_worker_is_explained():
    with pytest.raises(BreakplayError, match="top level of a module"):
        run_ghosts(ladder(10), agent=lambda briefing: Plain(briefing))


def _holds(today, stored):
    """Whether all that was stored is still given, under the same names and as the same kinds."""
    if isinstance(stored, dict):
        return all(key in today and _holds(today[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return all(map(_holds, today, stored))
    return None in (today, stored) or isinstance(today, str) == isinstance(stored, str)


def test_all_that_version_1_of_the_result_held_still_comes_out():
    today = json.loads(json.dumps(tuning_json(tune_agent(ladder(9, kills=3), grid=2, **QUICK))))
    stored = json.loads((FIXTURES / "tuning-v1.json").read_text())
    assert (today["format"], today["version"]) == (stored["format"], stored["version"])
    assert _holds(today, stored)


def test_a_verdict_never_rests_on_play_that_the_agent_was_tuned_on(tmp_path):
    matches = [ladder(150, lead=7 * n, name=f"ladder-{n}") for n in range(3)]
    tuning = tune_agent(matches, agent=Gunner, against=Gunner, grid=2, out=tmp_path, **QUICK)
    flags = {"agent": tmp_path / "agent.json", "against": Gunner, "objective": "kills", **QUICK}
    seen = run_ghosts([replace(matches[0], name="renamed"), matches[1]], **flags)
    assert seen.difference.value > 0
    assert seen.verdict == "inconclusive"
    assert "was tuned on renamed, ladder-1" in " ".join(seen.notes)
    mixed, unseen = run_ghosts(matches, **flags), run_ghosts(matches[2], **flags)
    assert mixed.difference == unseen.difference
    assert "tuned on" not in " ".join((*unseen.notes, *tuning.held_out.notes))


def test_version_2_of_the_agent_file_still_opens():
    choice, _ = choose("agent-v2.json", {}, FIXTURES)
    assert (choice.agent, choice.is_world) == ("escort.py:Escort", True)
    assert choice.values == {"leash": 300.0}
    assert choice.tuned_on == ((["0a1b2c3d4e5f"], 0.5),)


def test_version_1_of_the_agent_file_still_opens(tmp_path):
    choice, memories = choose("agent-v1.json", {"memory": 1}, FIXTURES)
    assert (choice.agent, choice.values) == ("adaptive", {"risk": 0.25, "memory": 1})
    [[history]] = memories.values()
    assert history.deaths[0].victim_at == (3.5, 1.5, 0)
    (tmp_path / "new.json").write_text('{"format": "breakplay-agent", "version": 3}')
    with pytest.raises(BreakplayError, match="version: Input should be 1 or 2"):
        choose("new.json", {}, tmp_path)
