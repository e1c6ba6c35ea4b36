# Ends a run, and starts the next as Godot would start the game.
extends RefCounted

const ENGINE_FOLDERS = ["logs", "shader_cache", "vulkan"]
const _Memory = preload("memory.gd")
const _Screen = preload("screen.gd")
const _Survey = preload("survey.gd")

var autoloads

var _tree
var _scripts
var _memory = _Memory.new()
var _ticks = Engine.physics_ticks_per_second


func _init(tree, scripts):
	_tree = tree
	_scripts = scripts
	autoloads = tree.root.get_children()
	var pattern = RegEx.create_from_string("\\bstatic\\s+var\\b")
	for path in scripts:
		if pattern.search(FileAccess.get_file_as_string(path)):
			_memory.remember(load(path))
	for node in autoloads:
		_memory.remember(node.get_script())
		_memory.remember(_Survey.variables(node).map(node.get).filter(_is_a_file))
		_memory.remember(load(node.scene_file_path) if node.scene_file_path else null)
		tree.root.remove_child(node)  # They start with the first run, and never without a scene.
	for kind in ["map", "region"]:  # Or a path would be ready sooner in some runs.
		ProjectSettings.set_setting("navigation/world/%s_use_async_iterations" % kind, false)


func remember(value):
	_memory.remember(value)


func free_scenes():
	for node in _tree.root.get_children():
		if not node in autoloads:
			node.free()


func end_run():
	free_scenes()  # A change of scene may have been on its way.
	for index in range(autoloads.size() - 1, -1, -1):  # The order in which Godot ends them.
		if autoloads[index].is_inside_tree():
			_tree.root.remove_child(autoloads[index])
	for tween in _tree.get_processed_tweens():
		tween.kill()
	for path in _scripts:  # A lambda that does not use self belongs to its script.
		if ResourceLoader.has_cached(path):
			_disconnect(load(path).get_incoming_connections())
	_forget_saves()  # Only now: a game may save as its nodes leave the tree.
	_tree.paused = false
	Engine.time_scale = 1.0
	Engine.physics_ticks_per_second = _ticks
	InputMap.load_from_project_settings()
	_Screen.fit(_tree.root)
	_tree.root.canvas_transform = Transform2D.IDENTITY
	_tree.root.world_2d = World2D.new()  # The order of contacts depends on a world's past.
	_tree.root.world_3d = World3D.new()


# `prepare` is called with the scene, before that enters the tree.
func begin_run(packed, prepare):
	_memory.restore()
	for node in autoloads:
		_renew(node)
	_memory.restore()  # They were noted after each autoload's _init.
	var scene = packed.instantiate()
	prepare.call(scene)
	for node in autoloads:
		_tree.root.add_child(node)
	scene.tree_entered.connect(_on_scene_entered.bind(scene), CONNECT_ONE_SHOT)
	_tree.root.add_child(scene)


# As at start-up, each autoload's _ready finds the others and the scene in the tree.
func _on_scene_entered(scene):
	_tree.current_scene = scene
	for node in autoloads:
		node.notification(Node.NOTIFICATION_READY)
		node.ready.emit()


# An autoload's name is bound to its object, so the object stays and all else starts afresh.
func _renew(node):
	var script = node.get_script()
	for child in node.get_children():
		child.free()
	_disconnect(node.get_incoming_connections() + _outgoing(node))
	node.set_script(null)
	if not node.is_node_ready():  # Godot would tell it so, once, and too early.
		_tree.root.add_child(node)
		_tree.root.remove_child(node)
	for name in node.get_meta_list():
		node.remove_meta(name)
	if not node.scene_file_path:
		var plain = ClassDB.instantiate(node.get_class())
		_copy_properties(node, plain)
		plain.free()
	node.set_script(script)
	if node.scene_file_path:
		_refill(node, load(node.scene_file_path).instantiate())


# Moves the properties, children and connections of a new copy of an autoloaded scene to the old.
func _refill(node, fresh):
	_copy_properties(node, fresh)
	var owned = _Survey.family(fresh).filter(func(member): return member.owner == fresh)
	for member in owned + [fresh]:
		for link in _outgoing(member):
			var source = Signal(node if member == fresh else member, link.signal.get_name())
			var target = link.callable
			if target.get_object() == fresh:
				target = Callable(node, target.get_method()).bindv(target.get_bound_arguments())
			if link.flags & CONNECT_PERSIST and not source.is_connected(target):
				source.connect(target, link.flags)
	for member in owned:
		member.owner = null
	for child in fresh.get_children():
		fresh.remove_child(child)
		if child in owned:  # Otherwise _init made it, and has made one for the old node too.
			node.add_child(child)
		else:
			child.free()
	for member in owned:
		member.owner = node
	fresh.free()


func _copy_properties(node, fresh):
	for property in fresh.get_property_list():
		if property.usage & PROPERTY_USAGE_STORAGE and property.name != "script":
			node.set(property.name, fresh.get(property.name))


func _outgoing(node):
	var links = []
	for info in node.get_signal_list():
		links += node.get_signal_connection_list(info.name)
	return links


# Those that a script made. The engine's own are to methods with "::" in their names.
func _disconnect(links):
	for link in links:
		var is_own = link.flags & CONNECT_PERSIST or "::" in link.callable.get_method()
		if not is_own and link.signal.is_connected(link.callable):
			link.signal.disconnect(link.callable)


func _is_a_file(value):
	return value is Resource and value.resource_path != ""


# Only in the temporary folder that breakplay made for this process: never a player's own saves.
func _forget_saves():
	var data = OS.get_environment("BREAKPLAY_DATA").replace("\\", "/")
	if data and OS.get_user_data_dir().begins_with(data + "/"):
		_empty(OS.get_user_data_dir(), ENGINE_FOLDERS)


func _empty(path, kept):
	var folder = DirAccess.open(path)
	if not folder:
		return
	folder.include_hidden = true
	for name in folder.get_files():
		folder.remove(name)
	for name in folder.get_directories():
		if not name in kept and folder.remove(name) != OK:  # A link goes, and is not followed.
			_empty(path.path_join(name), [])
			folder.remove(name)
