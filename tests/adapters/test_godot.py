"""The Godot client, in a real Godot."""

import shutil

import numpy as np
import pytest

from breakplay.core.fault import GameFault
from breakplay.errors import GameError
from breakplay.exploits.play.player import Player
from breakplay.exploits.play.trial import trial_of
from breakplay.recipes import Sequence
from tests.adapters.bridge_support import (
    command_spec,
    found_shrunk_and_fixed,
    need,
    opened,
    replace_in,
)
from tests.support import ROOT

GODOT = ["godot3-server", "--path", "."]
PROJECT = """\
config_version=4
[application]
config/name="Test"
run/main_scene="res://main.tscn"
[autoload]
Global="*res://global.gd"
[input]
go={"deadzone": 0.5, "events": []}
trip={"deadzone": 0.5, "events": []}
[physics]
common/physics_fps=50
"""
SCENE = """\
[gd_scene load_steps=2 format=2]
[ext_resource path="res://main.gd" type="Script" id=1]
[node name="Main" type="Node2D" groups=["things"]]
script = ExtResource( 1 )
"""
MAIN = """\
extends Node2D
var ticks = 0
var seconds = 0.0
var events = 0
var releases = 0
var began = false
var rolls = []
var odd = {"nan": NAN, "node": self, "text": "é\\"\\n"}
var dice = RandomNumberGenerator.new()
var how = "error"

func _ready():
	randomize()
	dice.randomize()
	assert(get_tree().current_scene == self)

func begin():
	began = true

func hang():
	how = "hang"

func _input(event):
	events += int(event.is_action_pressed("go"))

func _process(delta):
	seconds += delta

func _physics_process(_delta):
	print("noise")
	ticks += 1
	rolls = [randi(), dice.randi()]
	releases += int(Input.is_action_just_released("go"))
	Global.coins += int(Input.is_action_pressed("go")) + 100 * int(Input.is_key_pressed(KEY_A))
	if Input.is_action_pressed("trip"):
		while how == "hang":
			pass
		rolls[9] = 0

func reload():
	get_tree().reload_current_scene()
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    need("godot3-server")
    for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    folder = tmp_path / "my gäme"
    folder.mkdir()
    files = {"project.godot": PROJECT, "main.tscn": SCENE, "main.gd": MAIN}
    for name, text in {**files, "global.gd": "extends Node\nvar coins = 0\n"}.items():
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def test_a_bare_command_finds_the_actions_and_values_and_runs_repeat(project):
    def run(seed):
        game.reset(seed)
        return [game.step(np.array([1, 0]))[0] for _ in range(10)]

    before = set(project.iterdir())
    with opened(project, GODOT) as game:
        assert (game.action_names, game.steps_per_second) == (["go", "trip"], 50)
        first, other, again = run(1), run(2**31 - 1), run(1)
    last = first[-1]
    assert (last["ticks"], last["global_coins"], last["events"], last["releases"]) == (10, 10, 1, 0)
    assert last["seconds"] == pytest.approx(0.2)
    assert last["odd"] == {"nan": None, "node": None, "text": 'é"\n'}
    assert first == again
    assert all(a != b for a, b in zip(last["rolls"], other[-1]["rolls"], strict=True))
    assert set(project.iterdir()) == before


BANK = """\
[gd_scene load_steps=2 format=2]
[ext_resource path="res://bank.gd" type="Script" id=1]
[node name="Bank" type="Node2D"]
script = ExtResource( 1 )
rate = 3
[node name="Clock" type="Timer" parent="."]
process_mode = 0
wait_time = 0.05
autostart = true
[connection signal="timeout" from="Clock" to="." method="pay"]
"""
BANKER = """\
extends Node2D
export var rate = 1
var paid = 0
onready var had_save = File.new().file_exists("user://slots/1")
onready var had_cheat = InputMap.has_action("cheat")
onready var sees_later = has_node("/root/Global")

func pay():
	paid += rate
	position.x += 1
	$Clock.wait_time *= 2
	if not InputMap.has_action("cheat"):
		InputMap.add_action("cheat")

func _exit_tree():
	Directory.new().make_dir("user://slots")
	var file = File.new()
	file.open("user://slots/1", File.WRITE)
	file.close()
