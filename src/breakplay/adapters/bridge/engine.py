"""Requests to one process of a game, its replies, and the errors for replies that go wrong."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any, TypeVar

from breakplay.adapters.bridge import messages
from breakplay.adapters.bridge.launch import Launch
from breakplay.adapters.bridge.messages import BadReply, Reply
from breakplay.adapters.bridge.process import MAX_LINE, GameProcess, NoReply, ReplyTooLong
from breakplay.errors import EngineFault, GameError, printable

START_SECONDS = 20.0
"""Or the spec's timeout, if that is longer."""
_CLOSE_SECONDS = 0.5
_SHOWN = 300
_T = TypeVar("_T")

_encode = json.JSONEncoder(separators=(",", ":"), default=lambda array: array.tolist()).encode


class Engine:
    def __init__(self, launch: Launch) -> None:
        self._process, self._timeout = GameProcess(launch), launch.timeout
        self._id: int | None = None
        self._asked = "hello"
        self.usable = True
        """False once a reply has gone wrong: nobody knows what the next line would answer."""
        try:
            self.hello = self.reply(messages.hello, max(launch.timeout, START_SECONDS))
        except EngineFault as fault:
            self.close()
            raise GameError(_no_hello(fault, launch)) from None
        except BaseException:
            self.usable = False
            self.close()
            raise

    def ask(self, do: str, **fields: Any) -> None:
        if do in ("reset", "restore"):
            self._process.log.clear()
        self._id, self._asked = (self._id or 0) + 1, do
        self._process.send(f"{_encode({'id': self._id, 'do': do, **fields})}\n".encode())

    def reply(
        self, read: Callable[[Reply], _T], seconds: float | None = None, coming: int = 1
    ) -> _T:
        """What `read` makes of the next reply. Raises `EngineFault` for a crash or a hang."""
        try:
            line = self._process.receive(seconds or self._timeout, coming)
            reply = messages.parsed(line)
            if "crash" in reply or "error" in reply:
                raise self._reported(reply)
            if self._id and reply.get("id") != self._id:
                raise BadReply(
                    f'"id": {self._id}, as in the request. Send one reply to a request or, for '
                    '"step", one for each action up to the first that is "done"'
                )
            return read(reply)
        except BadReply as wrong:
            raise self._refusal(line, "is wrong", str(wrong)) from None
        except ReplyTooLong as big:
            raise self._refusal(big.start, "is too long", f"at most {MAX_LINE >> 20} MiB") from None
        except NoReply as no_reply:
            raise self._unanswered(no_reply, seconds or self._timeout) from None

    def close(self) -> None:
        self._process.close(_CLOSE_SECONDS * self.usable)
        self.usable = False

    def _reported(self, reply: Reply) -> GameError:
        self.usable, output = False, self._process.log.tail()
        if "crash" in reply:
            return messages.crash(reply, output)
        return GameError(f"{reply['error']!s:.1000}{_last_output(output)}")

    def _refusal(self, line: bytes, how: str, expected: str) -> GameError:
        self.usable = False
        what = f'reply to "{self._asked}"' if self._id else "hello"
        return GameError(f"its {what} {how}. Expected {expected}. It sent:\n  {_shown(line)}")

    def _unanswered(self, no_reply: NoReply, seconds: float) -> GameError:
        self.usable, output = False, self._process.log.tail()
        if no_reply.ended:
            cut = f"it ended in the middle of a line: {_shown(no_reply.partial)}"
            return EngineFault(no_reply.ended, cut * bool(no_reply.partial), output=output)
        if no_reply.partial:
            return self._refusal(
                no_reply.partial, "is unfinished", f"a newline, flushed, within {seconds:g} s"
            )
        late = f'no reply to "{self._asked}" (id {self._id})' if self._id else "nothing"
        return EngineFault("timeout", f"{late} within {seconds:g} s", hung=True, output=output)


def _no_hello(fault: EngineFault, launch: Launch) -> str:
    what = ", ".join(filter(None, (fault.cause, fault.message, fault.where)))
    how = f"sent {fault.message}" if fault.hung else f"ended ({what}) before its hello"
    slow = " If it is only slow, raise [game] timeout." * fault.hung
    return (
        f"the game {how}. Expected a flushed line with the value of BREAKPLAY_TOKEN and then "
        f'{{"protocol": 1, "actions": [...]}}, as in docs/bridge.md.{slow}{launch.hint}'
        f"{_last_output(fault.output)}"
    )


def _last_output(output: str) -> str:
    lines = "".join(f"\n  {_shown(line.encode())}" for line in output.splitlines()[-8:])
    return lines and f" Its last output:{lines}"


def _shown(line: bytes) -> str:
    text = line[: 4 * _SHOWN].decode(errors="replace").strip()
    return printable(text[:_SHOWN]) + "..." * (len(text) > _SHOWN)
