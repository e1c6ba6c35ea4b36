# Drives an unmodified Godot 3 project for breakplay, in lock-step. See docs/godot.md.
#
# breakplay starts the project with "--fixed-fps N -s breakplay.gd". This script is then the main
# loop: between two frames it reports the last step, and waits for the next.
extends SceneTree

const PROTOCOL = 1
const MOST_FOUND = 100
const MOST_ITEMS = 1000
const MOST_DEPTH = 8
const UI_ACTIONS = ["ui_left", "ui_right", "ui_up", "ui_down", "ui_accept"]

enum Phase { WAITING, CLEARING, WARMING, STEPPING, OVER }

var _peer = StreamPeerTCP.new()
var _token = OS.get_environment("BREAKPLAY_TOKEN")
var _unread = ""
var _log = File.new()
var _log_read = 0

var _options
var _scene
var _buttons = []
var _actions = []  # For each, the names of what it holds down.
var _sources = []
var _done_source
var _autoloads = []
var _generators = {}  # By script: its variables that may hold a RandomNumberGenerator.
var _checked = false

var _phase = Phase.WAITING
var _frames_left = 0
var _id = 0
var _seed = 0
var _sown_scene = 0
var _batch = []
var _next = 0
var _held = []


# Where a value comes from: "Node:property", "Node:method()" or "#group".
class Source:
	var name
	var text
	var node
	var property
	var method = ""
	var group = ""

	func _init(value_name, value_text):
		name = value_name
		text = value_text
		if text.begins_with("#"):
			group = text.substr(1)
			return
		var parts = text.split(":", true, 1)
		node = NodePath(parts[0] if parts[0] else ".")
		if parts[1].ends_with("()"):
			method = parts[1].trim_suffix("()")
		else:
			property = NodePath(":" + parts[1])


func _initialize():
	if not _token:
		printerr("This script is for breakplay to start. See docs/godot.md.")
		_stop()
		return
	_options = parse_json(OS.get_environment("BREAKPLAY_OPTIONS")).godot
	_log.open(OS.get_environment("BREAKPLAY_LOG"), File.READ)
	_peer.connect_to_host("127.0.0.1", int(OS.get_environment("BREAKPLAY_PORT")))
	while _peer.get_status() == StreamPeerTCP.STATUS_CONNECTING:
		OS.delay_msec(1)
	_peer.set_no_delay(true)
	_autoloads = root.get_children()


# Called at the start of each frame, before any node's _physics_process.
func _iteration(_delta):
	var playing = _phase == Phase.STEPPING or _phase == Phase.WARMING
	if playing and current_scene and current_scene.get_instance_id() != _sown_scene:
		_seed = hash(str(_seed))  # The game has changed scene, and another _ready has run.
		_sow()
	_frames_left -= 1
	if _frames_left > 0 or _phase == Phase.OVER:
		return false
	match _phase:
		Phase.STEPPING:
			if _report():
				_batch = []
		Phase.CLEARING:
			_begin_run()
			if _frames_left > 0:
				return false
			_report()
		Phase.WARMING:
			_report()
		Phase.WAITING:
			_greet()
	while _next >= _batch.size() and _phase != Phase.OVER:
		var request = _receive()
		if request == null:
			_stop()
		elif request.do == "reset":
			_id = int(request.id)
			_clear(int(request.seed))
			return false
		else:
			_id = int(request.id)
			_batch = request.actions
			_next = 0
	if _phase != Phase.OVER:
		_play(_batch[_next])
		_next += 1
	return false


# Setting up


