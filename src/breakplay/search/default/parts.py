"""Switches for measuring what each part of the default strategy is worth."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Parts:
    archive: bool = True
    """Go on from rare cells. Without it, exploring is random play."""
    frontier: bool = True
    """Prefer cells that took many inputs to reach, in views that change slowly."""
    tighten: bool = True
    """Cut the steps that led nowhere out of a prefix."""
    repeat: bool = True
    """Repeat a stretch that made progress, or a whole hit."""
    openings: bool = True
    """First hold each input throughout."""
    racing: bool = True
    """Edit hits until they are reliable. Without it, a hit is only played again."""
    bandit: bool = True
    """Prefer the kinds of edit that have paid in this hunt."""


ALL_PARTS = Parts()
