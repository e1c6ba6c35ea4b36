"""Runs an unmodified pygame script as a client of the bridge. See docs/pygame.md.

It is a process of its own, and replaces parts of pygame and the standard library for good.
"""
