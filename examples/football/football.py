"""Google Research Football as a game for breakplay. docs/football.md says how to install it."""

import math

from gfootball.env import create_environment
from gfootball.env.football_action_set import action_set_dict
from gymnasium.spaces import Discrete


class Football:
    """You steer the left team's active player, towards x = 1."""

    action_names = tuple(map(str, action_set_dict["default"]))
    action_space = Discrete(len(action_names))
    steps_per_second = 10

    def __init__(self, scenario):
        self.env = create_environment(scenario, representation="raw").unwrapped

    def reset(self, seed):
        # The environment has no seed of its own, and otherwise keeps these from its last episode.
        config = self.env._config
        config["game_engine_random_seed"] = seed
        config["reverse_team_processing"] = bool(seed % 2)
        config["episode_number"] = 1  # In a full match, the left team kicks off the next.
        return values(self.env.reset()[0])

    def step(self, action):
        seen, reward, done, _ = self.env.step([action])
        return values(seen[0]), reward.item(), done

    def save(self):
        return self.env.get_state({})

    def restore(self, saved):
        self.env.set_state(saved)

    def close(self):
        self.env.close()


def values(seen):
    ball_x, ball_y, ball_z = seen["ball"].tolist()
    x, y = seen["left_team"][seen["active"]].tolist()
    return {
        "x": x,
        "y": y,
        "ball_x": ball_x,
        "ball_y": ball_y,
        "ball_z": ball_z,
        "keeper_y": float(seen["right_team"][0][1]),
        "space": min(math.dist((x, y), opponent) for opponent in seen["right_team"].tolist()),
        "owner": ("nobody", "us", "them")[seen["ball_owned_team"] + 1],
    }
