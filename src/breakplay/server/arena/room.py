"""Seats people in a session's matches. It counts time in ticks, and never waits."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from breakplay.bundled.tanks.battle import Battle
from breakplay.bundled.tanks.events import BattleEvent
from breakplay.bundled.tanks.rules import MAX_PLAYERS, RATE
from breakplay.bundled.tanks.tank import Command
from breakplay.server.arena import messages, snapshots
from breakplay.server.arena.messages import BadMessage, Chat, Join, TokenBucket
from breakplay.server.arena.session import Session, unused_name

MOST_VISITORS = 20
MOST_NAMES = 100
"""Nicknames in one match."""
BREAK = 8 * RATE
"""The pause between two matches."""
DESERTED = 30 * RATE
"""A match ends this long after the last person has left it."""
KEYS_HELD = 2 * RATE
"""A page repeats its input twice a second. After this much silence its keys are let go."""
SILENT = 15 * RATE
_SNAPSHOT_TICKS = 2

REFUSED, AWAY = 1008, 1013
"""WebSocket close codes. A page connects again after the second."""


class Connection(Protocol):
    """The connection to one browser page. Neither method may block."""

    def send(self, text: str) -> None: ...

    def hang_up(self, code: int, reason: str) -> None: ...


@dataclass(eq=False)
class Visitor:
    """A connected page. It watches until it has a name."""

    line: Connection
    heard: int
    name: str | None = None
    key: str = ""
    command: Command = field(default_factory=Command)
    tapped: int = 0
    """Keys pressed since the last tick: a quick click must not fall between two."""
    messages: TokenBucket = field(default_factory=partial(TokenBucket, 120 / RATE, 600))
    speech: TokenBucket = field(default_factory=partial(TokenBucket, 1 / RATE, 5))


class Room:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._visitors: list[Visitor] = []
        self._now = 0
        self._shown: Battle | None = None
        """The match in progress, or else the last one."""
        self._news: list[snapshots.Message] = []
        self._said: list[tuple[str, str]] = []
        self._next_match = 0
        self._last_company: int | None = None
        """When a person was last in this match."""

    def enter(self, line: Connection) -> Visitor:
        visitor = Visitor(line, self._now)
        if len(self._visitors) >= MOST_VISITORS:
            line.hang_up(AWAY, f"The arena has {MOST_VISITORS} visitors, which is its limit.")
        else:
            self._visitors.append(visitor)
            line.send(json.dumps(snapshots.hello(self._session.setup)))
        return visitor

    def leave(self, visitor: Visitor) -> None:
        if visitor in self._visitors:
            self._visitors.remove(visitor)

    def receive(self, visitor: Visitor, text: str) -> None:
        if visitor not in self._visitors:
            return
        visitor.heard = self._now
        try:
            if not visitor.messages.take(self._now):
                raise BadMessage("Too many messages: the limit is 120 a second.")
            message = messages.parse(text)
        except BadMessage as error:
            self._drop(visitor, REFUSED, str(error))
            return
        if isinstance(message, Command):
            visitor.command = message
            visitor.tapped |= message.keys
        elif isinstance(message, Join):
            self._join(visitor, message)
        else:
            self._chat(visitor, message)

    def tick(self) -> None:
        """Only this touches the match and its files, so an error in those ends up in one place."""
        self._now += 1
        for visitor in [v for v in self._visitors if self._now - v.heard > SILENT]:
            self._drop(visitor, AWAY, f"Nothing was heard from you for {SILENT // RATE} seconds.")
        people = {visitor.name: visitor for visitor in self._visitors if visitor.name}
        if self._session.battle is None and self._match_is_due(bool(people)):
            self._shown, self._last_company = self._session.begin(), None
            self._shown.subscribe(partial(self._hear, self._shown))
        ended = False
        if battle := self._session.battle:
            self._play(battle, people)
            deserted = self._last_company and self._now - self._last_company >= DESERTED
            if ended := bool(battle.over or deserted):
                self._next_match = self._now + BREAK
                self._session.end()
        self._news += [snapshots.chat(name, text) for name, text in self._said]
        self._said.clear()
        if ended or self._now % _SNAPSHOT_TICKS == 0:
            self._broadcast()

    def close(self, reason: str) -> None:
        for visitor in self._visitors[:]:
            self._drop(visitor, 1000, reason)

    def _match_is_due(self, people: bool) -> bool:
        if self._session.finished or self._now < self._next_match:
            return False
        # Bots play the first match unasked, but must not fill the disk of a forgotten server.
        return people or (self._shown is None and len(self._session.bots) > 1)

    def _play(self, battle: Battle, people: dict[str, Visitor]) -> None:
        bots = list(self._session.bots)[: MAX_PLAYERS - len(people)]
        for name in [name for name in battle.tanks if name not in people and name not in bots]:
            battle.leave(name)
        for name in bots:
            if name not in battle.tanks:
                self._session.seat_bot(battle, name)
        for name, visitor in people.items():
            self._last_company = self._now
            if name not in battle.tanks:
                battle.join(name)
            held = visitor.command.keys if self._now - visitor.heard <= KEYS_HELD else 0
            battle.command(name, Command(held | visitor.tapped, visitor.command.aim))
            visitor.tapped = 0
        for name, text in self._said:
            if name in battle.tanks:
                battle.chat(name, text)
        battle.step()

    def _join(self, visitor: Visitor, wish: Join) -> None:
        if visitor.name:
            return
        name = wish.name
        for old in [v for v in self._visitors if v.name and v.key == wish.key]:
            name = old.name or name
            self._drop(old, REFUSED, "You joined from another page.")
        people = [other.name for other in self._visitors if other.name]
        name = name and unused_name(name, [*people, *self._session.bots])
        known = self._session.battle.everyone if self._session.battle else {}
        if not name:
            self._answer(visitor, "refused", "Type a nickname first.")
        elif len(people) >= MAX_PLAYERS:
            self._answer(visitor, "refused", "All five seats are taken. You can watch meanwhile.")
        elif len(known) >= MOST_NAMES and name not in known:
            self._answer(visitor, "refused", "This match has had too many players. Join the next.")
        else:
            visitor.name, visitor.key, visitor.tapped = name, wish.key, 0
            self._answer(visitor, "joined", name)

    def _chat(self, visitor: Visitor, chat: Chat) -> None:
        if not (visitor.name and chat.text):
            return
        if visitor.speech.take(self._now):
            self._said.append((visitor.name, chat.text))
        else:
            self._answer(visitor, "notice", "Not sent: the limit is one line a second.")

    def _hear(self, battle: Battle, event: BattleEvent) -> None:
        if event.kind in snapshots.SHOWN:
            self._news.append(snapshots.news(battle, event))

    def _broadcast(self) -> None:
        state = {"type": "state", "now": self._now, "news": self._news, "tanks": [], "shells": []}
        if self._shown:
            state |= snapshots.view(self._shown, self._session.bots)
        state["playing"] = self._session.battle is not None
        state["next"] = max(0, self._next_match - self._now) / RATE
        text, self._news = json.dumps(state, separators=(",", ":")), []
        for visitor in self._visitors:
            visitor.line.send(text)

    def _answer(self, visitor: Visitor, kind: str, text: str) -> None:
        visitor.line.send(json.dumps({"type": kind, "text": text}))

    def _drop(self, visitor: Visitor, code: int, reason: str) -> None:
        self.leave(visitor)
        visitor.line.hang_up(code, reason)
