import json
import shutil
import signal

import pytest

from breakplay import run_arena
from breakplay.cli import commands
from tests.ghosts.builders import ladder, write_csv
from tests.support import Command, eventually, run

BOT = """
import os, random, subprocess, sys, time
from breakplay.ghosts.agents.adaptive import Plain

print("loading")

class Bot(Plain):
    def act(self, view):
        if view.tick == 4:
            {}
        return super().act(view)
"""


@pytest.fixture(scope="module")
def matches(tmp_path_factory):
    folder = tmp_path_factory.mktemp("matches")
    run_arena(folder, headless=True, matches=2, time=30)
    write_csv(ladder(200), folder / "ladder")
    return folder


@pytest.fixture
def call(capsys, monkeypatch, tmp_path):
    """The command in this process: its status and its JSON."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        status = commands.run([*map(str, arguments), "--json"])
        return status, json.loads(capsys.readouterr().out)

    return call


def with_bot(line, matches, folder, *flags):
    (folder / "bot.py").write_text(BOT.format(line))
    flags = ("--agent", "bot.py:Bot", "--runs", 1, *flags)
    return Command("ghost", matches / "ladder", *flags, cwd=folder)


def test_the_digest_depends_on_the_seed_and_on_nothing_else(matches, call, monkeypatch, tmp_path):
    once = ("ghost", "--runs", 1)
    status, result = call(*once, matches)
    assert status == 0
    assert 0 < result["kills"] + result["deaths"] <= result["episodes"]
    first = result["matches"][0]
    assert (first["players"], first["seconds"], first["recorded_kills"]) == (2, 200, 30)
    assert [match["model"]["rules"] for match in result["matches"]] == ["duel", "tanks", "tanks"]
    assert not list(tmp_path.iterdir())

    for hash_seed, workers in (("1", 1), ("77", 3)):
        monkeypatch.setenv("PYTHONHASHSEED", hash_seed)
        other = run(*once, matches, "--json", "--workers", workers, cwd=tmp_path)
        assert json.loads(other.out) == result
    renamed = shutil.copytree(matches / "ladder", tmp_path / "renamed")
    assert call(*once, renamed)[1]["matches"][0]["digest"] == first["digest"]

    flags = ["--seed 1", "--risk 0", "--risk 1", "--memory 0", "--memory 1", "--agent plain"]
    flags += ["--ghosts recorded", "--duel reaction=0.6", "--set scale=4"]
    for flag in flags:
        assert call(*once, matches, *flag.split())[1]["digest"] != result["digest"], flag


def test_a_users_agent_runs_and_what_it_prints_stays_off_standard_output(matches, call, tmp_path):
    done = with_bot("os.write(1, b'from C')", matches, tmp_path, "--json").finish()
    assert done.status == 0
    plain = call("ghost", matches / "ladder", "--agent", "plain", "--runs", 1)[1]
    assert json.loads(done.out)["digest"] == plain["digest"]
    assert "loading" in done.err
    assert done.err.count("from C") == 1


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("1 / 0", "it raised ZeroDivisionError: division by zero (bot.py, line 10)"),
        ("return 'north'", "act must return a node from 0 to"),
        ("os._exit(3)", "its process ended with exit status 3"),
        ("subprocess.Popen(['sleep', '600']); time.sleep(600)", "it hung for over 2 s"),
        ("return hash('a set orders by this') % len(self._graph.points)", "is not deterministic"),
    ],
)
def test_a_broken_agent_is_reported_with_its_tick(matches, tmp_path, line, words):
    done = with_bot(line, matches, tmp_path, "--json", "--timeout", 2).finish()
    assert done.status == 2
    assert words in json.loads(done.out)["error"]
    assert "at tick 4 (0.25 s)" in done.err
    assert "Traceback" not in done.err
    assert done.leaves_no_process()


@pytest.mark.parametrize("kill", [False, True])
def test_no_worker_outlives_an_interrupted_command(matches, tmp_path, kill):
    command = with_bot("open('stuck', 'w'); time.sleep(600)", matches, tmp_path, "--timeout", 600)
    assert eventually((tmp_path / "stuck").exists)
    command.process.send_signal(signal.SIGKILL if kill else signal.SIGINT)
    assert command.finish().status == (-9 if kill else 130)
    assert "Traceback" not in command.err
    assert command.leaves_no_process()


def test_a_comparison_sets_the_exit_status(matches, call, tmp_path):
    (tmp_path / "meek.py").write_text(
        "from breakplay import Order\nfrom breakplay.ghosts.agents.adaptive import Plain\n"
        "class Meek(Plain):\n"
        "    def act(self, view): return Order(super().act(view), fire=False)"
    )
    match = write_csv(ladder(480), tmp_path / "long")
    flags = ("ghost", match, "--runs", 1, "--objective", "kills", "--against", "plain", "--agent")
    status, result = call(*flags, "meek.py:Meek", "--fail-if-worse")
    assert (status, result["verdict"], result["kills"]) == (1, "worse", 0)
    assert result["difference"]["high"] < 0
    status, result = call(*flags, "plain", "--fail-if-worse")
    assert (status, result["difference"]["low"], result["difference"]["high"]) == (0, 0, 0)
    assert call(*flags, "plain", "--fail-unless-better")[0] == 1


def test_two_checkouts_of_a_bot_each_use_their_own_modules(matches, tmp_path):
    for folder, fires in (("new", True), ("old", False)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "tactics.py").write_text(f"FIRES = {fires}")
        line = "pass\n        import tactics, breakplay\n"
        line += "        return breakplay.Order(super().act(view), fire=tactics.FIRES)"
        (tmp_path / folder / "bot.py").write_text(BOT.format(line))
    flags = ("--agent", "new/bot.py:Bot", "--against", "old/bot.py:Bot", "--runs", 2, "--json")
    done = run("ghost", matches / "ladder", *flags, "--workers", 1, cwd=tmp_path)
    assert done.status == 0
    result = json.loads(done.out)
    assert result["kills"] > result["against"]["kills"] == 0


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("ghost --risk 1.5", "risk must be from 0 to 1, not 1.5"),
        ("ghost --memory nan", "memory must be from 0 to 1"),
        ("ghost --set scale=-1", "scale must be from 0 to"),
        ("ghost --set rsk=1", 'Did you mean "risk"?'),
        ("ghost --set risk", "--set takes NAME=VALUE"),
        ("ghost --agent plain --risk 1", 'plain has no parameter "risk"'),
        ("ghost --agent adaptve", 'Did you mean "adaptive"?'),
        ("ghost --agent none.py:make", "there is no file"),
        ("ghost --agent none.json", "none.json is missing"),
        ("ghost --duel fov=400", "fov must be above 0 and at most 360"),
        ("ghost --duel sped=3", 'Did you mean "speed"?'),
        ("ghost --ghosts shy", "Use one of: reactive, recorded"),
        ("ghost --runs 0", "runs is a whole number from 1"),
        ("ghost --world tanks", "is not a recording of tanks"),
        ("ghost --world mine", 'There is no world "mine"'),
        ("ghost --world w.py:W --agent plain", "Leave out --agent"),
        ("ghost --fail-if-worse", "--against plain"),
        ("ghost --columns none.toml", "none.toml"),
        ("ghost --out .", "left as it is"),
        ("ghost --out report.html/x", "is not a writable folder"),
        ("tune --trials 0", "trials is a whole number from 1"),
        ("tune --trials 5 --grid 5", "not both"),
        ("tune --grid 200", "40,000 points"),
        ("tune --agent plain", "nothing left to tune"),
        ("tune --hold-out matches", "at least two different"),
    ],
)
def test_bad_input_is_named(matches, call, tmp_path, flags, words):
    (tmp_path / "report.html").write_text("a hunt's")
    command, *rest = flags.split()
    status, result = call(command, matches / "ladder", *rest)
    assert status == 2
    assert words in result["error"]
