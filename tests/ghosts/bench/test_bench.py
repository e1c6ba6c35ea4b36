import gc
import shutil
import types
from dataclasses import replace

import numpy as np
import pytest

from breakplay import BreakplayError, Order, load_match, run_ghosts
from breakplay.bundled.tanks import rules
from breakplay.ghosts.agents.adaptive import Adaptive, Plain
from breakplay.ghosts.bench.checking import check_match
from breakplay.ghosts.bench.episodes import play_agent
from breakplay.ghosts.bench.scenario import Scenario
from breakplay.ghosts.matches.model import Event, Match, Track
from breakplay.ghosts.worlds.tracks import GhostTracks, resample
from breakplay.report.ghosts.episodes import with_agent
from tests.ghosts.builders import (
    LADDER,
    QUAKE,
    arena_match,
    ladder,
    match_of,
    needs_quake,
    run_of,
    scenario_of,
    walker,
)

EITHER = pytest.mark.parametrize("make", [arena_match, ladder])


def watched(scenario, ticks=None):
    """The briefing and every view of one run."""
    told = []

    class Spy(Adaptive):
        def __init__(self, briefing):
            super().__init__(briefing, risk=0.1, memory=0)
            told.append(briefing)

        def act(self, view):
            told.append(view)
            return super().act(view)

    return play_agent(scenario, Spy, 0, ticks, detailed=True), told[0], told[1:]


def test_recorded_ghosts_are_where_the_recording_has_them_with_the_agent_present():
    match = arena_match()
    before = [track.position.copy() for track in match.tracks]
    run, _, views = watched(scenario_of(match, fire_back=False))
    assert any(episode.outcome == "kill" for episode in run.episodes)
    tracks = {track.player: track for track in match.tracks}
    sightings = [(view.tick - 1, enemy) for view in views for enemy in view.enemies]
    assert len(sightings) > 100
    for tick, (name, position) in sightings:
        assert position == tuple(tracks[name].position[tick].tolist())
        assert tracks[name].alive[tick]
    shown = with_agent(match, run, "agent", rules.RATE).tracks[:-1]
    assert all(np.array_equal(t.position, b) for t, b in zip(shown, before, strict=True))


def test_ghosts_of_telemetry_are_on_their_tracks():
    match = ladder()
    tracks = {track.player: track for track in match.tracks}
    sightings = [(v.time, enemy) for v in watched(scenario_of(match))[2] for enemy in v.enemies]
    assert len(sightings) > 50
    for time, (name, position) in sightings:
        recorded = [np.interp(time, tracks[name].time, axis) for axis in tracks[name].position.T]
        assert position == pytest.approx(recorded, abs=1e-4)


def test_ghosts_come_and_go_and_never_slide_through_a_teleport():
    jumper = walker("ann", [(0, 0), (10, 0), (90, 0), (99, 0)], 1.5, jumps=[1])
    tracks = resample(match_of([jumper, walker("bob", LADDER, 3, start=2)]), 16)
    frames = list(tracks.frames(0, tracks.ticks))
    assert not any(10.1 < ghost[1] < 89.9 for frame in frames[:25] for ghost in frame)
    assert [[g[0] for g in frames[tick]] for tick in (24, 25, 32)] == [["ann"], [], ["bob"]]
    assert tracks.rosters() == {0: ("ann",), 25: (), 32: ("bob",), 48: ()}


@EITHER
def test_the_papers_episodes_follow_one_another_and_start_at_spawn_points(make):
    scenario = scenario_of(make(), fire_back=False)
    run, rate, graph = run_of(scenario), scenario.tracks.rate, scenario.rules.graph
    ticks = [(round(e.start * rate), round(e.end * rate)) for e in run.episodes]
    assert [start for start, _ in ticks] == [0] + [end + 1 for _, end in ticks[:-1]]
    assert ticks[-1][1] == scenario.tracks.ticks - 1
    assert len(ticks) > 5
    spawns = np.array([graph.points[node] for node in graph.spawns], np.float32).tolist()
    assert all(run.detail.poses[start, :3].tolist() in spawns for start, _ in ticks)


def test_the_agent_does_not_spawn_beside_a_ghost():
    scenario = scenario_of(arena_match(), fire_back=False)
    frames, run = list(scenario.tracks.frames(0, scenario.tracks.ticks)), run_of(scenario)
    for tick in (round(episode.start * rules.RATE) for episode in run.episodes):
        gaps = [np.hypot(*(run.detail.poses[tick, :2] - ghost[1:3])) for ghost in frames[tick]]
        assert min(gaps, default=99) >= rules.SPAWN_CLEARANCE