func _greet():
	var path = _options.scene
	if not path:
		path = ProjectSettings.get_setting("application/run/main_scene")
	if not path:
		_refuse("the project has no main scene. Name one: scene = \"res://level.tscn\".")
		return
	_scene = load(path) if ResourceLoader.exists(path) else null
	if not _scene is PackedScene or (_options.script_errors and _script_error()):
		_refuse("the scene %s cannot be loaded." % path)
		return
	var hello = {"protocol": PROTOCOL}
	hello.steps_per_second = Engine.iterations_per_second / _options.frames
	if _options.actions:
		hello.actions = _options.actions
		for action in _options.actions:
			_actions.append([] if action == "none" else Array(action.split("+")))
	if _options.buttons or not _options.actions:
		_buttons = _options.buttons if _options.buttons else _own_actions()
		hello.buttons = _buttons
	for names in _actions + [_buttons]:
		for name in names:
			if not (_key_of(name) or InputMap.has_action(name)):
				var known = PoolStringArray(_own_actions()).join(", ")
				_refuse("the project has no input action \"%s\". It has: %s." % [name, known])
				return
	var values = _options["values"] if _options["values"] else _found_values()
	for name in values:
		_sources.append(Source.new(name, values[name]))
	if _options.done:
		_done_source = Source.new("done", _options.done)
	_send(hello)


func _own_actions():
	var own = []
	for action in InputMap.get_actions():
		if not action.begins_with("ui_"):
			own.append(action)
	own.sort()
	return own if own else UI_ACTIONS


# For a spec that names no values: the variables and positions of the nodes that have scripts.
func _found_values():
	var found = {}
	var scene = _scene.instance()
	for node in _family(scene) + _autoloads:
		if not node.get_script() or found.size() >= MOST_FOUND:
			continue
		var path = str(node.get_path() if node in _autoloads else scene.get_path_to(node))
		var prefix = "" if node == scene else _identifier(path.trim_prefix("/root/")) + "_"
		if node is Node2D or node is Spatial:
			var property = "position" if node is Node2D else "translation"
			for axis in ["x", "y"] if node is Node2D else ["x", "y", "z"]:
				found[prefix + axis] = "%s:%s:%s" % [path, property, axis]
		for variable in _variables(node):
			if not variable.begins_with("_") and typeof(node.get(variable)) != TYPE_OBJECT:
				found[prefix + variable] = "%s:%s" % [path, variable]
	scene.free()
	_checked = true
	return found


func _identifier(path):
	var pattern = RegEx.new()
	pattern.compile("[^a-z0-9]+")
	return pattern.sub(path.capitalize().to_lower(), "_", true)


func _family(node):
	var nodes = [node]
	for child in node.get_children():
		nodes += _family(child)
	return nodes


func _variables(node):
	var names = []
	for property in node.get_property_list():
		if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE:
			names.append(property.name)
	return names


# Runs


# An empty frame follows, in which the last run's deferred calls and released keys pass.
func _clear(run_seed):
	_seed = run_seed
	_batch = []
	_hold([])
	for node in root.get_children():
		if not node in _autoloads:
			node.free()
	_phase = Phase.CLEARING
	_frames_left = 1


func _begin_run():
	for node in root.get_children():  # A scene change may have been on its way.
		if not node in _autoloads:
			node.free()
	paused = false
	Engine.time_scale = 1.0
	_log_read = _log.get_len() if _log.is_open() else 0
	for index in range(_autoloads.size() - 1, -1, -1):  # The order in which Godot ends them.
		root.remove_child(_autoloads[index])
	_forget_saves()  # Only now: a game may save as its nodes leave the tree.
	InputMap.load_from_globals()
	seed(_seed)
	for node in _autoloads:
		_renew(node)
	for node in _autoloads:
		root.add_child(node)
	for node in _autoloads:  # As at start-up, each _ready finds all the others in the tree.
		node.notification(Node.NOTIFICATION_READY)
		node.emit_signal("ready")
	var scene = _scene.instance()
	scene.connect("tree_entered", self, "set_current_scene", [scene], CONNECT_ONESHOT)
	root.add_child(scene)
	_sow()  # Again, because games call randomize() in _ready.
	for text in _options.start:
		var source = Source.new("start", text)
		if _exists(source):
			_value(source)
			_sow()
	_phase = Phase.WARMING if _phase != Phase.OVER else Phase.OVER
	_frames_left = int(_options.warm_up)


# An autoload's name is bound to its object, so the object stays and its script starts afresh.
func _renew(node):
	var script = node.get_script()
	for child in node.get_children():
		child.free()
	node.set_script(null)
	node.set_script(script)
	if node.filename:
		_refill(node, load(node.filename).instance())


