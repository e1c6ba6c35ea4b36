import pytest

from benchmarks.inline import InlinePool
from breakplay.checks import rig


@pytest.fixture
def inline(monkeypatch):
    """A new game in this process stands for each new process, which spares a test their starts."""
    monkeypatch.setattr(rig, "ProcessPool", InlinePool)
