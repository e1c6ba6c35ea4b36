# Chance and time come from the run's seed and its frames.
#
# Godot has no hook for either, so calls that reach for the system's are replaced in the loaded
# scripts. Their files, and the numbers of their lines, stay as they are.
extends RefCounted

const EPOCH = 1735689600
const FRAMES_AT_START = 60  # No real game starts at the very moment of the engine.
const _Screen = preload("screen.gd")

var frames = FRAMES_AT_START
var _epoch = EPOCH
var _kept = []  # A script that was let go would be read again from its file.


func begin(run_seed):
	seed(run_seed)
	frames = FRAMES_AT_START
	_epoch = EPOCH + run_seed % 1000003  # Games seed their own generators from the date.


# A real renderer draws a random number for each emitter that is made, and a headless one does not.
func forget_particles(scene, run_seed):
	for kind in ["GPUParticles2D", "GPUParticles3D"]:
		if scene.find_children("*", kind, true, false):
			seed(hash(run_seed))


func seconds():
	return float(frames) / Engine.physics_ticks_per_second


func date():
	return _epoch + seconds()


func generator():
	var made = RandomNumberGenerator.new()
	made.seed = randi()
	return made


func tame(paths):
	seed(0)
	var texts = paths.map(FileAccess.get_file_as_string)
	var me = "instance_from_id(%d)" % get_instance_id()
	var swaps = {
		"RandomNumberGenerator\\.new": "(%s.generator() as RandomNumberGenerator)" % me,
		"Time\\.get_ticks_msec": "roundi(%s.seconds() * 1e3)" % me,
		"Time\\.get_ticks_usec": "roundi(%s.seconds() * 1e6)" % me,
		"Time\\.get_unix_time_from_system": "float(%s.date())" % me,
		"Engine\\.get_(physics_frames|process_frames|frames_drawn)": "int(%s.frames)" % me,
	}
	var own_calls = {
		"randomize": {"(?<=\\.)randomize": "set_seed(randi())", "randomize": "seed(randi())"},
		"is_on_screen": {"is_on_screen": "has_meta(&'%s')" % _Screen.ON_SCREEN},
	}
	for name in own_calls:  # Unless the project has a function of that name.
		if not texts.any(func(text): return "func %s(" % name in text):
			swaps.merge(own_calls[name])
	var patterns = {}
	for call in swaps:
		patterns[RegEx.create_from_string("\\b%s\\(\\s*\\)" % call)] = swaps[call]
	for index in paths.size():
		var text = texts[index]
		for pattern in patterns:
			text = pattern.sub(text, patterns[pattern], true)
		if text != texts[index]:
			_rewrite(load(paths[index]), text)


func _rewrite(script, text):
	if not script:
		return
	var before = script.source_code
	script.source_code = text
	if script.reload(true) != OK:
		script.source_code = before
		script.reload(true)
	_kept.append(script)
