# The ghosts of a recorded match, as copies of one of the project's scenes. See docs/worlds.md.
#
# A puppet's own script does not move it. While its player is dead or away, it is out of the tree.
extends RefCounted

var scene

var _stage
var _puppets = {}


func _init(packed):
	scene = packed


func begin(stage, ghosts):
	for puppet in _puppets.values():
		if is_instance_valid(puppet):
			puppet.free()
	_stage = stage
	_puppets = {}
	place(ghosts)


func place(ghosts):
	if not scene or not is_instance_valid(_stage):
		return
	for name in ghosts:
		if not name in _puppets:
			_puppets[name] = _made(name)
	for name in _puppets:
		var puppet = _puppets[name]
		if not is_instance_valid(puppet):  # The game has removed it, for this episode.
			continue
		var is_here = name in ghosts and ghosts[name].alive
		if is_here:
			_pose(puppet, ghosts[name])
		if is_here and not puppet.get_parent():
			_stage.add_child(puppet)
		elif puppet.get_parent() and not is_here:
			puppet.get_parent().remove_child(puppet)


func _made(name):
	var puppet = scene.instantiate()
	puppet.name = name.validate_node_name() if name else "ghost"
	puppet.top_level = true
	puppet.set_meta("ghost", name)
	puppet.ready.connect(_still.bind(puppet))
	return puppet


func _still(puppet):
	puppet.set_process(false)
	puppet.set_physics_process(false)
	puppet.set_process_input(false)
	puppet.set_process_unhandled_input(false)


# A match has z up, and Godot y.
func _pose(puppet, ghost):
	var at = ghost.position
	puppet.set_meta("team", ghost.team)
	if puppet is Node3D:
		puppet.position = Vector3(at[0], at[2], -at[1])
		puppet.rotation_degrees.y = ghost.facing - 90
	else:
		puppet.position = Vector2(at[0], -at[1])
		puppet.rotation_degrees = -ghost.facing
