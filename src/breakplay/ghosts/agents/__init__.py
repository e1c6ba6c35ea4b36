"""Bots that find their way on a level graph. See docs/agents.md.

An agent chooses where to go. The game that seats it does the driving and the shooting, in the
same way for every agent, so a comparison of two agents is a comparison of their routes.
"""

from breakplay.ghosts.agents.graph import Edge, Graph
from breakplay.ghosts.agents.protocol import Agent, Briefing, Enemy, Kill, Order, Record, View

__all__ = ["Agent", "Briefing", "Edge", "Enemy", "Graph", "Kill", "Order", "Record", "View"]