# Moves the properties, children and connections of a new copy of an autoloaded scene to the old.
func _refill(node, fresh):
	for property in fresh.get_property_list():
		if property.usage & PROPERTY_USAGE_STORAGE and property.name != "script":
			node.set(property.name, fresh.get(property.name))
	var owned = []
	for member in _family(fresh):
		if member.owner == fresh:
			owned.append(member)
		for signal_info in member.get_signal_list():
			for link in member.get_signal_connection_list(signal_info.name):
				var source = node if member == fresh else member
				var target = node if link.target == fresh else link.target
				var is_saved = link.flags & CONNECT_PERSIST
				if is_saved and not source.is_connected(signal_info.name, target, link.method):
					source.connect(signal_info.name, target, link.method, link.binds, link.flags)
	for child in fresh.get_children():
		fresh.remove_child(child)
		if child in owned:  # Otherwise _init made it, and has made one for the old node too.
			node.add_child(child)
		else:
			child.free()
	for member in owned:
		member.owner = node
	fresh.free()


# Only in the temporary folder that breakplay made for this process: never a player's own saves.
func _forget_saves():
	var data = OS.get_environment("BREAKPLAY_DATA").replace("\\", "/")
	if data and OS.get_user_data_dir().begins_with(data + "/"):
		_empty(OS.get_user_data_dir())


func _empty(path):
	var folder = Directory.new()
	if folder.open(path) != OK or folder.list_dir_begin(true) != OK:
		return
	var entry = folder.get_next()
	while entry:
		if folder.current_is_dir():
			_empty(path.plus_file(entry))
		folder.remove(path.plus_file(entry))
		entry = folder.get_next()


func _sow():
	seed(_seed)
	_sown_scene = current_scene.get_instance_id() if current_scene else 0
	for node in _family(root):
		var script = node.get_script()
		if not script:
			continue
		if not script in _generators:
			_generators[script] = _variables(node)
		for variable in _generators[script]:
			var value = node.get(variable)
			if typeof(value) == TYPE_OBJECT and is_instance_valid(value):
				if value is RandomNumberGenerator:
					value.seed = randi()


func _play(action):
	var names = []
	var both = typeof(action) == TYPE_DICTIONARY
	if _actions:
		names += _actions[int(action.actions if both else action)]
	var pressed = action.buttons if both else action
	for index in _buttons.size():
		if pressed[index]:
			names.append(_buttons[index])
	if names != _held:
		_hold(names)
	_phase = Phase.STEPPING
	_frames_left = int(_options.frames)


func _hold(names):
	for name in _held:
		if not name in names:
			_press(name, false)
	for name in names:
		if not name in _held:
			_press(name, true)
	_held = names


# As an event, so that both _input and Input.is_action_pressed see it.
func _press(name, pressed):
	var event
	if _key_of(name):
		event = InputEventKey.new()
		event.scancode = _key_of(name)
	else:
		event = InputEventAction.new()
		event.action = name
		event.strength = 1.0 if pressed else 0.0
	event.pressed = pressed
	Input.parse_input_event(event)
	if Input.has_method("flush_buffered_events"):  # Later versions hold events back.
		Input.call("flush_buffered_events")


func _key_of(name):
	return OS.find_scancode_from_string(name.substr(4)) if name.begins_with("key:") else 0


# Values


# Returns whether the run is done.
func _report():
	if not _checked:
		_checked = true
		for source in _sources + ([_done_source] if _done_source else []):
			if not source.name in _options.sometimes and not _exists(source):
				return true
	var state = {}
	for source in _sources:
		var value = _value(source)
		if typeof(value) != TYPE_NIL:
			state[source.name] = _plain(value, 0)
	var done = true if _done_source and _value(_done_source) else false
	var crash = _script_error() if _options.script_errors else null
	if crash:
		_send(crash)
		_stop()
	else:
		_send({"id": _id, "state": state, "done": done})
	return done