def test_risk_0_avoids_the_deadly_corridor_and_risk_1_seeks_it():
    scenario = scenario_of(ladder(600, kills=120), lethality=1e-6)

    def share(make, **parameters):
        x, y = run_of(scenario, make, **parameters).detail.poses[200 * 16 :, :2].T
        return np.mean((abs(y) < 3) & (x > 8) & (x < 52))

    plain = share(Plain)
    assert share(Adaptive, risk=0, memory=0) < 0.02 < 0.1 < plain
    assert share(Adaptive, risk=1, memory=0) > 1.5 * plain


def test_memory_carries_the_deadly_corridor_into_the_next_match():
    matches = [ladder(300, kills=90), ladder(300, kills=0, lead=40, name="next")]

    def crossings(memory):
        card = run_ghosts(matches, parameters={"risk": 0, "memory": memory}, runs=1).agent
        graph, taken = card.spans[1].scenario.rules.graph, card.runs[1][0].taken
        return sum(taken[edge] for edge in graph.road(graph.place((30, 0, 0))))

    assert crossings(1) == 0 < crossings(0) - 3


def _rewritten_after(match, time):
    """Kills are swapped about, spawns and teleports are dropped, and new events are made up."""
    late = [
        event._replace(actor=event.victim, victim=event.actor, victim_at=event.actor_at)
        for event in match.events
        if event.time > time and event.kind == "kill"
    ][::2]
    a, b = match.players[:2]
    at = tuple(match.tracks[0].position[5].tolist())
    made_up = [Event(time + 0.001, kind, a, b, "", at, at) for kind in ("spawn", *["kill"] * 9)]
    return replace(
        match,
        events=(*(event for event in match.events if event.time <= time), *made_up, *late),
        shells=tuple(shell for shell in match.shells if shell.start <= time),
    )


@EITHER
def test_changing_events_after_a_time_changes_nothing_before_it(make):
    match = make()
    time = round(match.seconds / 4)
    scenarios = scenario_of(match), scenario_of(_rewritten_after(match, time))
    (one, _, views), (other, _, other_views) = map(watched, scenarios)
    ticks = time * scenarios[0].tracks.rate + 1
    assert np.array_equal(one.detail.poses[:ticks], other.detail.poses[:ticks])
    assert [v for v in views if v.time <= time] == [v for v in other_views if v.time <= time]
    assert one.digest != other.digest


