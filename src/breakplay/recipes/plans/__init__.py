"""Recipes that watch the game: stages of rules over the values that the player may see."""

from breakplay.recipes.plans.plan import Plan
from breakplay.recipes.plans.stages import Move, Rule, Stage

__all__ = ["Move", "Plan", "Rule", "Stage"]
