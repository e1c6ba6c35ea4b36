"""Record matches, tune a bot against their ghosts, then hunt for a way to beat it every time.

Run: python examples/ghosts/tune_then_hunt.py [FOLDER]
"""

import shutil
import sys
from pathlib import Path

import breakplay

HERE = Path(__file__).parent


def main(folder: Path) -> None:
    # Bots stand in for people here. Without `headless`, the arena gives a link to play at.
    matches = folder / "matches"
    breakplay.run_arena(matches, headless=True, map="crossfire", matches=3, time=120, kills=99)

    bot = f"{HERE / 'ambusher.py'}:Ambusher"
    tuning = breakplay.tune_agent(matches, agent=bot, grid=5, out=folder / "tuned")
    print(f"Tuned to {tuning.best.parameters}: {tuning.report}")

    spec = shutil.copy(HERE / "beat_the_bot.toml", folder)
    hunt = breakplay.run_hunt(spec, start=[matches], out=folder / "hunt")
    for finding in hunt.findings:
        print(f"One sequence beats it in {finding.rate}.")
    print(f"{'See' if hunt.findings else 'Nothing beats it reliably. See'} {hunt.report}")


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "hunts/tuned-bot"))
