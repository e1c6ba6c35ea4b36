"""The match viewer: a menu and a player in one page, for any `Match`."""

from breakplay.report.viewer.level import Level, level_of
from breakplay.report.viewer.menu import Clip
from breakplay.report.viewer.page import write_viewer

__all__ = ["Clip", "Level", "level_of", "write_viewer"]
