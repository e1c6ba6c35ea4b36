"""Runs of a game that repeats, with one thing changed. Some must differ, and some must not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TypeVar

from breakplay.checks.checkup import Checkup, counted
from breakplay.checks.generators import fixed_generator
from breakplay.checks.rig import NoStart, Process, Rig
from breakplay.checks.take import ACTION, parting
from breakplay.checks.watching import Seen
from breakplay.errors import GameError

_TRIES = 8
_SAVES = 4
_SPARE = 0.6  # Past this share of the time, each question gets one run.
_WHY_SAVES = (
    "A hunt uses saves to skip what it has played. It does without them if its own short test "
    "fails, and is misled if that passes. Save a copy of the whole state, random generator "
    "included, or remove save and restore."
)
_T = TypeVar("_T")


def some(rig: Rig, items: Sequence[_T], most: int = _TRIES) -> Iterator[_T]:
    """The first, and up to `most` while there is time."""
    for number, item in enumerate(items[:most]):
        if not number or rig.used < _SPARE:
            yield item


def check_noise(rig: Rig, process: Process, runs: Sequence[Seen], checkup: Checkup) -> None:
    """Do different seeds differ, and is that the game's own doing?"""
    for seen in some(rig, runs, 4):
        if apart := parting(seen.take, process.play(seen.run._replace(unhelped=True)).take):
            checkup.problem(
                "global-random",
                "The game draws from Python's or NumPy's global generator, and does not seed it: "
                f"in two runs with seed {seen.run.seed} and the same inputs, {apart}. breakplay "
                "seeds those before each run, but your own tests and tools do not, so there a "
                "finding's seed will show another run. Make a generator in reset, such as "
                "random.Random(seed), and draw from that.",
            )
            return
    tries = 0
    for seen in some(rig, [*runs] * _TRIES, 2 * _TRIES):
        tries += 1
        other = seen.run._replace(seed=5000 + tries)
        if parting(seen.take, process.play(other).take):
            checkup.passed.append("Different seeds give different runs.")
            return
    generator, steps = process.call(fixed_generator, seen.run, other)
    rig.steps += steps
    same = f"{counted(tries, 'run')} went just the same on another seed"
    if generator:
        checkup.problem(
            "seed-ignored",
            f"The game ignores its seed: {same}, and after reset {generator:.100} is in the same "
            "state whatever the seed. The 100 runs of a proof are then one run, and a fluke "
            "passes for 100%. Seed that generator with the seed that reset gets.",
        )
    else:
        checkup.note(
            "no-noise",
            f"No noise was seen: {same}. Every rate will then be 0 or 100%, which is right for a "
            "game without chance. If yours has some, make reset seed it with the seed it gets.",
        )


def check_inputs(rig: Rig, process: Process, runs: Sequence[Seen], checkup: Checkup) -> None:
    tries = 0
    for seen in some(rig, [*runs] * _TRIES, 2 * _TRIES):
        tries += 1
        apart = parting(seen.take, process.play(seen.run._replace(inputs=5000 + tries)).take)
        if apart and (apart.everywhere != {ACTION} or not apart.at.names):
            checkup.passed.append("Different inputs give different runs.")
            return
    checkup.note(
        "no-effect",
        f"No input was seen to matter: {counted(tries, 'run')} reported just the same values with "
        "other inputs. The search then has nothing to follow. See that the actions reach the "
        "game, and report a value that they change, such as the player's position.",
    )


def check_render(rig: Rig, process: Process, runs: Sequence[Seen], checkup: Checkup) -> None:
    for seen in some(rig, runs, 2):
        drawn = process.play(seen.run._replace(drawn=True))
        if apart := parting(seen.take, drawn.take):
            checkup.problem(
                "render-differs",
                f"Drawing changes play: with seed {seen.run.seed}, without and with render(), "
                f"{apart}. A report's animation would show a run that the proof never played. "
                "Give effects a generator of their own, and change no state in render().",
            )
            return
        if drawn.render_problem:
            checkup.note(
                "no-pictures",
                f"Reports will have no animation: {drawn.render_problem}. Hunts are not affected.",
            )
            return


def check_restore(rig: Rig, runs: Sequence[Seen], checkup: Checkup) -> None:
    """Saves are restored after other runs and in another process, as a hunt restores them."""
    try:
        seen, tried = _restored(rig, [run for run in runs if run.steps > 1])
    except NoStart:
        raise
    except GameError as error:
        checkup.problem("restore-fails", f"Saving or restoring failed. {error}\n{_WHY_SAVES}")
        return
    if seen:
        checkup.problem("restore-differs", f"{seen}. {_WHY_SAVES}")
    elif tried:
        checkup.passed.append(f"Restore equals replay, in {counted(tried, 'run')} from a save.")


def _restored(rig: Rig, runs: Sequence[Seen]) -> tuple[str | None, int]:
    """What differed, if anything; and how many runs were played from a save."""
    saving: list[Seen] = []
    tried = 0
    for hash_seed, where in ((1, ""), (2, " in another process")):
        with rig.process(hash_seed) as process:
            for seen in some(rig, () if saving else runs, _SAVES):
                saving.append(process.play(seen.run._replace(save_every=seen.steps // _SAVES or 1)))
                if apart := parting(seen.take, saving[-1].take):
                    how = f"with seed {seen.run.seed}, without and with save()"
                    return f"Saving changes play: {how}, {apart}", tried
            starts = [(seen, save) for seen in saving for save in seen.saves]
            starts = [(seen, save) for seen, save in starts if save.step < seen.steps]
            # By step, so that each restore follows a run with another seed.
            for seen, save in some(rig, sorted(starts, key=lambda pair: pair[1].step), len(starts)):
                rest = process.play(seen.run._replace(start=save, save_every=0))
                tried += 1
                if apart := parting(seen.take, rest.take):
                    how = f"with seed {seen.run.seed}, restored at step {save.step}{where}"
                    return f"Plain replay differs from a restored run: {how}, {apart}", tried
    return None, tried
