# Between two frames, it reports the last step and waits for the next.
extends RefCounted

const PROTOCOL = 1
const MOST_PIXELS = 640
const _Link = preload("link.gd")
const _Controls = preload("controls.gd")
const _Values = preload("values.gd")
const _Survey = preload("survey.gd")
const _Renewal = preload("renewal.gd")
const _Chance = preload("chance.gd")
const _Puppets = preload("puppets.gd")
const _Screen = preload("screen.gd")

enum Phase { STARTING, CLEARING, PLAYING, OVER }

var _tree
var _options
var _link
var _controls
var _values
var _renewal
var _chance
var _screen
var _scene
var _puppets

var _phase = Phase.STARTING
var _frames_left = 1
var _id = 0
var _reset = {}
var _batch = []
var _next = 0


func _init(tree):
	_tree = tree
	if not OS.has_environment("BREAKPLAY_TOKEN"):
		printerr("This script is for breakplay to start. See docs/godot.md.")
		tree.quit()
		return
	RenderingServer.render_loop_enabled = false
	_options = JSON.parse_string(OS.get_environment("BREAKPLAY_OPTIONS")).godot
	_link = _Link.new()
	_screen = _Screen.new(tree)
	_chance = _Chance.new()
	var scripts = _Survey.files("res://", ".gd")
	_chance.tame(scripts)
	_renewal = _Renewal.new(tree, scripts)
	_link.forget_errors()  # Those scripts include the editor's, which need not load in a game.
	_load_scene()
	_puppets = _Puppets.new(_loaded(_options.puppet) if _options.puppet else null)
	_renewal.remember([_scene, _puppets.scene])
	tree.process_frame.connect(_on_frame)


func _load_scene():
	var path = _scene_path()
	if not path:
		_refuse("the project has no main scene. Name one: scene = \"res://level.tscn\".")
		return
	_scene = _loaded(path)


func _loaded(path):
	var scene = load(path) if ResourceLoader.exists(path) else null
	if not scene is PackedScene or _script_error():
		_refuse("the scene %s cannot be loaded." % path)
	return scene


func _scene_path():
	var main = ProjectSettings.get_setting("application/run/main_scene")
	return _options.scene if _options.scene else main


# A timer comes after every node, and a deferred call from it after all else in the frame. Input
# that is sent then arrives just as a keyboard's would.
func _on_frame():
	_chance.frames += 1
	_screen.update()
	_frames_left -= 1
	if _frames_left <= 0 and _phase != Phase.OVER:
		_tree.create_timer(0).timeout.connect(_between_frames, CONNECT_DEFERRED)


func _between_frames():
	match _phase:
		Phase.STARTING:
			_greet()
			_serve()
		Phase.CLEARING:
			_begin_run()
		Phase.PLAYING:
			_report()
			_serve()


func _serve():
	while _next >= _batch.size() and _phase != Phase.OVER:
		var request = _link.receive()
		if request == null:
			_stop()
			return
		_id = int(request.id)
		match request.do:
			"reset":
				_clear(request)
				return
			"step":
				_batch = request.actions
				_next = 0
				_puppets.place(request.get("ghosts", {}))
			"frame":
				_link.send({"id": _id, "png": _screen.picture(MOST_PIXELS)})
			"survey":
				_link.send({"id": _id, "survey": _survey()})
	if _phase != Phase.OVER:
		_controls.play(_batch[_next])
		_next += 1
		_frames_left = int(_options.frames)


func _greet():
	_controls = _Controls.new(_tree.root, _options)
	if _controls.problem():
		_refuse(_controls.problem())
		return
	var sources = _options["values"]
	if not sources:
		var scene = _scene.instantiate()
		sources = _Survey.sources(scene, _renewal.autoloads, true)
		scene.free()
	_values = _Values.new(_tree, sources, _options)
	var hello = _controls.described()
	hello.protocol = PROTOCOL
	hello.steps_per_second = Engine.physics_ticks_per_second / _options.frames
	_link.send(hello)


func _survey():
	var scene = _tree.current_scene
	var found = {"buttons": _Controls.own_actions(), "ticks": Engine.physics_ticks_per_second}
	found.sources = _Survey.sources(scene, _renewal.autoloads, false)
	found.has_player = _Survey.player(scene) != null
	found.levels = [] if found.has_player else _Survey.levels()
	found.menu = _Survey.menu_calls(scene)
	return found


# An empty frame follows, in which the last run's deferred calls and released keys pass.
func _clear(request):
	_reset = request
	_batch = []
	_controls.let_go()
	_renewal.free_scenes()
	_phase = Phase.CLEARING
	_frames_left = 1


func _begin_run():
	_renewal.end_run()
	_link.forget_errors()
	_chance.begin(int(_reset.seed))
	_renewal.begin_run(_scene, _prepare)
	_start.call_deferred()  # After whatever the scene's _ready has put off.


# A world's parameters are set, and its puppets are there, before any _ready.
func _prepare(scene):
	_chance.forget_particles(scene, int(_reset.seed))
	var parameters = _reset.get("parameters", {})
	for name in parameters:
		var text = _options.settings.get(name, "")
		var parts = text.split(":", true, 1)
		var node = scene.get_node_or_null(parts[0] if parts[0] else ".") if text else null
		if not node or not parts[1].get_slice(":", 0) in node:
			_refuse("[game.options.godot] settings names no property of the scene for %s." % name)
			return
		node.set_indexed(parts[1], parameters[name])
	_puppets.begin(scene, _reset.get("ghosts", {}))


func _start():
	if _phase == Phase.OVER:
		return
	for call in _options.start:
		var problem = _values.call_once(call)
		if problem:
			_refuse(problem)
			return
	_phase = Phase.PLAYING
	_frames_left = int(_options.warm_up)
	if _frames_left == 0:
		_between_frames()


func _report():
	var problem = _values.problem_at_first()
	var reply = {"id": _id, "state": _values.state(), "done": _values.is_done()}
	var crash = _script_error()
	if crash:
		_link.send(crash)
		_stop()
	elif problem:
		_refuse(problem)
	else:
		_link.send(reply)
	if reply.done:
		_batch = []


func _script_error():
	return _link.script_error() if _options.script_errors else null


func _refuse(problem):
	_link.send({"error": problem})
	_stop()


func _stop():
	_phase = Phase.OVER
	_tree.quit()
