# A player who crosses the yard. The arrows steer one that is no bot.
extends Area2D

const SPEED = 90.0

@export var is_bot := true
var _goal := Vector2.ZERO


func _physics_process(delta: float) -> void:
	if not is_bot:
		_goal = position + Input.get_vector("ui_left", "ui_right", "ui_up", "ui_down") * SPEED
	elif not _goal or position == _goal:
		_goal = Vector2(40 if position.x > 320 else 600, randf_range(30, 150))
	if position != _goal:
		look_at(_goal)
	position = position.move_toward(_goal, SPEED * delta)
