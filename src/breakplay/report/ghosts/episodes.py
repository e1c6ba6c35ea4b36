"""Each agent's first run of each match, for the viewer: the recording, with the agent added."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from breakplay.ghosts.bench.episodes import Episode, Playthrough
from breakplay.ghosts.bench.results import GhostResult, Scorecard
from breakplay.ghosts.matches.model import Event, Match, Track
from breakplay.report.viewer import Clip, write_viewer

_SHORTEST_CLIP = 3  # Seconds. When two kill each other, the second episode lasts a moment.


def labelled_scorecards(result: GhostResult) -> list[tuple[str, Scorecard]]:
    """The agents, each with a label of its own."""
    agent, against = result.agent, result.against
    if against is None:
        return [(agent.agent, agent)]
    other = f"{against.agent} (baseline)" if against.agent == agent.agent else against.agent
    return [(agent.agent, agent), (other, against)]


def outcome_words(episode: Episode) -> str:
    if episode.outcome == "score":
        return f"scored {episode.score:,.6g}"
    verb = {"kill": "killed", "death": "killed by", "end": "not over at the end"}[episode.outcome]
    return f"{verb} {episode.opponent or ''}".strip()


def write_episodes(result: GhostResult, path: Path, report: str) -> None:
    """Clips are numbered by match, then agent, then episode. The report links to them so."""
    matches, clips = [], []
    for index, tested in enumerate(result.matches):
        for label, card in labelled_scorecards(result):
            run, player = card.runs[index][0], "agent"
            while player in tested.match.players:
                player += "'"
            rate = card.spans[index].scenario.tracks.rate
            match = with_agent(tested.match, run, player, rate) if run.detail else tested.match
            matches.append(match := replace(match, name=f"{match.name} with {label}"))
            clips += [
                Clip(
                    f"Episode {number}: {outcome_words(one)}",
                    match,
                    min(one.start, one.end - _SHORTEST_CLIP),
                    one.end,
                    player if run.detail else None,
                )
                for number, one in enumerate(run.episodes, 1)
            ]
    write_viewer(matches, path, clips=clips, report=report)


def with_agent(match: Match, run: Playthrough, name: str, rate: float) -> Match:
    assert run.detail
    start, poses = run.detail.start, run.detail.poses
    alive, cut = run.detail.alive.copy(), np.zeros(len(poses), np.bool_)
    steps = np.linalg.norm(np.diff(poses[:, :3], axis=0), axis=1)
    if steps.any():  # The agent has one speed, so a longer step is a teleport.
        cut[1:] = steps > 3 * np.median(steps[steps > 0])
    events = []
    for episode in run.episodes:
        if episode.outcome == "kill":
            events.append(Event(episode.end, "kill", name, episode.opponent, actor_at=episode.at))
        elif episode.outcome == "death":
            events.append(Event(episode.end, "kill", episode.opponent, name, victim_at=episode.at))
            cut[round(episode.end * rate) - start + 1 :][:1] = True
    cut[0], cut[1:] = True, cut[1:] | (alive[1:] & ~alive[:-1])
    time = (start + np.arange(len(poses))) / rate
    turns_apart = any(track.heading is not None for track in match.tracks)
    heading = poses[:, 4] if turns_apart else None
    track = Track(name, time, poses[:, :3], poses[:, 3], alive, cut, heading, bot=True)
    shells = [shell._replace(owner=shell.owner or name) for shell in run.detail.shells]
    displaced = run.detail.displaced
    away = {ghost: set(rows[:, 0].astype(int).tolist()) for ghost, rows in displaced.items()}
    shells += [
        s for s in match.shells if round(s.start * rate) - start not in away.get(s.owner, ())
    ]
    ghosts = [
        _as_played(one, displaced[one.player], start, rate) if one.player in displaced else one
        for one in match.tracks
    ]
    return replace(
        match,
        tracks=(*ghosts, track),
        events=tuple(sorted([*match.events, *events], key=lambda event: event.time)),
        shells=tuple(sorted(shells, key=lambda shell: shell.start)),
    )


def _as_played(track: Track, rows: NDArray[np.float32], start: int, rate: float) -> Track:
    """A ghost's track, with what the agent made it do."""
    ticks = np.round(track.time * rate) - start
    nearest = rows[np.searchsorted(rows[:, 0], ticks).clip(max=len(rows) - 1)]
    is_displaced = nearest[:, 0] == ticks
    moved = is_displaced & ~np.isnan(nearest[:, 1])
    turned = is_displaced & ~np.isnan(nearest[:, 5])
    alive = np.where(is_displaced, moved, track.alive)
    return replace(
        track,
        position=np.where(moved[:, None], nearest[:, 1:4], track.position),
        facing=np.where(moved, nearest[:, 4], track.facing),
        heading=None if track.heading is None else np.where(turned, nearest[:, 5], track.heading),
        alive=alive,
        cut=(track.cut & ~is_displaced) | (alive & ~np.append(False, alive[:-1])),
    )
