"""From the actions that are to be played in a game with masks, to a sequence of indices."""

from __future__ import annotations

from breakplay.game import Inputs
from breakplay.game.masks import chosen, is_blocked
from breakplay.play.player import Player


def indices_for(player: Player, seed: int, rows: Inputs) -> Inputs:
    """The sequence that plays the actions in `rows` on this seed, in the form that a `Job` takes.

    An action that is not legal in its turn is read as an index, and so becomes one that is. Rows
    after the game's end stay as they are. The last step is not played, since it may crash; an
    earlier fault raises `GameFault`.
    """
    controls, indices = player.controls, rows.copy()
    if not (player.may_mask and len(rows)):
        return indices
    with player.running(seed):
        player.reset(seed)
        for step, row in enumerate(indices, 1):
            action = row.tolist()
            if (legal := player.legal()) is not None:
                if is_blocked(legal):
                    break
                for slot, values in enumerate(legal):
                    if values is not None and action[slot] in values:
                        row[slot] = controls.low[slot] + list(values).index(action[slot])
                action = chosen(controls, legal, row.tolist())
            player.beat()
            if step == len(rows) or player.game.step(controls.action(action))[2]:
                break
    return indices
