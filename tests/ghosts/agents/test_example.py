import re
import subprocess
import sys

from tests.support import ROOT


def test_the_example_tunes_a_bot_and_then_beats_it_reliably(tmp_path):
    script = ROOT / "examples/ghosts/tune_then_hunt.py"
    printed = subprocess.check_output([sys.executable, script, tmp_path], text=True)
    beaten = re.search(r"One sequence beats it in \d+ of \d+ runs \(at least (\d+)%\)", printed)
    assert beaten and int(beaten[1]) >= 90, printed
