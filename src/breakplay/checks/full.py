"""The whole check of a spec, question by question."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from breakplay.checks import target, variants
from breakplay.checks.checkup import Checkup, Speed, duration
from breakplay.checks.repeats import check_repeats
from breakplay.checks.rig import NoStart, OutOfTime, Process, Rig
from breakplay.checks.take import Take
from breakplay.checks.watching import Seen
from breakplay.errors import BreakplayError, GameError, SpecError
from breakplay.game.protocol import offers
from breakplay.play import probe
from breakplay.play.faults import GameFault
from breakplay.play.player import Player
from breakplay.play.pool import MAX_WORKERS, all_cores
from breakplay.spec import Spec, load_spec

_SURVEY_RUNS, _SURVEY_SHARE = 100, 0.2
_REPEATED_RUNS, _REPEATED_STEPS, _REPEATED_SHARE = 20, 20_000, 0.08
_A_NIGHT = 12 * 3600


def check_spec(
    spec: str | Path | Spec,
    *,
    time: float = 60.0,
    budget: int = 1_000_000,
    workers: int | None = None,
    on_question: Callable[[str], Any] | None = None,
) -> Checkup:
    """Whether the game and the spec are fit to be searched.

    `time` bounds the seconds of play. `budget` and `workers` are those of the hunt whose time is
    to be estimated. Raises `BreakplayError` only for bad arguments, or a spec that cannot be read.

    The game runs in spawned processes, so a script must call this under
    `if __name__ == "__main__":`.
    """
    workers = all_cores() if workers is None else workers
    if not time > 0:
        raise BreakplayError(f"time must be above 0 seconds, not {time!r}.")
    if not 1 <= budget <= 2**62:
        raise BreakplayError(f"budget must be a whole number of 1 or more, not {budget!r}.")
    if not 1 <= workers <= MAX_WORKERS:
        raise BreakplayError(f"workers must be from 1 to {MAX_WORKERS}, not {workers!r}.")
    spec = spec if isinstance(spec, Spec) else load_spec(spec)
    return _Check(Rig(spec, time), budget, workers, on_question).run()


class _Check:
    def __init__(
        self, rig: Rig, budget: int, workers: int, on_question: Callable[[str], Any] | None
    ) -> None:
        self._rig, self._spec = rig, rig.spec
        self._budget, self._workers, self._on_question = budget, workers, on_question
        self._checkup = Checkup(rig.spec.name)
        self._question = ""

    def run(self) -> Checkup:
        checkup = self._checkup
        try:
            if runs := self._repeats(self._random_play()):
                self._variants(runs)
            else:
                checkup.note(
                    "not-checked",
                    "Other seeds and inputs, drawing and restore were not compared, because that "
                    "needs a game that repeats.",
                )
        except OutOfTime:
            checkup.problem(
                "unfinished",
                f"The {duration(self._rig.seconds)} for the check ran out while {self._question}, "
                "so the game is not shown to be fit. If it is that slow, raise --time.",
            )
        except NoStart as error:
            checkup.problem("no-start", f"{error}\nNothing can be hunted until the game starts.")
        except SpecError as error:
            checkup.problem("bad-expression", f"{error}\nA hunt would stop at this.")
        except GameFault as error:
            where = f"at step {error.fault.step} of random inputs"
            checkup.problem(
                error.fault.kind,
                f"{error}\nThat was {where if error.fault.step else 'in a reset'}, while "
                f"{self._question}, and the check could not go on. Fix it, or let a hunt find "
                "the shortest sequence that causes it.",
            )
        except GameError as error:
            checkup.problem("contract", f"{error}\nA hunt would stop at this. Change the game.")
        checkup.steps = self._rig.steps
        return checkup

    def _ask(self, question: str) -> None:
        self._question = question
        if self._on_question:
            self._on_question(question)

    def _random_play(self) -> list[Seen]:
        spec, checkup, runs = self._spec, self._checkup, []
        reported: set[str] = set()
        self._ask("playing at random")
        with self._rig.process() as process:
            length = process.affordable_length()
            for seen in process.survey(length, _SURVEY_RUNS, _SURVEY_SHARE):
                reported.update(seen.take.names)
                seen.take = Take(rows=seen.take.rows)  # A hundred long runs would fill memory.
                runs.append(seen)
            named = self._names(process, reported, len(runs) == _SURVEY_RUNS)
        if length < spec.target.steps:
            checkup.note(
                "short-runs",
                f"To fit its time, the check played runs of {length:,} steps, not "
                f"{spec.target.steps:,}. To cover the later steps, raise --time.",
            )
        if broken := next((seen for seen in runs if seen.breach), None):
            checkup.problem(
                "contract",
                f"The game breaks its contract: with seed {broken.run.seed}, {broken.breach}. "
                "The search and the proof rely on that. Change what the game reports.",
            )
        if named:
            target.check_values(spec, runs, checkup)
            target.check_target(spec, runs, checkup)
        self._speed(runs)
        return runs

    def _names(self, process: Process, reported: set[str], quick: bool) -> bool:
        """Where there is time, by the hunt's own first look as well, so that the two agree."""
        try:
            if missing := self._spec.unreported(reported):
                raise missing
            if quick:
                self._rig.steps += process.call(probe.profile, 2**62).steps
        except SpecError as error:
            for problem in error.problems:
                self._checkup.problem("unknown-name", f"{problem} A hunt would refuse to start.")
            return False
        self._checkup.passed.append("The game reports every value that the spec reads.")
        return True

    def _speed(self, runs: list[Seen]) -> None:
        steps = max(1, sum(seen.steps for seen in runs))
        step = sum(seen.step_seconds for seen in runs) / steps
        reset = median(seen.reset_seconds for seen in runs)
        pace = 1 / max(step + reset * len(runs) / steps, 1e-9)
        speed = self._checkup.speed = Speed(step, reset, pace, self._budget, self._workers)
        if speed.budget_seconds > _A_NIGHT:
            resets = reset * len(runs) > step * steps
            self._checkup.note(
                "slow",
                f"At {pace:,.1f} steps a second, a budget of {speed.budget:,} steps takes more "
                f"than a night. Most of that is {'resets' if resets else 'steps'}. "
                + ("Keep what a reset loads" if resets else "Turn off drawing and frame limits")
                + ", use more --workers, or bound the hunt with --time.",
            )

    def _repeats(self, survey: list[Seen]) -> list[Seen] | None:
        """The longest runs, played on past the target's end: a search gets further than chance."""
        self._ask("seeing whether seeds repeat")
        assert self._checkup.speed
        speed, length = self._checkup.speed, survey[0].run.length
        seconds = max(speed.reset_seconds + speed.step_seconds * length, 1e-9)
        most = min(self._rig.seconds * _REPEATED_SHARE / seconds, _REPEATED_STEPS / length)
        longest = sorted(survey, key=lambda seen: (seen.ending == "done", -seen.steps))
        count = max(2, min(int(most), _REPEATED_RUNS, len(survey)))
        # A few of the shortest too: it is often a win or a death that leaves something behind.
        chosen = longest[: count - count // 4] + longest[len(longest) - count // 4 :]
        runs = [seen.run for seen in chosen]
        if any(seen.ending in ("hit", "abandoned") for seen in chosen):
            whole = [run._replace(whole=True) for run in runs]
            try:
                return check_repeats(self._rig, whole, self._checkup)
            except NoStart:
                raise
            except (GameError, SpecError) as error:
                found = check_repeats(self._rig, runs, self._checkup)
                self._checkup.note(
                    "fails-later",
                    f"{error}\nThat was in a run played on past unwanted or abandon, where a hunt "
                    "stops. So runs were compared only up to there.",
                )
                return found
        return check_repeats(self._rig, runs, self._checkup)

    def _variants(self, runs: list[Seen]) -> None:
        rig, checkup = self._rig, self._checkup
        runs.sort(key=lambda seen: -seen.steps)
        self._ask("trying other seeds and inputs")
        with rig.process() as process:
            # Other seeds and inputs are new runs, which are not known to be safe past their end.
            ordinary = runs
            if runs[0].run.whole:
                ordinary = [
                    process.play(seen.run._replace(whole=False))
                    for seen in variants.some(rig, runs)
                ]
            variants.check_noise(rig, process, ordinary, checkup)
            variants.check_inputs(rig, process, ordinary, checkup)
            if process.call(_offers, "render"):
                self._ask("drawing")
                variants.check_render(rig, process, runs, checkup)
            saves = process.call(_offers, "save", "restore")
        if saves:
            self._ask("saving and restoring")
            variants.check_restore(rig, runs, checkup)


def _offers(player: Player, *methods: str) -> bool:
    return offers(player.game, *methods)
