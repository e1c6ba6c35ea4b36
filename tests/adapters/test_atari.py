import pickle

import ale_py
import gymnasium
import numpy as np
import pytest
from ale_py.registration import rom_id_to_name

from breakplay.adapters.atari import AtariGame
from breakplay.errors import GameError

gymnasium.register_envs(ale_py)


def actions_for(game, steps):
    return np.random.default_rng(0).integers(game.action_space.n, size=steps // 3).repeat(3)


def play(game, actions):
    return [(state["ram"].tobytes(), *rest) for state, *rest in map(game.step, actions)]


@pytest.mark.parametrize(
    ("rom", "stock_id", "options"),
    [
        ("ice_hockey", "ALE/IceHockey-v5", {}),
        ("breakout", "ALE/Breakout-v5", {}),
        ("pong", "ALE/Pong-v5", {"frameskip": 2, "full_action_space": True, "difficulty": 1}),
        ("freeway", "ALE/Freeway-v5", {"mode": 3}),
    ],
)
def test_without_sticky_actions_it_equals_stock_ale_step_for_step(rom, stock_id, options):
    options = {**options, "repeat_action_probability": 0.0}
    game, stock = AtariGame(rom, options), gymnasium.make(stock_id, **options)
    assert game.action_space == stock.action_space
    assert game.action_names == stock.unwrapped.get_action_meanings()
    actions = actions_for(game, 300)
    play(game, actions[::-5])  # An earlier run must leave nothing behind.
    stock.reset(seed=5)
    assert np.array_equal(game.reset(5)["ram"], stock.unwrapped.ale.getRAM())
    for action in actions:
        state, reward, done = game.step(action)
        screen, stock_reward, ended, _, info = stock.step(action)
        assert np.array_equal(state["ram"], stock.unwrapped.ale.getRAM())
        assert (reward, done, state["lives"]) == (stock_reward, ended, info["lives"])
        assert np.array_equal(game.render(), screen)
        if done:
            break


@pytest.mark.parametrize(
    ("rom", "options"),
    [
        ("ice_hockey", {"repeat_action_probability": 0.6}),
        ("double_dunk", {}),  # Its menu is worked with sticky actions.
        ("adventure", {"mode": 2}),  # This mode draws its layout.
        ("qbert", {}),  # These two start in the middle of a frame.
        ("tetris", {}),
        ("tic_tac_toe_3d", {}),  # It thinks for longer than a frame.
    ],
)
def test_runs_and_saves_equal_stock_ale_seed_for_seed(rom, options):
    game = AtariGame(rom, options)
    stock = gymnasium.make(f"ALE/{rom_id_to_name(rom)}-v5", **options)
    memory, actions, saves = stock.unwrapped.ale.getRAM, actions_for(game, 90), []
    for seed in (0, 7, 2**40):
        stock.reset(seed=seed)
        assert np.array_equal(game.reset(seed)["ram"], memory())
        run = []
        for step, action in enumerate(actions):
            if step % 25 == 0:
                saves.append((game.save(), step, run))
            screen, reward, ended, cut, _ = stock.step(action)
            run.append((memory().tobytes(), reward, ended or cut))
            assert play(game, [action]) == run[-1:]
            assert np.array_equal(game.render(), screen)
    for saved, step, run in reversed(saves):
        game.restore(saved)
        assert play(game, actions[step : step + 10]) == run[step : step + 10]


def test_a_start_that_depends_on_the_seed_does_so_here():
    game = AtariGame("double_dunk", {})
    assert len({game.reset(seed)["ram"].tobytes() for seed in range(4)}) > 1


def test_sticky_actions_come_from_the_seed():
    game = AtariGame("ice_hockey", {})
    runs = []
    for seed in (1, 2, 1):
        game.reset(seed)
        runs.append(play(game, actions_for(game, 60)))
    assert runs[0] == runs[2] != runs[1]


def test_a_restore_in_another_game_equals_replay():
    game, other = AtariGame("ice_hockey", {}), AtariGame("ice_hockey", {})
    actions = actions_for(game, 90)
    for middle in (0, 1, 30, 44):
        game.reset(middle)
        play(game, actions[:middle])
        other.restore(pickle.loads(pickle.dumps(game.save())))
        assert play(other, actions[middle:]) == play(game, actions[middle:])


def test_the_example_watches_the_puck():
    game = AtariGame("ice_hockey", {})
    game.reset(0)
    for step in range(46):
        ram = game.step(game.action_names.index("DOWNFIRE"))[0]["ram"].astype(int)
        if step in (0, 18, 36, 45):
            x, y = ram[52] - 10, 189 - ram[51]
            assert (game.render()[y - 2 : y + 3, x - 2 : x + 3].sum(axis=2) == 0).sum() >= 2


@pytest.mark.parametrize(
    ("rom", "options", "message"),
    [
        ("ALE/IceHockey-v5", {}, 'Did you mean "ice_hockey"'),
        ("combat", {}, "no one-player Atari game"),
        ("pong", {"frame_skip": 2}, 'Did you mean "frameskip"'),
        ("pong", {"frameskip": 0}, "whole number from 1"),
        ("pong", {"repeat_action_probability": 25}, "must be 0 to 1"),
        ("pong", {"full_action_space": "no"}, "true or false"),
        ("pong", {"mode": 99}, "has no mode 99"),
    ],
)
def test_a_bad_rom_or_option_is_explained(rom, options, message):
    with pytest.raises(GameError, match=message):
        AtariGame(rom, options)
