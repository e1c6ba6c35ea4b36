"""Errors that a user can act on. The command line prints them without a traceback."""

from __future__ import annotations

import contextlib
import difflib
import sysconfig
import traceback
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path


class BreakplayError(Exception):
    """Bad input or a broken game. The message names the cause."""


class SpecError(BreakplayError):
    """Everything that is wrong with a spec, one problem to a line."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)


class WriteError(BreakplayError):
    """A file could not be written. The `OSError` is its cause."""


class GameError(BreakplayError):
    """The game could not start, broke its contract, raised, died or hung."""


class EngineFault(GameError):
    """For a `Game` to raise from `reset` or `step` when the engine behind it crashed or hung.

    It costs one run and becomes a finding. The `Game` is then closed and made anew, and whatever
    it started is ended. Faults are one finding if `hung`, `cause` and `where` are the same, so
    keep addresses, counts and times out of those.

    `cause` is a few words, such as "SIGSEGV" or "exit status 3", and `where` a place in the
    engine, such as "player.gd:42". `output` is what the engine printed last. `step` says which
    step of the run failed, from 1, if that is not the one being asked for: an engine that is
    sent a whole sequence at once may fail at any of them. `intact` says that the next `reset`
    leaves no trace of the fault, so that the `Game` can be kept.
    """

    def __init__(
        self,
        cause: str,
        message: str = "",
        *,
        hung: bool = False,
        where: str = "",
        traceback: str = "",
        output: str = "",
        step: int | None = None,
        intact: bool = False,
    ) -> None:
        super().__init__(cause, message)
        self.cause, self.message, self.hung, self.where = cause, message, hung, where
        self.traceback, self.output, self.step = traceback, output, step
        self.intact = intact

    def __str__(self) -> str:
        what = ", ".join(filter(None, (self.cause, self.message, self.where)))
        said = "".join(f"\n  {line[:200]}" for line in self.output.splitlines()[-5:])
        return f"the engine {'hung' if self.hung else 'crashed'} ({what}).{said}"


def closest(word: str, known: Iterable[str]) -> str:
    """The known word that is most like it; or nothing, if none is close."""
    by_lower = {name.lower(): name for name in known}
    close = difflib.get_close_matches(word[:100].lower(), by_lower, n=1)
    return by_lower[close[0]] if close else ""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers the closest known word; or nothing."""
    close = closest(word, known)
    return close and f' Did you mean "{close}"?'


def suggest(word: str, known: Collection[str]) -> str:
    """As `did_you_mean`, but it lists all known words if none is close."""
    return did_you_mean(word, known) or f" There are: {', '.join(known)}."


def printable(text: str) -> str:
    """With control characters escaped, so that a game's text cannot steer a terminal."""
    joiners = "\u200c\u200d"  # Persian and emoji need them.
    return "".join(c if c.isprintable() or c in joiners else repr(c)[1:-1] for c in text)


@contextlib.contextmanager
def explaining(failure: str) -> Iterator[None]:
    """Raise an `OSError` as a `BreakplayError`: `failure`, then the system's reason."""
    try:
        yield
    except OSError as error:
        raise BreakplayError(f"{failure}: {error.strerror}.") from None


def missing_extra(need: str, extra: str) -> BreakplayError:
    return BreakplayError(
        f'{need} needs the "{extra}" extra. In a clone of breakplay, run: pip install ".[{extra}]"'
    )


def describe_exception(error: BaseException) -> str:
    """One line for an exception from users' code: what it was and where it was raised."""
    ours = Path(__file__).parent
    libraries = {Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib", "platlib")}
    frames = [
        frame
        for frame in traceback.extract_tb(error.__traceback__)
        if not frame.filename.startswith("<")
        and ours not in Path(frame.filename).parents
        and Path(frame.filename).parts[-3:] != ("gymnasium", "envs", "registration.py")
    ]
    # The user's own line says more than the line of NumPy that it called.
    frames = [f for f in frames if libraries.isdisjoint(Path(f.filename).parents)] or frames
    where = f" ({Path(frames[-1].filename).name}, line {frames[-1].lineno})" if frames else ""
    return f"{type(error).__name__}: {str(error)[:1000]}{where}"