func _node(source):
	if current_scene:
		return current_scene.get_node_or_null(source.node)
	return root.get_node_or_null(source.node) if source.node.is_absolute() else null


func _value(source):
	if source.group:
		return get_nodes_in_group(source.group).size()
	var node = _node(source)
	if not node:
		return null
	if source.method:
		return node.call(source.method) if node.has_method(source.method) else null
	return node.get_indexed(source.property)


func _exists(source):
	if source.group:
		return true
	var node = _node(source)
	var problem = ""
	if not node:
		var paths = PoolStringArray()
		for other in _family(current_scene):
			paths.append(str(current_scene.get_path_to(other)))
		problem = "the scene has no node %s. It has: %s." % [source.node, paths.join(", ").left(400)]
		if source in _sources:
			problem += " If it comes later, add sometimes = [\"%s\"] to [game]." % source.name
	elif source.method:
		if not node.has_method(source.method):
			problem = "%s has no method %s." % [node.name, source.method]
	else:
		var first = source.property.get_subname(0)
		if not first in node or (node.get(first) != null and _value(source) == null):
			problem = "%s has no property %s." % [node.name, str(source.property).substr(1)]
			problem += " Its script has: %s." % PoolStringArray(_variables(node)).join(", ")
	if problem:
		_refuse("[game.options.godot], %s = \"%s\": %s" % [source.name, source.text, problem])
	return not problem


# As JSON can hold it. Objects have no value that repeats from run to run.
func _plain(value, depth):
	match typeof(value):
		TYPE_REAL:
			return null if is_nan(value) else clamp(value, -1e30, 1e30)
		TYPE_INT, TYPE_BOOL, TYPE_STRING:
			return value
		TYPE_VECTOR2:
			return [_plain(value.x, depth), _plain(value.y, depth)]
		TYPE_VECTOR3:
			return [_plain(value.x, depth), _plain(value.y, depth), _plain(value.z, depth)]
		TYPE_NIL, TYPE_OBJECT, TYPE_RID:
			return null
	if typeof(value) < TYPE_DICTIONARY:
		return str(value)
	if depth >= MOST_DEPTH or value.size() > MOST_ITEMS:
		return value.size()
	if typeof(value) == TYPE_DICTIONARY:
		var table = {}
		for key in value:
			if typeof(key) != TYPE_OBJECT:
				table[str(key)] = _plain(value[key], depth + 1)
		return table
	var items = []
	for item in value:
		items.append(_plain(item, depth + 1))
	return items


# Godot prints a script's error and carries on, and tells no script. So its own output is read.
func _script_error():
	var size = _log.get_len() if _log.is_open() else 0
	if size == _log_read:
		return null
	_log.seek(_log_read if _log_read < size else 0)
	var text = _log.get_buffer(size - _log.get_position()).get_string_from_utf8()
	_log_read = size
	if not "SCRIPT ERROR" in text:
		return null
	var pattern = RegEx.new()
	pattern.compile("\\x1b\\[[0-9;]*m")
	text = pattern.sub(text, "", true)
	pattern.compile("(?i)SCRIPT ERROR: (.*)(?:\\s+at: .*?res://([^\\n]*?:\\d+))?")
	var found = pattern.search(text)
	if not found:
		return null
	return {
		"crash": "script error",
		"message": found.get_string(1),
		"where": found.get_string(2),
		"traceback": found.get_string(),
	}


# The connection


func _send(message):
	if _phase != Phase.OVER:
		_peer.put_data((_token + " " + to_json(message) + "\n").to_utf8())


# Null once breakplay has hung up. Requests are ASCII, so they can be cut anywhere.
func _receive():
	while not "\n" in _unread:
		var read = _peer.get_data(int(max(1, _peer.get_available_bytes())))
		if read[0] != OK:
			return null
		_unread += read[1].get_string_from_ascii()
	var parts = _unread.split("\n", true, 1)
	_unread = parts[1]
	return parse_json(parts[0])


func _refuse(problem):
	_send({"error": problem})
	_stop()


func _stop():
	_phase = Phase.OVER
	quit()
