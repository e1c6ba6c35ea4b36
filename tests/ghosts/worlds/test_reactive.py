"""Reactive ghosts: the agent changes a match as another player would."""

from dataclasses import replace

import numpy as np
import pytest

from breakplay import run_ghosts
from breakplay.bundled.tanks import rules
from breakplay.ghosts.agents.adaptive import Plain, Still
from breakplay.ghosts.bench.files import ghost_json
from breakplay.ghosts.matches.model import Event
from breakplay.report.ghosts.episodes import with_agent
from tests.ghosts.builders import arena_match, ladder, run_of, scenario_of


def played(match, make, seed=0):
    """One run, and the tracks as the viewer gets them, with the agent's last."""
    scenario = scenario_of(match)
    run = run_of(scenario, make, seed)
    return run, with_agent(match, run, "agent", scenario.tracks.rate).tracks


@pytest.mark.parametrize("make", [arena_match, ladder])
def test_the_agent_plays_on_after_a_kill_and_the_dead_wait(make):
    match = make()
    run, tracks = played(match, Plain)
    tracks, ended = {track.player: track for track in tracks}, run.episodes[:-2]
    assert {episode.outcome for episode in ended} == {"kill", "death"}
    for episode in ended:
        loser = tracks[episode.opponent if episode.outcome == "kill" else "agent"]
        assert not loser.alive[(loser.time > episode.end) & (loser.time < episode.end + 1.9)].any()
    me = tracks["agent"]
    assert not me.cut[1:][me.alive[1:] & me.alive[:-1]].any()


def test_no_tank_spawns_beside_the_agent_or_outruns_the_rules():
    births = 0
    for seed in range(3):
        *ghosts, me = played(arena_match(), Still, seed)[1]
        for ghost in ghosts:
            ticks = np.flatnonzero(ghost.alive[1:] & ~ghost.alive[:-1] & me.alive[:-1]) + 1
            gaps = np.linalg.norm(ghost.position[ticks] - me.position[ticks], axis=1)
            assert (gaps >= rules.SPAWN_CLEARANCE).all()
            steps = np.linalg.norm(np.diff(ghost.position, axis=0), axis=1)
            assert steps[ghost.alive[1:] & ghost.alive[:-1]].max() < 0.6  # As it rejoins its track.
            births += len(ticks)
    assert births > 30


def test_each_ghost_fights_as_its_player_did():
    habits = scenario_of(arena_match(3, 180)).rules.styles.habits
    assert [name for name, habit in habits.items() if habit.goal == "enemy"] == ["Hunter"]
    assert [name for name, habit in habits.items() if habit.halts] == ["Camper"]
    assert habits["Camper"].lead > habits["Sneak"].lead


def test_a_ghost_that_seeks_fights_leaves_its_track_for_the_agent_and_rejoins_it():
    match = arena_match(3, 180)
    hunter, *_, me = played(match, Still)[1]
    is_off = (hunter.position != match.tracks[0].position).any(axis=1)
    changes = np.flatnonzero(np.diff(is_off) & hunter.alive[1:] & hunter.alive[:-1])
    left = changes[is_off[changes + 1]]
    assert hunter.player == "Hunter"
    assert min(len(left), len(changes) - len(left)) >= 2
    gaps = np.linalg.norm(hunter.position - me.position, axis=1)
    assert gaps[left + rules.RATE // 2].mean() < gaps[left].mean()


def test_a_result_has_a_floor_and_says_how_many_more_matches_it_needs():
    matches = [ladder(60, lead=7 * n, name=f"ladder-{n}") for n in range(5)]
    result = run_ghosts(matches, parameters={"risk": 0}, against="plain", runs=1)
    assert result.floor.digest == run_ghosts(matches, agent="still", runs=1).digest
    assert result.verdict == "inconclusive"
    lead = result.difference
    ratio = ((lead.high - lead.value) / lead.value) ** 2
    assert 0.4 * ratio < (5 + ghost_json(result)["more_matches"]) / 5 < 2.1 * ratio


def test_short_matches_get_more_runs():
    assert len(run_ghosts(ladder(5, kills=0)).agent.runs[0]) == 25


@pytest.mark.parametrize("chat", [False, True])
def test_chat_reaches_a_report_only_if_asked(tmp_path, chat):
    match = ladder(20)
    match = replace(match, events=(Event(0.5, "chat", "ann", None, "my secret"), *match.events))
    result = run_ghosts(match, runs=1, out=tmp_path, chat=chat)
    assert any(e.kind == "chat" for e in result.matches[0].match.events) == chat
    assert "my secret" not in (tmp_path / "result.json").read_text()
