"""An unmodified HTML5 game in headless Chromium."""

from breakplay.adapters.browser.game import BrowserGame

__all__ = ["BrowserGame"]
