"""Print a client's source: python -m breakplay.clients Breakplay.cs > Assets/Breakplay.cs"""

import argparse
import sys
from pathlib import Path

parser = argparse.ArgumentParser("python -m breakplay.clients", description=__doc__)
parser.add_argument(
    "file", choices=("Breakplay.cs", "BreakplayUnity.cs", "breakplay.gd", "breakplay_recorder.gd")
)
sys.stdout.buffer.write(Path(__file__).with_name(parser.parse_args().file).read_bytes())
