# One jump is 90 pixels high, and the wall is 140. There is one planted fault.
extends KinematicBody2D

const SPEED = 150
const DASH_SPEED = 400
const JUMP_SPEED = 420
const GRAVITY = 980

var velocity = Vector2.ZERO
var can_jump = true
var can_dash = true
var _dash_time = 0.0
var _wind = 0.0


func _ready():
	randomize()


func _physics_process(delta):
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
	_wind = clamp(_wind + rand_range(-3, 3), -20, 20)
	var direction = Input.get_action_strength("right") - Input.get_action_strength("left")
	velocity.x = direction * (DASH_SPEED if _dash_time > 0 else SPEED) + _wind
	velocity.y += GRAVITY * delta
	velocity = move_and_slide(velocity, Vector2.UP)


func _end_dash():
	_dash_time = 0.0
	can_jump = true  # The fault: a dash may end in the air. Remove this line.
