# Records matches for breakplay's ghost bench. Add it to a Godot 4 scene as a Node; see docs/worlds.md.
#
# It follows the Node2Ds or Node3Ds of a group, by their names. One is alive while its `alive` is
# true or, if it has no such variable, while it is visible.
extends Node

@export var group: StringName = &"players"
@export var folder: String = "user://matches"
@export var frames_per_sample: int = 3

var _tracks: FileAccess
var _events: FileAccess
var _frames: int = 0


func _ready() -> void:
	process_physics_priority = 1000  # After all that moves.
	if OS.has_environment("BREAKPLAY_TOKEN"):  # Tests are no matches.
		set_physics_process(false)
		return
	var number: int = 1
	while DirAccess.dir_exists_absolute(folder.path_join("match-%03d" % number)):
		number += 1
	var path: String = folder.path_join("match-%03d" % number)
	DirAccess.make_dir_recursive_absolute(path)
	_tracks = FileAccess.open(path.path_join("tracks.csv"), FileAccess.WRITE)
	_events = FileAccess.open(path.path_join("events.csv"), FileAccess.WRITE)
	if not (_tracks and _events):
		push_error("The match cannot be recorded in %s." % path)
		set_physics_process(false)
		return
	_tracks.store_line("time_s,player,team,x,y,z,facing_deg,alive,bot")
	_events.store_line("time_s,kind,actor,victim")
	print("Recording to ", ProjectSettings.globalize_path(path))


## For the game to call, as in event("kill", shooter.name, victim.name).
func event(kind: String, actor: String = "", victim: String = "") -> void:
	if _events:
		_events.store_csv_line([_time(), kind, actor, victim])
		_events.flush()


func _physics_process(_delta: float) -> void:
	if _frames % maxi(frames_per_sample, 1) == 0:
		for player: Node in get_tree().get_nodes_in_group(group):
			_sample(player)
		_tracks.flush()  # A game that is killed leaves whole rows.
	_frames += 1


# A match has z up and y away from the viewer, and its angles go anticlockwise from +x.
func _sample(player: Node) -> void:
	var pose: Vector4
	if player is Node3D:
		var at: Vector3 = player.get("global_position")
		var turn: Vector3 = player.get("global_rotation_degrees")
		pose = Vector4(at.x, -at.z, at.y, turn.y + 90)
	elif player is Node2D:
		var at: Vector2 = player.get("global_position")
		var turn: float = player.get("global_rotation_degrees")
		pose = Vector4(at.x, -at.y, 0, -turn)
	else:
		return
	var row: PackedStringArray = [_time(), player.name, str(player.get("team")) if "team" in player else ""]
	for index: int in 4:
		row.append("%.3f" % pose[index])
	row.append("1" if player.get("alive" if "alive" in player else "visible") else "0")
	row.append("1" if player.get("is_bot") else "0")
	_tracks.store_csv_line(row)


func _time() -> String:
	return "%.4f" % (float(_frames) / Engine.physics_ticks_per_second)
