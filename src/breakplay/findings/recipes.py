"""A finding's recipe in the controls of today's game."""

from __future__ import annotations

from breakplay.errors import BreakplayError
from breakplay.findings.finding import Finding
from breakplay.game import Controls, Inputs
from breakplay.game.slots import Translation, slots_of, translate
from breakplay.play.masks import indices_for
from breakplay.play.pool import Pool
from breakplay.play.probe import Profile


def actions_today(finding: Finding, controls: Controls) -> Translation:
    """By name, if the finding has names. Raises `BreakplayError` if there is not even a guess."""
    try:
        if not _has_moved(finding, controls):
            return Translation([controls.inputs(finding.actions)])
        return translate(finding.actions, finding.controls, controls)
    except (BreakplayError, ValueError, TypeError) as error:
        raise BreakplayError(f"{finding.file}: {error}") from None


def recipe_today(finding: Finding, pool: Pool, game: Profile) -> tuple[Translation, int]:
    """What to play, which in a game with masks is indices; and the steps that it took to know."""
    if not game.masked:
        return actions_today(finding, game.controls), 0
    if finding.indices is not None and not _has_moved(finding, game.controls):
        return Translation([_stored_indices(finding, game.controls)]), 0
    literal = actions_today(finding, game.controls)
    indices = pool.map(indices_for, [(finding.seed, rows) for rows in literal.guesses])
    return literal._replace(guesses=indices), sum(len(rows) - 1 for rows in literal.guesses)


def inputs_of(finding: Finding, pool: Pool, game: Profile) -> Inputs:
    """The recipe. Raises `BreakplayError` if today's controls leave it in doubt."""
    (guesses, doubt, _), _ = recipe_today(finding, pool, game)
    if doubt:
        raise BreakplayError(f"{finding.file}: its recipe cannot be played, because {doubt}.")
    return guesses[0]


def labels_of(finding: Finding, controls: Controls) -> list[str]:
    return controls.labels(actions_today(finding, controls).guesses[0])


def _has_moved(finding: Finding, controls: Controls) -> bool:
    return bool(finding.controls) and finding.controls != slots_of(controls)


def _stored_indices(finding: Finding, controls: Controls) -> Inputs:
    assert finding.indices is not None
    if controls.discrete:
        return controls.inputs([index + int(controls.low[0]) for index in finding.indices])
    return controls.inputs(finding.indices)
