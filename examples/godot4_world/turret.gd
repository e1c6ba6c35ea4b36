# The bot. It watches a runner for a moment, and then fires one slow shell.
extends Node2D

const SHELL_SPEED = 300.0
const WATCH_SECONDS = 0.2

## The share of the runner's motion that it allows for.
@export var lead := 0.5
var hits := 0
var is_finished := false

var _target: Node2D
var _first_seen: Vector2
var _watched := 0.0
var _velocity := Vector2.ZERO
@onready var _shell: Area2D = $Shell


func _physics_process(delta: float) -> void:
	if _velocity:
		_shell.position += _velocity * delta
		if not is_finished and _shell.overlaps_area(_target):
			hits += 1
		is_finished = hits > 0 or _shell.global_position.y < 0
	elif not _target:
		_target = get_tree().get_nodes_in_group("players").pick_random()
		_first_seen = _target.global_position
	elif _watched < WATCH_SECONDS:
		_watched += delta
	else:
		_fire()


func _fire() -> void:
	var motion := (_target.global_position - _first_seen) / WATCH_SECONDS
	var aim := _target.global_position
	for attempt in 4:
		var seconds := global_position.distance_to(aim) / SHELL_SPEED
		aim = _target.global_position + lead * motion * seconds
	_velocity = global_position.direction_to(aim) * SHELL_SPEED
