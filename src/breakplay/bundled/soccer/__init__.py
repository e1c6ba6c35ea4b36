"""Eleven-a-side soccer from the kickoff: a stand-in for the FIFA-99 of Chan et al. 2004.

`game` is the `Game`. The rules, from `engine` down, are plain functions over one record, which
`compiler` hands to numba. They use only + - * / and sqrt, so a seed plays alike on any machine.
"""

from breakplay.bundled.soccer.game import Soccer

__all__ = ["Soccer"]
