"""python -m benchmarks.soccer PART [ARGUMENT...]; docs/soccer.md describes the parts."""

import sys

from benchmarks.soccer import clock, defence, pictures, recipes, series, trace

PARTS = {
    "defence": defence.main,
    "series": series.main,
    "recipes": recipes.main,
    "minute": clock.minute,
    "speed": clock.speed,
    "workers": clock.workers,
    "trace": trace.main,
    "pictures": pictures.main,
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in PARTS:
        sys.exit(f"Name a part: {', '.join(PARTS)}.")
    PARTS[sys.argv[1]](*sys.argv[2:])
