"""An exploration for people: its page, its picture, and its text."""

from breakplay.report.explore.compare import check_comparable
from breakplay.report.explore.page import write_report
from breakplay.report.explore.picture import level_picture
from breakplay.report.explore.text import explore_json, explore_text

__all__ = ["check_comparable", "explore_json", "explore_text", "level_picture", "write_report"]
