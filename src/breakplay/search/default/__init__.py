"""The default strategy: an archive reaches the target, and races make reaching it reliable."""

from breakplay.search.default.strategy import DefaultSearch

__all__ = ["DefaultSearch"]
