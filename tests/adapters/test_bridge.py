"""The protocol, spoken with real processes."""

import contextlib
import json
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from hypothesis import given, strategies as st

from breakplay.adapters.bridge import engine, messages, streams
from breakplay.core import Controls
from breakplay.core.fault import GameFault
from breakplay.errors import EngineFault, GameError
from breakplay.exploits.play.player import Player
from breakplay.exploits.play.trial import Start, trial_of
from breakplay.recipes import Sequence
from tests.adapters.bridge_support import command_spec, opened
from tests.support import eventually, quick

HERE = Path(__file__).parent
CLIENT = [sys.executable, "-S", str(HERE / "bridge_client.py")]
ADD = Sequence(np.ones((40, 1)))


def counter(**options):
    return opened(HERE, CLIENT, options)


@contextlib.contextmanager
def player(unwanted="False", **options):
    with counter(**options) as game:
        yield Player(game, command_spec(HERE, CLIENT, unwanted=unwanted))


def states(player, trial):
    seen = []
    player.play(trial, lambda action, state, *_: seen.append(state))
    return seen


def hurry(game):
    """A short timeout, from after the start, which a loaded machine may make slow."""
    game._engine._timeout = 1.0


@pytest.mark.parametrize("way", ["pipes", "socket", "threads"])
def test_noise_and_long_lines_corrupt_nothing(way, monkeypatch):
    monkeypatch.setattr(streams, "SELECTS_PIPES", way != "threads")
    with counter(socket=way == "socket", noisy=True, stranger=True, padding=500_000) as game:
        assert game.action_names == ["stay", "add"]
        assert game.reset(1) == {"x": 0}
        game.expect([1] * 20)
        assert [game.step(1)[0]["x"] for _ in range(20)] == list(range(1, 21))
        saved = game.save()
        game.reset(2)
        game.restore(saved)
        assert game.step(1) == ({"x": 21}, 0, False)
        assert game.render().tolist() == [[[1, 2, 3]]]


def test_batches_stop_at_saves_and_for_pictures():
    def batches(trial):
        return [state["batch"] for state in states(playing, trial) if "batch" in state]

    with player(tell=True) as playing:
        assert 1 < max(batches(trial_of(ADD, 1))) <= 20
        assert set(batches(trial_of(ADD, 1, drawn=True))) == {1}
        assert max(batches(trial_of(ADD, 1, save_every=7))) <= 7
        save = playing.play(trial_of(ADD, 1, save_every=7)).saves[1]
        rest = states(playing, trial_of(ADD, 1, start=Start.blank(save), save_every=5))
        assert [state["x"] for state in rest] == list(range(15, 41))
    with player(tell=True, bridge={"ahead": 1}) as playing:
        assert set(batches(trial_of(ADD, 1))) == {1}


@pytest.mark.parametrize(
    "after", [{}, {"end": 5}, {"at": 5, "act": "exit"}, {"at": 5, "act": "hang"}]
)
def test_what_follows_the_end_of_a_run_belongs_to_no_run(after):
    with player("x == 3", **after) as playing:
        for seed in range(3):
            result = playing.play(trial_of(ADD, seed))
            assert (result.ending, result.steps) == ("hit", 3)
        assert playing.game.dropped


@pytest.mark.parametrize("socket", [False, True])
@pytest.mark.parametrize(
    ("act", "kind", "cause", "message"),
    [
        ("exit", "crash", "exit status 3", ""),
        ("kill", "crash", "SIGKILL", ""),
        ("cut", "crash", "exit status 3", 'it ended in the middle of a line: {"id": 2, "sta'),
        ("hang", "hang", "timeout", 'no reply to "step" (id 2) within 1 s'),
    ],
)
def test_a_fault_inside_a_batch_is_placed_at_its_step(socket, act, kind, cause, message):
    with player(socket=socket, at=7, act=act) as playing, pytest.raises(GameFault) as raised:
        if act == "hang":
            hurry(playing.game)
        playing.play(trial_of(ADD, 1))
    fault = raised.value.fault
    assert (fault.kind, fault.cause, fault.message, fault.step) == (kind, cause, message, 7)
    assert fault.output == "last words"


def test_a_game_can_report_its_own_crash():
    line = json.dumps({"crash": "KeyError", "message": "no hat", "where": "shop.lua:12"})
    with counter(at=1, line=line) as game, pytest.raises(EngineFault) as raised:
        game.reset(0)
        game.step(1)
    assert str(raised.value) == "the engine crashed (KeyError, no hat, shop.lua:12)."


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("{'id': 2}", "one JSON object"),
        ("[2]", "a JSON object"),
        ('{"id": 1, "state": {}}', '"id": 2'),
        ('{"id": 2, "x": 1}', '"state"'),
        ('{"id": 2, "state": {}, "reward": NaN}', '"reward" to be a finite number'),
        ('{"id": 2, "state": {}, "done": "no"}', '"done" to be true or false'),
        ("[" * 5000, "JSON within the limits, but it is nested over 32"),
    ],
    ids=lambda text: text[:40],
)
def test_a_wrong_reply_is_shown_with_what_was_expected(line, expected):
    with counter(at=1, line=line) as game, pytest.raises(GameError) as raised:
        game.reset(0)
        game.step(1)
    assert not isinstance(raised.value, EngineFault)
    assert f'reply to "step" is wrong. Expected {expected}' in str(raised.value)
    assert f"It sent:\n  {line[:100]}" in str(raised.value)


