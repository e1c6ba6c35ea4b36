"""A game in another program, spoken to in JSON lines. docs/bridge.md is the protocol."""

from breakplay.adapters.bridge.game import BridgeGame
from breakplay.adapters.bridge.launch import Launch, launch_of

__all__ = ["BridgeGame", "Launch", "launch_of"]
