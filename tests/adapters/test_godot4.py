"""The Godot 4 client, in a real Godot. An import takes seconds, so most tests share a project."""

import re
import shutil
import tomllib

import numpy as np
import pytest

from breakplay import init_spec
from breakplay.errors import BreakplayError, EngineFault, GameError
from tests.adapters.bridge_support import (
    explored_and_hunted_and_fixed,
    need,
    opened,
    replace_in,
)
from tests.support import ROOT

GODOT = ["godot4", "--path", "."]
SCRIPTED = """\
[gd_scene format=3]
[ext_resource type="Script" path="res://{0}.gd" id="1"]
[sub_resource type="CircleShape2D" id="1"]
[node name="{1}" type="Node2D"]
script = ExtResource("1")
"""
FILES = {
    "project.godot": """\
config_version=5
[application]
config/name="Test"
run/main_scene="res://menu.tscn"
[autoload]
Bank="*res://bank.tscn"
Global="*res://global.gd"
[debug]
gdscript/warnings/untyped_declaration=2
[display]
window/size/viewport_width=201
window/size/viewport_height=101
[input]
go={"deadzone": 0.2, "events": []}
back={"deadzone": 0.2, "events": []}
trip={"deadzone": 0.2, "events": []}
pause={"deadzone": 0.2, "events": []}
[physics]
common/physics_ticks_per_second=50
""",
    "menu.tscn": '[gd_scene format=3]\n[node name="Menu" type="Control"]\n',
    "level.tscn": SCRIPTED.format("level", "Level")
    + """\
[node name="Hero" type="CharacterBody2D" parent="."]
script = ExtResource("2")
[node name="Shape" type="CollisionShape2D" parent="Hero"]
shape = SubResource("1")
[node name="Look" type="Polygon2D" parent="Hero"]
color = Color(1, 0, 0, 1)
polygon = PackedVector2Array(0, 0, 10, 0, 10, 10, 0, 10)
[node name="Far" type="VisibleOnScreenNotifier2D" parent="Hero"]
position = Vector2(-55, 20)
""",
    "level.gd": "extends Node2D\n",
    "hero.gd": """\
extends CharacterBody2D
var ticks := 0
var heard := []
var seen := {}
var _rng := RandomNumberGenerator.new()

func _ready() -> void:
	randomize()
	_rng.randomize()
	seen.rolls = [randi(), _rng.randi(), RandomNumberGenerator.new().randi()]
	Tally.runs += 1
	Tally.log.append(1)
	$Shape.shape.radius += 1
	seen.kept = [Tally.runs, Tally.log.size(), $Shape.shape.radius]
	get_tree().create_timer(0.3).timeout.connect(func() -> void: Global.late += 1)
	get_tree().create_tween().tween_callback(Global.pay).set_delay(0.3)
	$Far.screen_entered.connect(func() -> void: heard.append("on screen"))

func _unhandled_input(event: InputEvent) -> void:
	if event.is_action_pressed("go"):
		heard.append("go")
	if event is InputEventKey and event.physical_keycode == KEY_A and event.pressed:
		heard.append("A")
	if event is InputEventMouseButton and event.pressed:
		heard.append(event.position)
	if event is InputEventMouseMotion:
		seen.motion = event.relative

func _process(_delta: float) -> void:
	if Input.is_action_just_pressed("go"):
		heard.append("process")

func _physics_process(_delta: float) -> void:
	ticks += 1
	if Input.is_action_just_pressed("go"):
		heard.append(ticks)
	position.x += 10 * Input.get_axis("back", "go")
	seen.polled = [Input.is_physical_key_pressed(KEY_A), Input.get_joy_axis(0, JOY_AXIS_LEFT_X)]
	seen.mouse = [get_global_mouse_position(), Input.is_mouse_button_pressed(MOUSE_BUTTON_LEFT)]
	seen.time = Time.get_ticks_msec()
	seen.near = $Far.is_on_screen()
	if Input.is_action_pressed("trip"):
		heard[99] = 0
""",
    "tally.gd": "class_name Tally\nstatic var runs := 0\nstatic var log: Array[int] = []\n",
    "global.gd": """\
extends Node
signal paid
var coins := 0
var late := 0
@onready var scene := str(get_tree().root.get_child(-1).name)
@onready var had_save := FileAccess.file_exists("user://slots/1")

func pay() -> void:
	coins += 1
	paid.emit()

func _exit_tree() -> void:
	DirAccess.make_dir_absolute("user://slots")
	FileAccess.open("user://slots/1", FileAccess.WRITE).close()
""",
    "bank.tscn": SCRIPTED.format("bank", "Bank")
    + """\
[node name="Clock" type="Timer" parent="."]
wait_time = 0.05
autostart = true
[connection signal="timeout" from="Clock" to="." method="tick"]
""",
    "bank.gd": """\
extends Node2D
var told := 0

func _ready() -> void:
	Global.paid.connect(func() -> void: told += 1)

func tick() -> void:
	position.x += 1
	$Clock.wait_time *= 2
""",
}
FILES["level.tscn"] = FILES["level.tscn"].replace(
    "[sub_resource", '[ext_resource type="Script" path="res://hero.gd" id="2"]\n[sub_resource'
)
LEVEL = {"scene": "res://level.tscn"}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    need("godot4")
    home = tmp_path_factory.mktemp("godot")
    (folder := home / "my gäme").mkdir()
    for name, text in FILES.items():
        (folder / name).write_text(text, encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"):
            patch.setenv(name, str(home))
        patch.delenv("GODOT", raising=False)
        yield folder


def level(project, **options):
    return opened(project, GODOT, {"godot": LEVEL | options})


def test_each_run_starts_afresh_and_only_its_seed_decides_it(project):
    def run(seed, steps):
        game.reset(seed)
        return [game.step(0)[0] for _ in range(steps)][-1]

    own = project.parent / "godot/app_userdata/Test/slots/1"
    own.parent.mkdir(parents=True, exist_ok=True)
    own.write_text("100 hours")
    with level(project, actions=["none"]) as game:
        assert game.steps_per_second == 50
        # The short run leaves a timer and a tween that have yet to go off.
        first, other, _, again = run(1, 20), run(2**31 - 1, 20), run(1, 5), run(1, 20)
    assert first == again
    assert (first["hero_ticks"], first["hero_seen"]["kept"]) == (20, [1, 1, 11])
    assert (first["global_coins"], first["global_late"], first["bank_told"]) == (1, 1, 1)
    assert (first["global_scene"], first["global_had_save"]) == ("Level", False)
    assert first["bank_x"] == 3
    assert first["hero_seen"]["time"] == other["hero_seen"]["time"] == 1580
    rolls = zip(first["hero_seen"]["rolls"], other["hero_seen"]["rolls"], strict=True)
    assert all(one != two for one, two in rolls)
    assert own.read_text() == "100 hours"


def test_input_reaches_polling_and_events_in_the_frame_that_it_is_for(project):
    options = {"buttons": ["go", "key:A", "mouse:left"], "mouse": "point"}
    options["axes"] = {"walk": ["back", "go"], "stick": ["joy:0"]}

    def step(buttons, axes):
        return game.step({"buttons": buttons, "axes": axes})[0]

    with level(project, **options) as game:
        assert game.action_names["axes"] == ["walk", "stick", "mouse_x", "mouse_y"]
        game.reset(0)
        assert step([0, 0, 0], [-0.5, 0, 0, 0])["hero_x"] == -5
        state = step([1, 1, 1], [0, -0.75, 0.5, 0.25])
        assert state["hero_heard"] == ["go", "A", [100, 25], 2, "process"]
        seen = state["hero_seen"]
        assert (seen["polled"], seen["mouse"]) == ([True, -0.75], [[100, 25], True])
        assert not seen["near"]
        for _ in range(6):
            state = step([0, 0, 0], [1, 0, 0, 0])
        assert state["hero_seen"]["near"] and state["hero_heard"][-1] == "on screen"
    with level(project, actions=["none"], mouse="look") as game:
        game.reset(0)
        assert game.step({"actions": 0, "axes": [30, -7]})[0]["hero_seen"]["motion"] == [30, -7]


def test_a_script_error_is_a_crash_with_its_line(project):
    line = FILES["hero.gd"].splitlines().index("\t\theard[99] = 0") + 1
    with level(project, actions=["none", "trip"]) as game:
        game.reset(0)
        game.step(0)
        with pytest.raises(EngineFault) as raised:
            game.step(1)
    assert (raised.value.cause, raised.value.where) == ("script error", f"hero.gd:{line}")
    assert "99" in raised.value.message


def test_pictures_show_the_run(project):
    need("Xvfb")
    with level(project, actions=["none", "go"]) as game:
        game.reset(0)
        for steps, left in ((2, 20), (5, 70)):
            for _ in range(steps):
                game.step(1)
            picture = game.render()
            assert picture.shape == (101, 201, 3)
            assert np.flatnonzero((picture[5] == (255, 0, 0)).all(axis=1))[0] == left


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"values": {"x": "Playr:x"}}, "the scene has no node Playr. It has: ., Hero,"),
        ({"values": {"x": "Hero:tick"}}, "Hero has no property tick. Its script has: ticks,"),
        ({"start": [":begn()"]}, "Level has no method begn."),
        ({"axes": {"walk": ["og"]}}, 'no input action "og". It has: back, go, pause, trip.'),
        ({"scene": "res://gone.tscn"}, "res://gone.tscn cannot be loaded"),
    ],
)
def test_a_wrong_option_names_its_cause(project, options, said):
    with pytest.raises(GameError, match=re.escape(said)), level(project, **options) as game:
        game.reset(0)


