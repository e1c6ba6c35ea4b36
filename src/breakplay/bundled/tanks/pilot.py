"""A tank that goes where an `Agent` says."""

from __future__ import annotations

from collections.abc import Sequence

from breakplay.bundled.tanks import rules
from breakplay.bundled.tanks.bots import HABITS, Bot, Habit
from breakplay.bundled.tanks.events import BattleEvent, Kind
from breakplay.bundled.tanks.grid import Map
from breakplay.bundled.tanks.roads import roads_of
from breakplay.bundled.tanks.routes import steer
from breakplay.bundled.tanks.tank import Command, Tank
from breakplay.core.maths import Dice
from breakplay.ghosts.agents.controller import AgentController, AgentError, MakeAgent
from breakplay.ghosts.agents.deaths import KillHistory, RecordedDeath, place_deaths, place_history
from breakplay.ghosts.agents.protocol import DECISIONS_PER_SECOND, Briefing, Enemy

GUNNERY = HABITS["patrol"]
"""How every agent shoots. The patrol bot is average."""

_GLANCE = rules.RATE // DECISIONS_PER_SECOND
_ARRIVED = 0.3


class Gunner(Bot):
    """A bot's turret without its driver. With no enemy in sight, its command has no aim."""

    def __init__(self, level: Map, seed: int, habit: Habit = GUNNERY) -> None:
        super().__init__(habit, level, seed)

    def _travel(self, me: Tank, enemies: Sequence[Tank]) -> int:
        return 0


class Pilot:
    """One life of an agent's tank, from its spawn."""

    def __init__(self, agent: AgentController, level: Map, me: Tank, seed: int) -> None:
        self._agent, self._level, self._gunner = agent, level, Gunner(level, seed)
        self._ticks = 0
        self.seen: list[Tank] = []
        """The enemies in sight at its last glance."""
        agent.spawn(agent.graph.nearest_node((me.x, me.y, 0.0)))

    def drive(self, tick: int, me: Tank, enemies: Sequence[Tank]) -> Command:
        agent, x, y = self._agent, me.x, me.y
        if self._ticks % _GLANCE == 0:
            enemies = self.seen = [
                e for e in enemies if rules.in_sight(self._level, x, y, e.x, e.y)
            ]
            shown = tuple([Enemy(e.name, (e.x, e.y, 0.0)) for e in enemies])
            agent.ask(tick, tick / rules.RATE, (x, y, 0.0), shown)
        self._ticks += 1
        trigger, aim = self._gunner.drive(me, enemies)
        keys = trigger if agent.order.fire else 0
        if not agent.order.halt:
            to_x, to_y, _ = agent.graph.points[agent.node]
            if abs(to_x - x) >= _ARRIVED or abs(to_y - y) >= _ARRIVED:
                keys |= steer(x, y, me.rotation, to_x, to_y)
            elif agent.onward():
                keys |= steer(x, y, me.rotation, *agent.graph.points[agent.node][:2])
        return Command(keys, me.rotation if aim is None else aim)


class DriverFactory:
    """Makes an agent's driver for each new battle."""

    def __init__(
        self, name: str, make: MakeAgent, level: Map, earlier: Sequence[KillHistory]
    ) -> None:
        self._name, self._make, roads = name, make, roads_of(level)
        self._earlier = tuple(place_history(past, roads, roads.clear) for past in earlier)

    def __call__(self, level: Map, seed: int) -> AgentDriver:
        dice = Dice(seed)
        briefing = Briefing(roads_of(level), dice.bits(), self._earlier)
        try:
            agent = AgentController(self._make, briefing)
        except AgentError as error:
            raise AgentError(f"The agent {self._name} failed {error}") from None
        return AgentDriver(self._name, agent, level, dice)


class AgentDriver:
    """A `Driver` for a live battle, which tells its agent of each kill as it happens."""

    def __init__(self, name: str, agent: AgentController, level: Map, dice: Dice) -> None:
        self._name, self._agent, self._level, self._dice = name, agent, level, dice
        self._pilot: Pilot | None = None
        self._me = ""
        self._tick = 0
        self._fell = (0.0, 0.0, 0.0)

    def drive(self, me: Tank, enemies: Sequence[Tank]) -> Command:
        agent = self._agent
        if self._pilot is None:
            self._me, self._pilot = me.name, Pilot(agent, self._level, me, self._dice.bits())
        # It hears no event from before its own joining, so it meets players as they spawn.
        agent.players += tuple(e.name for e in enemies if e.name not in agent.players)
        try:
            return self._pilot.drive(self._tick, me, enemies)
        except AgentError as error:
            raise AgentError(f"The agent {self._name} failed {error}") from None
        finally:
            agent.orders.clear()  # Unused here, and they would make saved games grow.
            agent.taken.clear()

    def notice(self, event: BattleEvent) -> None:
        if event.kind is Kind.TICK:
            self._tick = event.tick + 1
        elif event.kind is Kind.LEAVE:
            self._agent.players = tuple(p for p in self._agent.players if p != event.player)
        elif event.kind is Kind.DESTROYED:
            self._fell = (event.x, event.y, 0.0)
            if event.player == self._me:
                self._pilot = None
        elif event.kind is Kind.SCORE:
            killer, victim = (None if n == self._me else n for n in (event.player, event.other))
            where = (event.x, event.y, 0.0)
            death = RecordedDeath(event.tick / rules.RATE, killer, victim, where, self._fell)
            roads = roads_of(self._level)
            self._agent.news += place_deaths([death], roads, roads.clear)
