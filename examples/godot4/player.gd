# One jump is 90 pixels high, and the wall is 140. There is one planted fault.
extends CharacterBody2D

const SPEED = 150.0
const DASH_SPEED = 400.0
const JUMP_SPEED = 420.0
const GRAVITY = 980.0

var can_jump := true
var can_dash := true
var _dash_time := 0.0
var _wind := 0.0


func _physics_process(delta: float) -> void:
	if is_on_floor():
		can_jump = true
		can_dash = true
	if Input.is_action_just_pressed("jump") and can_jump:
		can_jump = false
		velocity.y = -JUMP_SPEED
	if Input.is_action_just_pressed("dash") and can_dash:
		can_dash = false
		_dash_time = 0.15
	if _dash_time > 0:
		_dash_time -= delta
		if _dash_time <= 0:
			_end_dash()
	_wind = clampf(_wind + randf_range(-3, 3), -20, 20)
	velocity.x = Input.get_axis("left", "right") * (DASH_SPEED if _dash_time > 0 else SPEED) + _wind
	velocity.y += GRAVITY * delta
	move_and_slide()


func _end_dash() -> void:
	_dash_time = 0.0
	can_jump = true  # The fault: a dash may end in the air. Remove this line.
