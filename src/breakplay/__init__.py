"""Search a game's inputs for what must not happen, and test bots against recorded players.

The names in `__init__.pyi` and in `breakplay.testing` are the public interface. They load on
first use, so that worker processes and `--help` start quickly.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
