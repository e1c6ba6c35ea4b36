"""One deathmatch, a tick at a time. It knows no clock and no network.

In a tick: drivers choose; tanks move, turn and fire; older shells fly and hit; the destroyed whose
wait is over spawn. So a shot starts from, and a hit is judged on, the positions of that same tick.
"""

from __future__ import annotations

from typing import Any, NamedTuple

from breakplay.bundled.tanks import rules
from breakplay.bundled.tanks.events import BattleEvent, Kind, Listener
from breakplay.bundled.tanks.grid import Spot
from breakplay.bundled.tanks.settings import BattleSettings
from breakplay.bundled.tanks.tank import Command, Driver, Tank
from breakplay.core.maths import Dice, snap_angle
from breakplay.errors import BreakplayError


class FlyingShell(NamedTuple):
    id: int
    owner: str
    fired: int
    """The tick."""
    flight: rules.Flight


class Battle:
    def __init__(self, setup: BattleSettings, seed: int) -> None:
        self.setup = setup
        self.seed = seed
        self.tick = 0
        """The tick that `step` plays next."""
        self.tanks: dict[str, Tank] = {}
        """Those who are here now, in the order in which they joined."""
        self.everyone: dict[str, Tank] = {}
        """With those who have left: they keep their score, and may come back."""
        self.drivers: dict[str, Driver] = {}
        self.shells: list[FlyingShell] = []
        self.over = False
        self.winner: str | None = None
        self._dice = Dice(seed)
        self._shots = 0
        self._starts: dict[str, Spot] = {}
        self._listeners: list[Listener] = []
        self._noticing: dict[str, Listener] = {}

    def subscribe(self, listener: Listener) -> None:
        self._listeners.append(listener)

    def join(self, name: str, driver: Driver | None = None, start: Spot | None = None) -> Tank:
        """The tank spawns in the next `step`: at `start` if given, and otherwise by the rule."""
        if name in self.tanks:
            raise BreakplayError(f'"{name}" is playing already.')
        if len(self.tanks) >= rules.MAX_PLAYERS:
            raise BreakplayError(f"The match is full: it has {rules.MAX_PLAYERS} players.")
        tank = self.tanks[name] = self.everyone.setdefault(name, Tank(name))
        if start is not None:
            self._starts[name] = start
        if driver is not None:
            self.drivers[name] = driver
            if notice := getattr(driver, "notice", None):
                self._noticing[name] = notice
        self._tell(Kind.JOIN, tank)
        return tank

    def leave(self, name: str) -> None:
        """The player's shells go too: nobody is left to score with them."""
        for shell in [shell for shell in self.shells if shell.owner == name]:
            self._end(shell)
        tank = self.tanks[name]
        self._tell(Kind.LEAVE, tank)
        tank.alive, tank.keys, tank.respawn = False, 0, 0
        for table in (self.tanks, self.drivers, self._noticing, self._starts):
            table.pop(name, None)

    def chat(self, name: str, text: str) -> None:
        self._tell(Kind.CHAT, self.tanks[name], text=text)

    def command(self, name: str, command: Command) -> None:
        """It holds until the next one."""
        tank = self.tanks[name]
        tank.keys = command.keys & 31
        if command.aim is not None and command.aim != tank.aim:
            aim = snap_angle(command.aim)
            if aim != tank.aim:
                tank.aim = aim
                self._emit(BattleEvent(self.tick, Kind.AIM, name, tank.x, tank.y, angle=aim))

    def step(self) -> None:
        """Play one tick. Never call it once the battle is `over`."""
        living = [tank for tank in self.tanks.values() if tank.alive]
        for tank in living:
            if driver := self.drivers.get(tank.name):
                enemies = [other for other in living if other is not tank]
                self.command(tank.name, driver.drive(tank, enemies))
        flying = self.shells[:]
        waiting = [tank for tank in self.tanks.values() if not tank.alive]
        for tank in living:
            self._drive(tank)
        for shell in flying:
            if not self.over:
                self._fly(shell, living)
        for tank in waiting:
            tank.respawn -= 1
            if tank.respawn <= 0:
                self._spawn(tank)
        if self.over or self.tick + 1 >= self.setup.seconds * rules.RATE:
            self._finish()
        self._emit(BattleEvent(self.tick, Kind.TICK))
        self.tick += 1

    def _drive(self, tank: Tank) -> None:
        level = self.setup.level
        tank.x, tank.y, tank.rotation = rules.move(level, tank.x, tank.y, tank.rotation, tank.keys)
        if tank.turret != tank.aim:
            tank.turret = rules.turn_turret(tank.turret, tank.aim)
        if tank.on_target != (tank.turret == tank.aim):
            tank.on_target = not tank.on_target
            self._tell(Kind.ACQUIRED if tank.on_target else Kind.LOST, tank)
        if tank.reload:
            tank.reload -= 1
        if tank.keys & rules.SHOT and not tank.reload:
            tank.reload = rules.RELOAD
            self._shots += 1
            flight = rules.fire(level, tank.x, tank.y, tank.turret)
            self.shells.append(FlyingShell(self._shots, tank.name, self.tick, flight))
            self._tell(Kind.SHOT, tank, shell=self._shots)

    def _fly(self, shell: FlyingShell, tanks: list[Tank]) -> None:
        age = self.tick - shell.fired
        x, y = shell.flight.at(age)
        for victim in tanks:
            if victim.alive and rules.hits(x, y, victim.x, victim.y) and victim.name != shell.owner:
                self._end(shell)
                self._destroy(victim, self.tanks[shell.owner])
                return
        if shell.flight.spent(age):
            self._end(shell)

    def _end(self, shell: FlyingShell) -> None:
        self.shells.remove(shell)
        x, y = shell.flight.at(self.tick - shell.fired)
        self._emit(BattleEvent(self.tick, Kind.IMPACT, shell.owner, x, y, shell=shell.id))

    def _destroy(self, victim: Tank, killer: Tank) -> None:
        victim.alive, victim.respawn = False, rules.RESPAWN
        victim.deaths += 1
        killer.kills += 1
        if victim.name in self.drivers:
            victim.keys = 0
        self._tell(Kind.DESTROYED, victim, other=killer.name)
        self._tell(Kind.SCORE, killer, other=victim.name)
        self.over = killer.kills >= self.setup.kills

    def _spawn(self, tank: Tank) -> None:
        level = self.setup.level
        others = [(other.x, other.y) for other in self.tanks.values() if other.alive]
        start = self._starts.pop(tank.name, None)
        tank.x, tank.y = start or rules.pick_spawn(level, self._dice, others)
        tank.rotation = tank.turret = tank.aim = rules.spawn_rotation(level, tank.x, tank.y)
        tank.alive, tank.on_target, tank.reload, tank.respawn = True, True, 0, 0
        self._tell(Kind.SPAWN, tank)

    def _finish(self) -> None:
        """The leader among those who are here wins. A shared lead at the time limit is a draw."""
        self.over = True
        for shell in self.shells[:]:
            self._end(shell)
        most = max((tank.kills for tank in self.tanks.values()), default=0)
        leaders = [tank for tank in self.tanks.values() if tank.kills == most]
        if most and len(leaders) == 1:
            self.winner = leaders[0].name
            self._tell(Kind.WON, leaders[0])

    def _tell(self, kind: Kind, tank: Tank, **details: Any) -> None:
        self._emit(
            BattleEvent(self.tick, kind, tank.name, tank.x, tank.y, angle=tank.turret, **details)
        )

    def _emit(self, event: BattleEvent) -> None:
        for listener in self._listeners:
            listener(event)
        for listener in self._noticing.values():
            listener(event)