"""


def test_autoloaded_scenes_and_saves_start_afresh_and_a_players_own_saves_are_kept(project):
    replace_in(project / "project.godot", "[autoload]", '[autoload]\nBank="*res://bank.tscn"')
    (project / "bank.tscn").write_text(BANK)
    (project / "bank.gd").write_text(BANKER)
    own = project.parent / "godot/app_userdata/Test/slots/1"
    own.parent.mkdir(parents=True)
    own.write_text("100 hours")
    runs = []
    with opened(project, GODOT) as game:
        for _ in range(3):
            game.reset(1)
            runs.append([game.step(np.array([0, 0]))[0] for _ in range(12)])
    assert runs[0] == runs[1] == runs[2]
    last = runs[0][-1]
    assert last["bank_paid"] == 3 * last["bank_x"] > 0
    assert (last["bank_had_save"], last["bank_had_cheat"]) == (False, False)
    assert last["bank_sees_later"]
    assert own.read_text() == "100 hours"


def test_runs_repeat_across_a_change_of_scene(project):
    options = {"godot": {"start": [":reload()"], "warm_up": 3, "values": {"rolls": ":rolls"}}}
    with opened(project, GODOT, options) as game:
        assert game.reset(1) == game.reset(1) != game.reset(2)


def test_the_options(project):
    values = {
        "ticks": ":ticks",
        "coins": "/root/Global:coins",
        "at": ":position",
        "things": "#things",
        "shown": ":is_visible()",
        "began": ":began",
        "late": "Boss:health",
    }
    options = {"values": values, "frames": 3, "start": [":begin()"], "warm_up": 5}
    options |= {"actions": ["none", "go+key:A"], "done": "/root/Global:coins"}
    with opened(project, GODOT, {"godot": options}, game={"sometimes": ["late"]}) as game:
        start = {"ticks": 5, "coins": 0, "at": [0, 0], "things": 1, "shown": True, "began": True}
        assert game.reset(1) == start
        game.expect([0, 1, 1, 1])
        assert game.step(0) == ({**start, "ticks": 8}, 0, False)
        assert game.step(1) == ({**start, "ticks": 11, "coins": 303}, 0, True)
        assert game.reset(1) == start


@pytest.mark.parametrize(
    ("start", "expected"),
    [([], ("crash", "script error", "main.gd:38")), ([":hang()"], ("hang", "timeout", ""))],
)
def test_a_script_error_or_hang_is_placed_at_its_step(project, start, expected):
    inputs = np.zeros((30, 2))
    inputs[6:, 1] = 1
    with opened(project, GODOT, {"godot": {"start": start}}) as game:
        game.reset(0)
        game._engine._timeout = 2.0 if start else 60.0
        with pytest.raises(GameFault) as raised:
            Player(game, command_spec(project, GODOT)).play(trial_of(Sequence(inputs), 1))
    fault = raised.value.fault
    assert (fault.kind, fault.cause, fault.where, fault.step) == (*expected, 7)
    assert start or "Invalid set index" in fault.message


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"values": {"x": "Playr:x"}}, "the scene has no node Playr."),
        ({"values": {"x": ":tick"}}, "Main has no property tick. Its script has: ticks,"),
        ({"values": {"x": ":position:z"}}, "Main has no property position:z."),
        ({"values": {"x": "Player"}}, 'should be "Node:property"'),
        ({"start": [":begn()"]}, "Main has no method begn."),
        ({"buttons": ["og"]}, 'no input action "og". It has: go, trip.'),
        ({"scene": "res://gone.tscn"}, "res://gone.tscn cannot be loaded"),
        ({"frame": 2}, 'Did you mean "frames"?'),
    ],
)
def test_a_wrong_option_names_its_cause(project, options, said):
    with pytest.raises(GameError) as raised, opened(project, GODOT, {"godot": options}) as game:
        game.reset(0)
    assert said in str(raised.value)


@pytest.mark.parametrize(
    ("file", "text", "said"),
    [
        ("project.godot", "", "there is no project.godot"),
        ("project.godot", "config_version=5", "is for Godot 4, and godot3-server is Godot 3"),
        ("ball.png.import", "", "have not been imported. Run once:"),
        ("main.gd", "extends Node2D\nfunc (", "main.gd"),
    ],
)
def test_a_project_that_cannot_be_driven(project, file, text, said):
    (project / file).write_text(text)
    with pytest.raises(GameError) as raised:
        opened(project, GODOT, {"godot": {}})
    assert said in str(raised.value)


def test_the_high_walls_fault_is_found_shrunk_and_fixed(project):
    shutil.copytree(ROOT / "examples/godot", project, dirs_exist_ok=True)
    fix = "can_jump = true  # The fault", "# The fault"
    replace_in(project / "high_wall.toml", "steps = 40", "steps = 24")  # To spare time.
    finding = found_shrunk_and_fixed(
        project / "high_wall.toml", lambda: replace_in(project / "player.gd", *fix)
    )
    assert any(dash for dash, *_ in finding.actions)
