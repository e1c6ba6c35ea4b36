"""A top-down tank deathmatch: the game of Stawarz 2017. See docs/arena.md.

`rules` holds the physics as plain functions over a `grid.Map`. A `battle.Battle` applies them to
up to five tanks, and tells its listeners what happened. `game` offers that as a `Game`.
Everything uses only + - * / and sqrt, so a seed plays alike on any machine.
"""