def test_a_project_is_not_given_to_the_wrong_version(project, tmp_path):
    (tmp_path / "project.godot").write_text("config_version=4")
    with pytest.raises(GameError, match="the project is for Godot 3, and godot4 is Godot 4"):
        opened(tmp_path, GODOT)
    assert [file.name for file in tmp_path.iterdir()] == ["project.godot"]


def test_init_finds_the_level_and_its_player(project, tmp_path, monkeypatch):
    starter = init_spec(str(project), out=tmp_path, steps=5, options={"godot": {"buttons": ["go"]}})
    spec = tomllib.loads(starter.file.read_text(encoding="utf-8"))
    options = spec["game"]["options"]["godot"]
    assert (spec["game"]["command"][0], options["scene"]) == ("godot4", "res://level.tscn")
    assert (options["values"]["x"], options["frames"]) == ("Hero:global_position:x", 3)
    assert spec["map"]["position"] == ["x", "y"]
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BreakplayError, match="set the environment variable GODOT"):
        init_spec(str(project), out=tmp_path / "other.toml")


def test_the_high_walls_fault_is_explored_hunted_and_fixed(project):
    folder = shutil.copytree(ROOT / "examples/godot4", project.parent / "wall")
    replace_in(folder / "high_wall.toml", "steps = 40", "steps = 24")  # To spare time.
    replace_in(folder / "high_wall.toml", "frames = 4", "frames = 4\npictures = false")

    def patch():  # With a new class, which Godot knows of only after another import.
        (folder / "rules.gd").write_text("class_name Rules\nconst AIR_JUMP = false\n")
        replace_in(folder / "player.gd", "true  # The fault", "can_jump or Rules.AIR_JUMP #")

    explored_and_hunted_and_fixed(folder / "high_wall.toml", patch, 4000, seed=1)
