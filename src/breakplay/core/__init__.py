"""The `Game` protocol, action spaces and files.

The names in `__init__.pyi` load on first use, so that reading a spec or reporting a broken install
needs no NumPy.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
