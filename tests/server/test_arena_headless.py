import json
import subprocess
import sys

import pytest

from breakplay import load_match, run_arena
from breakplay.bundled.tanks import rules
from breakplay.bundled.tanks.settings import BattleSettings
from breakplay.cli.commands import run as run_here
from breakplay.server.arena import session
from tests.support import Command, eventually, run


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_seed_gives_the_same_files_and_no_match_is_overwritten(tmp_path, monkeypatch):
    for hash_seed, seed in (("1", 7), ("2", 7), ("2", 8)):
        monkeypatch.setenv("PYTHONHASHSEED", hash_seed)
        done = run("arena", "--headless", "--kills", 4, "--seed", seed, "--json", cwd=tmp_path)
        assert done.status == 0
        [played] = json.loads(done.out)["matches"]
        assert (played["seed"], played["kills"][played["winner"]]) == (seed, 4)
        assert "bot-played" in done.err
    first, again, other = map(files, sorted((tmp_path / "matches").iterdir()))
    assert first == again != other
    assert sum(name.endswith(".plog") for name in first) == 4


def test_any_match_of_a_series_can_be_played_again_from_its_seed(tmp_path):
    series = run_arena(tmp_path, headless=True, kills=2, matches=3).matches
    assert len({played.seed for played in series}) == 3
    [alone] = run_arena(tmp_path, headless=True, kills=2, seed=series[2].seed).matches
    assert files(alone.folder) == files(series[2].folder)


def test_five_players_for_25_minutes_give_the_papers_size(tmp_path):
    [played] = run_arena(tmp_path, headless=True, bots=5, kills=10_000).matches
    assert sum(path.stat().st_size for path in played.folder.glob("*.plog")) == 8_160_000
    match = load_match(played.folder)
    assert (match.seconds, match.complete, match.bot_played) == (1500, True, True)
    assert len(match.kills) == sum(played.kills.values())


def test_the_rules_and_the_match_alone_explain_every_move_and_kill(tmp_path):
    [played] = run_arena(tmp_path, headless=True, kills=6, map="crossfire").matches
    match = load_match(played.folder)
    level = BattleSettings.from_settings(match.settings).level
    tracks = {track.player: track for track in match.tracks}
    assert (match.game, match.walls) == ("tanks", level.walls)

    def place(name, tick):
        return tracks[name].position[tick, :2].tolist()

    for name, track in tracks.items():
        for tick in range(1, len(track.time)):
            if track.alive[tick - 1] and track.alive[tick]:
                before = *place(name, tick - 1), float(track.heading[tick - 1])
                moved = rules.move(level, *before, int(track.keys[tick]))
                assert moved == (*place(name, tick), track.heading[tick])
    for kill in match.kills:
        tick = round(kill.time * rules.RATE)
        [shell] = [s for s in match.shells if (s.owner, s.end) == (kill.actor, kill.time)][:1]
        fired = round(shell.start * rules.RATE)
        turret = float(tracks[kill.actor].facing[fired])
        flight = rules.fire(level, *place(kill.actor, fired), turret)
        assert rules.hits(*flight.at(tick - fired), *place(kill.victim, tick))


def test_headless_play_needs_no_extra(tmp_path):
    code = (
        "import sys; from breakplay.cli.commands import run;"
        "sys.modules.update(dict.fromkeys('starlette uvicorn websockets httpx numba'.split()));"
        "print(run(['arena', '--headless', '--kills', '1']), run(['arena']))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert done.stdout.endswith("0 2\n")
    assert 'needs the "server" extra' in done.stderr


def test_ctrl_c_closes_the_match(tmp_path):
    command = Command("arena", "--headless", "--matches", 10_000, "--json", cwd=tmp_path)
    try:
        assert eventually((tmp_path / "matches/match-001/player-1.plog").exists)
        command.press_ctrl_c()
    finally:
        command.finish()
    outcome = json.loads(command.out)
    assert (command.status, outcome["stopped"]) == (0, "interrupted")
    assert len(outcome["matches"]) == len(list((tmp_path / "matches").iterdir()))
    last = load_match(outcome["matches"][-1]["folder"])
    assert (last.complete, last.seconds) == (True, outcome["matches"][-1]["seconds"])


def test_an_error_keeps_the_match_so_far_marked_incomplete(tmp_path, monkeypatch):
    class Failing(session.Bot):
        def drive(self, me, enemies):
            if me.kills:
                raise RuntimeError("a bug")
            return super().drive(me, enemies)

    monkeypatch.setattr(session, "Bot", Failing)
    with pytest.raises(RuntimeError, match="a bug"):
        run_arena(tmp_path, headless=True)
    match = load_match(tmp_path / "match-001")
    assert (match.complete, len(match.kills)) == (False, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--headless --bots 1", "needs 2 to 5 bots"),
        ("--bots 6", "seats 0 to 5 bots"),
        ("--habits camper,snipr", 'Did you mean "sniper"'),
        ("--habits camper,sneak --bots 1", "2 habits for 1 bots"),
        ("--kills 0", "kills must be a whole number from 1"),
        ("--time 26m", "25 minutes"),
        ("--seed=-1", "seed must be from 0"),
        ("--matches 0", "at least 1"),
        ("--map nowhere.map", 'no map or map file "nowhere.map"'),
        ("--out taken", "it is a file"),
        ("--port 70000", "A port is a number"),
        ("--collector ftp://127.0.0.1 --secret s", "address looks like"),
        ("--collector http://127.0.0.1:1", "needs a shared secret"),
    ],
)
def test_bad_input_is_refused_before_any_match(arguments, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("BREAKPLAY_SECRET", raising=False)
    (tmp_path / "taken").touch()
    assert run_here(["arena", *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert not list(tmp_path.rglob("match-*"))
