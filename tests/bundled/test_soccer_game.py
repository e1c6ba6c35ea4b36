"""Soccer as a `Game`: its contract, its options and its compiled code."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from breakplay.adapters import open_game
from breakplay.bundled import soccer
from breakplay.bundled.soccer import Soccer, engine, maths
from breakplay.bundled.soccer.control import ACTIONS
from breakplay.errors import GameError
from breakplay.spec import spec_from_tables
from breakplay.testing import GameConformance
from tests.bundled.soccer_trace import in_a_new_process, trace_hash

SOURCE = Path(soccer.__file__).parent


class TestSoccer(GameConformance):
    def make_game(self):
        return Soccer()


class TestAnalogueSoccer(GameConformance):
    def make_game(self):
        return Soccer(analogue=True, tactic="pressing", rising_interceptions=True)


def start(name="soccer", **options):
    game, target = {"bundled": name, "options": options}, {"unwanted": "done", "steps": 5}
    return open_game(spec_from_tables({"game": game, "target": target}, "my.toml", Path()))


def test_the_actions_are_the_papers_twelve():
    assert " ".join(start().action_names) == (
        "NOOP PASS SHOOT SWITCH UP DOWN RIGHT LEFT "
        "MOVEUPLEFT MOVEUPRIGHT MOVEDOWNLEFT MOVEDOWNRIGHT"
    )


def test_the_state_holds_plain_python_values():
    state, reward, done = start().step(np.int64(6))
    assert {type(value) for value in (*state.values(), reward, done)} == {float, int, bool}


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("socer", {}, 'Did you mean "soccer"?'),
        ("chess", {}, "There is: soccer"),
        ("soccer", {"tactics": "deep"}, 'Did you mean "tactic"?'),
        ("soccer", {"tactic": "press"}, 'Did you mean "pressing"?'),
        ("soccer", {"tactic": 2}, "There are: balanced, pressing, deep."),
        ("soccer", {"keeper_stays_up": "yes"}, "must be true or false, not 'yes'"),
    ],
)
def test_a_wrong_name_or_option_is_explained(name, options, message):
    with pytest.raises(GameError) as caught:
        start(name, **options)
    assert str(caught.value).startswith("my.toml, [game] bundled: ")
    assert message in str(caught.value)


def test_without_numba_the_error_names_the_extra(monkeypatch):
    for name in [name for name in sys.modules if name.startswith(soccer.__name__)]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, "numba", None)
    with pytest.raises(GameError, match=r'pip install "\.\[soccer\]"'):
        start()


@pytest.mark.parametrize("action", [-1, 12, 1.5, "PASS"])
def test_an_unknown_action_is_refused(action):
    with pytest.raises(GameError, match="0 to 11"):
        start().step(action)


@pytest.mark.parametrize("kick", [(2, 0.5), (0, -1), (np.nan, 0.5)])
def test_aim_and_power_out_of_range_are_refused(kick):
    with pytest.raises(GameError, match="aim is -1 to 1"):
        start(analogue=True).step((1, kick))


def test_the_picture_follows_the_play():
    game = start()
    before = game.render()
    game.step(ACTIONS.index("RIGHT"))
    assert before.shape == (424, 640, 3) and before.dtype == np.uint8
    assert (before != game.render()).any()


def test_the_noise_is_uniform_and_differs_between_seeds():
    game = start()
    draws = []
    for seed in range(200):
        game.reset(seed)
        draws.append([maths.uniform(game.play) for _ in range(20)])
    draws = np.array(draws)
    counts = np.histogram(draws, bins=10, range=(0, 1))[0]
    assert counts.sum() == draws.size and abs(counts - 400).max() < 80
    assert abs(np.corrcoef(draws[1:].ravel(), draws[:-1].ravel())[0, 1]) < 0.06
    assert abs(np.corrcoef(draws[:, 1:].ravel(), draws[:, :-1].ravel())[0, 1]) < 0.06


def test_a_seed_gives_the_same_trace_in_a_new_process_and_on_any_machine():
    assert trace_hash() == in_a_new_process() == "dfa281faacf1b75d"


def test_machine_code_and_plain_python_give_the_same_bits():
    fast, slow = start(), start()
    for step in range(40):
        action = ACTIONS.index(("RIGHT", "MOVEUPRIGHT", "PASS", "DOWN", "SHOOT")[step // 4 % 5])
        done = fast.step(action)[2]
        engine.advance(slow.play, action, 0.0, 0.5)
        assert fast.save() == slow.save()
        if done:
            break


def test_the_rules_use_no_function_whose_bits_vary_by_machine():
    for path in set(SOURCE.glob("*.py")) - {SOURCE / "game.py", SOURCE / "picture.py"}:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            assert not isinstance(node, ast.Pow), path.name
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "math":
                assert node.attr == "sqrt", path.name


def test_a_change_to_another_file_of_the_rules_reaches_the_cached_code(tmp_path):
    shutil.copytree(SOURCE.parents[1], tmp_path / "breakplay")
    code = "from breakplay.bundled.soccer import Soccer; print(Soccer().step(6)[0]['ball_x'])"

    def first_step():
        env = os.environ | {"PYTHONPATH": str(tmp_path)}
        return float(subprocess.check_output([sys.executable, "-c", code], env=env))

    before = first_step()
    motion = tmp_path / "breakplay/bundled/soccer/motion.py"
    motion.write_text(motion.read_text().replace("_STRIDE = 0.1", "_STRIDE = 0.2"))
    assert first_step() > before