@pytest.mark.parametrize(
    ("act", "said"),
    [
        ("long", 'too long. Expected at most 16 MiB. It sent:\n  {"state": "aaa'),
        ("unfinished", 'Expected a newline, flushed, within 1 s. It sent:\n  {"id": 2, "sta'),
    ],
)
def test_a_line_without_an_end_is_shown(act, said):
    with counter(at=1, act=act) as game, pytest.raises(GameError) as raised:
        game.reset(0)
        if act == "unfinished":
            hurry(game)
        game.step(1)
    assert said in str(raised.value) and len(str(raised.value)) < 500


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"hello": {"protocol": 2, "actions": ["a"]}}, "upgrade breakplay"),
        ({"hello": {"protocol": 1, "action": ["a"]}}, 'Did you mean "actions"'),
        ({"hello": {"protocol": 1}}, '"actions", "buttons" or "axes"'),
        ({"hello": {"protocol": 1, "actions": 3}}, "a list of 1 to 100,000 names"),
        ({"hello": {"protocol": 1, "axes": {"x": [1, 0]}}}, "[lowest, highest]"),
        ({"hello": {"protocol": 1, "buttons": ["a"], "can": ["legal"]}}, 'only "actions"'),
        ({"hello": {"error": "there is no level 9."}}, "command: there is no level 9."),
        ({"at": "start", "act": "exit"}, "ended (exit status 3) before its hello"),
        ({"at": "start", "act": "exit"}, "Its last output:\n  last words"),
        ({"bridge": {"ahed": 1}}, 'Did you mean "ahead"?'),
        ({"bridge": {"ahead": 0}}, "ahead: should be greater than or equal to 1, not 0."),
        ({"bridge": 3}, "must be a table"),
        ({"map": "x" * 40_000}, "over the limit of 30,000"),
    ],
)
def test_a_bad_start_names_its_cause(options, said):
    with pytest.raises(GameError) as raised:
        counter(**options)
    assert said in str(raised.value)


def test_a_program_that_says_nothing_is_ended(tmp_path, monkeypatch):
    monkeypatch.setattr(engine, "START_SECONDS", 0)
    with pytest.raises(GameError, match=r"sent nothing within 0\.3 s.*BREAKPLAY_TOKEN"):
        opened(tmp_path, CLIENT, {"at": "start", "act": "hang"}, game={"timeout": 0.3})
    assert not [p for p in psutil.process_iter(["cwd"]) if p.info["cwd"] == str(tmp_path)]


@pytest.mark.parametrize(
    ("program", "said"),
    [
        ("no-such-game", "on the PATH"),
        ("./gone", 'there is no program "./gone" in '),
        ("touch made; true", "No shell reads the command"),
        ("plain.py", "is not executable"),
        ("runs", 'write "./runs"'),
        ("./runs", "cannot run"),
        ("a\0b", "null character"),
    ],
)
def test_a_program_that_cannot_be_run(tmp_path, program, said):
    (tmp_path / "plain.py").touch()
    (tmp_path / "runs").touch(0o755)
    with pytest.raises(GameError) as raised:
        opened(tmp_path, [program])
    assert said in str(raised.value)


def test_actions_buttons_and_axes_together():
    hello = {"protocol": 1, "actions": ["a", "b"], "buttons": ["l", "r"], "axes": {"x": [0, 2]}}
    action = {"actions": 1, "axes": [0.1], "buttons": [0, 1]}
    with counter(hello=hello, tell=True) as game:
        controls = Controls(game.action_space, game.action_names)
        inputs = controls.inputs([action])
        game.reset(0)
        assert game.step(controls.actions(inputs)[0])[0]["action"] == action
    assert controls.labels(inputs) == ["actions=b, axes=x=0.1, buttons=r"]


def test_restart_gives_each_run_a_process_and_leaves_none():
    with counter(tell=True, child=True, bridge={"restart": True}) as game:
        family = []
        for seed in range(2):
            game.reset(seed)
            process = psutil.Process(game.step(0)[0]["pid"])
            family += [process, *process.children()]

    def gone(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    assert len(set(family)) == 4
    assert eventually(lambda: all(map(gone, family)), 30)


KEYS = "protocol actions buttons axes can steps_per_second state reward done legal png rgb width"
ANY = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 3)
    | st.floats()
    | st.sampled_from(["save", "AQID"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("x"), inner),
    max_leaves=4,
)


@quick
@given(st.dictionaries(st.sampled_from([*KEYS.split(), "height"]), ANY, max_size=3))
def test_any_reply_is_read_or_refused(fields):
    for read, base in (
        (messages.hello, {"protocol": 1, "actions": ["a"]}),
        (messages.outcome, {"state": {}}),
        (messages.picture, {"width": 1, "height": 1, "rgb": "AQID"}),
        (lambda reply: messages.legal(reply, 2), {"legal": []}),
    ):
        with contextlib.suppress(messages.BadReply):
            assert read(messages.parsed(json.dumps(base | fields).encode())) is not None
