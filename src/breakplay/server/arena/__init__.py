"""The tank arena: play matches, in browsers or between bots, and record them.

`session` runs one match after another and records each. `room` seats people in them, and `web`
connects the room to sockets and a clock. Only `web` and uploading need the "server" extra.
"""

from breakplay.server.arena.running import ArenaOutcome, run_arena
from breakplay.server.arena.session import PlayedMatch

__all__ = ["ArenaOutcome", "PlayedMatch", "run_arena"]
