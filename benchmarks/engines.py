"""A blind hunt in Godot 4 and in pygame, against the bare game run flat out.

The bare game has none of breakplay's code in it. It gets random buttons, held for four steps,
and does not wait for its clock. It is run twice: started again after each [target] steps, by
reloading its scene or running its script again; and never started again unless it ends.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.bridge import hunted
from breakplay import load_spec
from breakplay.adapters.bridge import launch_of
from breakplay.spec import Spec
from breakplay.spec.model import PlayerTable

_EXAMPLES = Path(__file__).parents[1] / "examples"
_GODOT = """\
extends SceneTree
var given: Dictionary = JSON.parse_string(OS.get_environment("BARE"))
var frame: int = 0
var began: int = 0

func _physics_process(_delta: float) -> bool:
	if frame % int(given.run) == 0:
		change_scene_to_file(ProjectSettings.get_setting("application/run/main_scene"))
	if frame % int(4 * given.frames) == 0:
		for action: StringName in given.buttons if given.buttons else InputMap.get_actions():
			if not action.begins_with("ui_"):
				Input.call("action_press" if randi() % 2 else "action_release", action)
	frame += 1
	if frame == 10:
		began = Time.get_ticks_usec()
	var seconds: float = (Time.get_ticks_usec() - began) / 1e6
	if began and seconds > given.seconds:
		print("BARE ", (frame - 10) / seconds)
		return true
	return false
"""
_PYGAME = """\
import collections, json, os, random, runpy, sys, time
import pygame
given, frame, held = json.loads(os.environ["BARE"]), 0, collections.defaultdict(bool)
dice, script = random.Random(0), os.path.abspath(given["script"])
class Again(BaseException): pass
class Clock:
    get_fps = get_time = lambda self: 16
    def tick(self, rate=0):
        global frame, began
        frame += 1
        if frame == 1:
            began = time.perf_counter()
        if frame % (4 * given["frames"]) == 0:
            for key in given["buttons"]:
                held[pygame.key.key_code(key)] = dice.random() < 0.5
        if (seconds := time.perf_counter() - began) > given["seconds"]:
            print("BARE", frame / seconds, flush=True)
            os._exit(0)
        if frame % given["run"] == 0:
            raise Again
        return 16
pygame.time.Clock, pygame.key.get_pressed = Clock, lambda: held
pygame.time.wait = pygame.mixer.music.fadeout = lambda milliseconds: 0
os.chdir(os.path.dirname(script))
sys.path.insert(0, os.getcwd())
sys.argv = [script, *given["args"]]
while True:
    pygame.init()
    for key in given["start"]:
        pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=pygame.key.key_code(key)))
    try:
        runpy.run_path(script, run_name="__main__")
    except (Again, SystemExit):
        pass
"""


def bare(spec: Spec, seconds: float, restarts: bool) -> float:
    """Steps a second."""
    options = spec.game.options.get("pygame") or spec.game.options["godot"]
    frames, buttons = options.get("frames", 1), options.get("keys") or options.get("buttons")
    given = {"frames": frames, "buttons": buttons, "seconds": seconds}
    given["run"] = frames * spec.target.steps if restarts else 2**40
    with tempfile.TemporaryDirectory() as scratch:
        if spec.game.kind == "pygame":
            given |= {"script": spec.game.value, "args": options.get("args", [])}
            given["start"] = [key for key in options.get("start", []) if isinstance(key, str)]
            command = [sys.executable, "-B", "-c", _PYGAME]
        else:
            command = launch_of(spec.game, spec.folder).command
            (script := Path(scratch, "bare.gd")).write_text(_GODOT)
            command[command.index("-s") + 1] = str(script)
        quiet = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy", "HOME": scratch}
        environment = os.environ | quiet | {"BARE": json.dumps(given)}
        done = subprocess.run(command, cwd=spec.folder, env=environment, capture_output=True)
    if b"BARE" not in done.stdout:
        raise SystemExit(done.stderr.decode())
    return float(done.stdout.partition(b"BARE")[2].split()[0]) / frames


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.engines", description=__doc__)
    examples = [_EXAMPLES / "godot4/high_wall.toml", _EXAMPLES / "pygame/vault.toml"]
    parser.add_argument("specs", nargs="*", type=Path, default=examples)
    parser.add_argument("--seconds", type=float, default=4)
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    print("| game | bare, steps/s | a hunt's share | of the game that is never started again |")
    print("|---|--:|--:|--:|")
    for spec in map(load_spec, options.specs):
        spec, rounds = replace(spec, player=PlayerTable()), []
        for _ in range(options.rounds):
            speeds = [bare(spec, options.seconds, restarts) for restarts in (True, False)]
            steps = max(int(speeds[0] * options.seconds), 30 * spec.target.steps)
            hunt = hunted(spec, steps, "default").clock
            rounds.append((speeds[0], hunt / speeds[0], hunt / speeds[1]))
        speed, share, of_endless = np.median(rounds, axis=0)
        print(f"| {spec.name} | {speed:,.0f} | {share:.0%} | {of_endless:.0%} |", flush=True)


if __name__ == "__main__":
    main()