@EITHER
def test_an_agent_hears_of_each_kill_once_and_only_afterwards(make):
    scenario = scenario_of(make())
    for start in (0, scenario.tracks.ticks // 2):
        views = watched(scenario, range(start, scenario.tracks.ticks))[2]
        assert all(kill.time < view.time for view in views for kill in view.kills)
        heard = tuple(kill for view in views for kill in view.kills)
        assert len(heard) >= sum(kill.time < views[-1].time - 0.1 for kill in scenario.kills) > 5
        assert heard == scenario.kills[: len(heard)]


@EITHER
def test_nothing_that_an_agent_is_given_leads_to_the_match(make):
    _, briefing, views = watched(scenario_of(make()))
    reached, edge = set(), [briefing, *views]
    while edge:
        item = edge.pop()
        assert not isinstance(item, Match | Track | Scenario | GhostTracks)
        if id(item) not in reached and not isinstance(item, type | types.ModuleType):
            reached.add(id(item))
            edge += gc.get_referents(item)


def test_earlier_matches_are_those_before_on_the_same_level_and_never_a_copy():
    first, second = arena_match(0), arena_match(1)
    shifted = tuple(
        event._replace(time=event.time - 10, actor="x", victim="y")
        for event in first.events
        if 10 < event.time < 40
    )
    cut_copy = replace(first, name="cut", events=shifted)
    yard = match_of([walker("ann", [(0, 0), (60, 0), (30, 18), (0, 0)], 30)], name="yard")
    matches = [cut_copy, ladder(30), arena_match(2, 20, "crossfire"), second, first, yard]
    result = run_ghosts([*matches, ladder(40, lead=9, name="again")], earlier=second, runs=1)
    assert {span.scenario.name: span.scenario.earlier_names for span in result.agent.spans} == {
        "cut": ("depot-1",),
        "ladder": (),
        "crossfire-2": (),
        "depot-1": ("cut",),
        "depot-0": ("depot-1",),
        "yard": (),
        "again": ("ladder",),
    }
    assert any(note.startswith("depot-0 is a copy of cut") for note in result.notes)


def test_a_match_plays_alike_alone_and_after_its_copy():
    match, remembering = ladder(), {"memory": 1}
    both = run_ghosts([replace(match, name="copy"), match], parameters=remembering, runs=2).agent
    assert both.only(1).digest == run_ghosts(match, parameters=remembering, runs=2).digest


class Pacifist(Plain):
    def act(self, view):
        return Order(super().act(view), fire=False)


@EITHER
def test_recorded_ghosts_kill_only_with_recorded_shots(make):
    def outcomes(match, fire_back):
        return {e.outcome for e in run_of(scenario_of(match, fire_back), Pacifist).episodes}

    silent = replace(make(), events=(), shells=())
    assert outcomes(silent, fire_back=False) == {"end"}
    assert outcomes(silent, fire_back=True) - {"end"} == {"death"}


def test_a_recorded_shell_kills_an_agent_in_its_way():
    match = arena_match()
    scenario, shells = scenario_of(match, fire_back=False), match.shells
    runs = (run_of(scenario, Pacifist, seed) for seed in range(3))
    deaths = [e for run in runs for e in run.episodes if e.outcome == "death"]
    assert deaths
    for death in deaths:
        gaps = [
            np.linalg.norm(at - death.at)
            for owner, start, end, origin, impact in shells
            if owner == death.opponent and start < death.end <= end
            for at in [origin + np.subtract(impact, origin) * (death.end - start) / (end - start)]
        ]
        assert min(gaps) < rules.HIT_RADIUS + rules.SHELL_SPEED


def test_the_tank_rules_give_each_player_exactly_their_real_score():
    match = arena_match()
    checks = check_match(match, scenario_of(match)).checks
    assert sum(check.real_kills for check in checks) == len(match.kills) > 10
    for check in checks:
        assert (check.model_kills, check.model_deaths) == (check.real_kills, check.real_deaths)


def test_the_duel_model_favours_whoever_comes_from_behind_and_spares_team_mates():
    def scores(team):
        line = [(0, 0), (900, 0)]
        pair = [walker("ann", line, 20, team=team), walker("bob", line, 20, lead=9, team=team)]
        match = match_of(pair)
        return [
            (c.model_kills, c.model_deaths) for c in check_match(match, scenario_of(match)).checks
        ]

    assert scores(None) == [(1, 0), (0, 1)]
    assert scores("red") == [(0, 0), (0, 0)]


def test_a_recording_that_does_not_fit_its_map_is_refused():
    match = arena_match()
    moved = replace(match.tracks[0], position=match.tracks[0].position + 500)
    with pytest.raises(BreakplayError, match="is in a wall or off the map"):
        run_ghosts(replace(match, tracks=(moved,)))


@needs_quake
def test_the_four_real_matches_run():
    kills = {"dm4_duel": 57, "dm4_2on2": 257, "dm2_4on4": 156, "aerowalk_duel": 34}
    result = run_ghosts([QUAKE / name for name in kills], runs=1)
    assert {one.match.name: len(one.match.kills) for one in result.matches} == kills
    assert [span.scenario.earlier_names for span in result.agent.spans] == [
        (),
        ("dm4_duel",),
        (),
        (),
    ]
    for index, tested in enumerate(result.matches):
        card, graph = result.agent.only(index), result.agent.spans[index].scenario.rules.graph
        assert min(card.kills, card.deaths) > 10
        assert tested.kills_in_sight > len(tested.match.kills) / 2
        assert any(edge.teleport for edge in graph.edges)


@needs_quake
def test_dropping_the_later_rows_of_a_real_events_file_changes_nothing_before_them(tmp_path):
    source = QUAKE / "dm4_duel"
    shutil.copy(source / "tracks.csv", tmp_path)
    header, *rows = (source / "events.csv").read_text().splitlines()
    early = [row for row in rows if float(row.partition(",")[0]) <= 200]
    (tmp_path / "events.csv").write_text("\n".join([header, *early]))
    whole, cut = (run_of(scenario_of(load_match(folder))) for folder in (source, tmp_path))
    assert np.array_equal(whole.detail.poses[: 200 * 16], cut.detail.poses[: 200 * 16])
    assert whole.digest != cut.digest
