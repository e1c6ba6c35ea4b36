"""Seats people in a session's matches. It counts time in ticks, and never waits."""

from __future__ import annotations

import json
from collections import deque
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from breakplay.bundled.tanks.battle import Battle
from breakplay.bundled.tanks.events import BattleEvent, Kind
from breakplay.bundled.tanks.rules import MAX_PLAYERS, RATE
from breakplay.bundled.tanks.tank import Command
from breakplay.server.arena import messages, snapshots
from breakplay.server.arena.messages import BadMessage, Chat, Join, TokenBucket
from breakplay.server.arena.seats import HELD, Seat, Seats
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
_KEPT_LINES, _MOST_UNRECORDED = 50, 500

REFUSED, AWAY = 1008, 1013
"""WebSocket close codes. A page connects again after the second."""


class Connection(Protocol):
    """The connection to one browser page. Neither method may block."""

    def send(self, text: str) -> None: ...

    def hang_up(self, code: int, reason: str) -> None: ...


@dataclass(eq=False)
class Visitor:
    """A connected page. It watches until it has a seat."""

    line: Connection
    heard: int
    seat: Seat | None = None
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
        self._seats = Seats()
        self._said: deque[snapshots.Message] = deque(maxlen=_KEPT_LINES)
        self._unrecorded: deque[tuple[str, str]] = deque(maxlen=_MOST_UNRECORDED)
        """Chat that waits for a match: what is said between two opens the second."""
        self._next_match = 0
        self._last_company: int | None = None
        """When a person was last in this match."""

    def enter(self, line: Connection) -> Visitor:
        visitor = Visitor(line, self._now)
        if len(self._visitors) >= MOST_VISITORS:
            line.hang_up(AWAY, f"The arena has {MOST_VISITORS} visitors, which is its limit.")
        else:
            self._visitors.append(visitor)
            line.send(json.dumps(snapshots.hello(self._session.setup, self._said)))
        return visitor

    def leave(self, visitor: Visitor, hold: bool = True) -> None:
        """A reload looks like any other closed connection, so the seat is held for a while."""
        if visitor in self._visitors:
            self._visitors.remove(visitor)
            if visitor.seat:
                self._seats.hold(visitor.seat, self._now + HELD * hold)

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
            if seat := visitor.seat:
                seat.command, seat.tapped = message, seat.tapped | message.keys
        elif isinstance(message, Join):
            self._join(visitor, message)
        else:
            self._chat(visitor, message)

    def tick(self) -> None:
        """Only this touches the match and its files, so an error in those ends up in one place."""
        self._now += 1
        for visitor in [v for v in self._visitors if self._now - v.heard > SILENT]:
            self._drop(visitor, AWAY, f"Nothing was heard from you for {SILENT // RATE} seconds.")
        self._seats.release(self._now, self._session.battle)
        has_company = any(visitor.seat for visitor in self._visitors)
        is_due = has_company and not self._session.finished and self._now >= self._next_match
        if self._session.battle is None and is_due:
            self._shown, self._last_company = self._session.begin(), None
            self._shown.subscribe(partial(self._hear, self._shown))
        ended = False
        if battle := self._session.battle:
            self._last_company = self._now if has_company else self._last_company
            self._play(battle)
            deserted = self._last_company and self._now - self._last_company >= DESERTED
            if ended := bool(battle.over or deserted):
                self._next_match = self._now + BREAK
                self._session.end()
        if ended or self._now % _SNAPSHOT_TICKS == 0:
            self._broadcast()

    def close(self, reason: str) -> None:
        for visitor in self._visitors[:]:
            self._drop(visitor, 1000, reason)

    def _playing(self) -> list[str]:
        people = self._seats.people
        return [*list(self._session.bots)[: MAX_PLAYERS - len(people)], *people]

    def _play(self, battle: Battle) -> None:
        playing, people = self._playing(), self._seats.people
        for name in [name for name in battle.tanks if name not in playing]:
            battle.leave(name)
        for name in playing:
            if name not in battle.tanks and name in people:
                battle.join(name)
            elif name not in battle.tanks:
                self._session.seat_bot(battle, name)
        is_heard = {v.seat: self._now - v.heard <= KEYS_HELD for v in self._visitors}
        for name, seat in people.items():
            held = seat.command.keys if is_heard.get(seat) else 0
            battle.command(name, Command(held | seat.tapped, seat.command.aim))
            seat.tapped = 0
        while self._unrecorded:
            name, text = self._unrecorded.popleft()
            if name in battle.tanks:
                battle.chat(name, text)
        battle.step()

    def _join(self, visitor: Visitor, wish: Join) -> None:
        if visitor.seat:
            return
        if seat := self._seats.of(wish.key):
            for old in [other for other in self._visitors if other.seat is seat]:
                self._drop(old, REFUSED, "You joined from another page.")
        elif not (seat := self._new_seat(visitor, wish)):
            return
        visitor.seat, seat.held_until = seat, None
        self._answer(visitor, "joined", seat.name)

    def _new_seat(self, visitor: Visitor, wish: Join) -> Seat | None:
        people = self._seats.people
        name = wish.name and unused_name(wish.name, [*people, *self._session.bots])
        known = self._session.battle.everyone if self._session.battle else {}
        if not name:
            self._answer(visitor, "refused", "Type a nickname first.")
        elif len(people) >= MAX_PLAYERS:
            self._answer(visitor, "refused", "All five seats are taken. You can watch meanwhile.")
        elif len(known) >= MOST_NAMES and name not in known:
            self._answer(visitor, "refused", "This match has had too many players. Join the next.")
        else:
            people[name] = Seat(name, wish.key)
            return people[name]
        return None

    def _chat(self, visitor: Visitor, chat: Chat) -> None:
        if not (visitor.seat and chat.text):
            return
        if visitor.speech.take(self._now):
            self._unrecorded.append((visitor.seat.name, chat.text))
            self._news.append(snapshots.chat(visitor.seat.name, chat.text))
        else:
            self._answer(visitor, "notice", "Not sent: the limit is one line a second.")

    def _hear(self, battle: Battle, event: BattleEvent) -> None:
        if event.kind in snapshots.SHOWN:
            self._news.append(snapshots.news(battle, event))

    def _broadcast(self) -> None:
        state = {"type": "state", "now": self._now, "news": self._news, "tanks": [], "shells": []}
        if self._shown:
            state |= snapshots.view(self._shown, self._session.bots, self._seats.away)
        self._seats.share_colours(self._playing())
        self._said += (news for news in self._news if news["kind"] is Kind.CHAT)
        state["colours"] = list(self._seats.colours.items())
        state["playing"] = self._session.battle is not None
        state["next"] = max(0, self._next_match - self._now) / RATE
        text, self._news = json.dumps(state, separators=(",", ":")), []
        for visitor in self._visitors:
            visitor.line.send(text)

    def _answer(self, visitor: Visitor, kind: str, text: str) -> None:
        visitor.line.send(json.dumps({"type": kind, "text": text}))

    def _drop(self, visitor: Visitor, code: int, reason: str) -> None:
        self.leave(visitor, hold=False)
        visitor.line.hang_up(code, reason)
