"""Results for people: self-contained HTML pages, animations and recipes in words."""

from breakplay.report.gif import write_gif
from breakplay.report.pages import write_replay, write_report
from breakplay.report.plans import in_words as recipe

__all__ = ["recipe", "write_gif", "write_replay", "write_report"]
