"""An agent of your own. Try: breakplay tune matches --agent examples/ghosts/ambusher.py:Ambusher"""

from typing import ClassVar

from breakplay import Briefing, Order, View


class Ambusher:
    """Goes to where the last kill was, and waits there for a while."""

    parameters: ClassVar = {"patience": (0.0, 20.0), "stands": [False, True]}

    def __init__(self, briefing: Briefing, patience: float = 8.0, stands: bool = True) -> None:
        self.graph, self.patience, self.stands = briefing.graph, patience, stands
        self.goal = briefing.graph.strategic[0]
        self.rethink_at = 0.0

    def act(self, view: View) -> Order:
        places = [kill.victim_edge for kill in view.kills if kill.victim_edge is not None]
        if places and view.time >= self.rethink_at:
            self.goal = self.graph.edges[places[-1]].start
            self.rethink_at = view.time + self.patience
        return Order(self.goal, halt=self.stands and bool(view.enemies))
