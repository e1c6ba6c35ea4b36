# Looks through a project for its player, its levels and the values that are worth reading.
extends RefCounted

const MOST_FOUND = 100
const MOST_SCENES = 200
const SIMPLE = [TYPE_BOOL, TYPE_INT, TYPE_FLOAT, TYPE_STRING, TYPE_STRING_NAME]


static func files(folder, suffix):
	var found = []
	if FileAccess.file_exists(folder.path_join(".gdignore")):
		return found
	for name in DirAccess.get_files_at(folder):
		if name.ends_with(suffix):
			found.append(folder.path_join(name))
	for name in DirAccess.get_directories_at(folder):
		if not name.begins_with("."):
			found += files(folder.path_join(name), suffix)
	return found


static func family(node):
	return [node] + node.find_children("*", "", true, false)


static func variables(object):
	var names = []
	for property in object.get_property_list():
		if property.usage & PROPERTY_USAGE_SCRIPT_VARIABLE:
			names.append(property.name)
	return names


# The scripted node with a place that is most like one, or null.
static func player(scene):
	var best = null
	var most = 1
	for node in family(scene):
		var script = node.get_script()
		if not script or not (node is Node2D or node is Node3D):
			continue
		var words = "%s %s %s" % [node.name, script.resource_path.get_file(), node.get_groups()]
		var likeness = 2 * int("player" in words.to_lower() or "hero" in words.to_lower())
		likeness += int("Input." in script.source_code or "is_action" in script.source_code)
		likeness += int(node is CollisionObject2D or node is CollisionObject3D)
		likeness -= 2 * int(node is Camera2D or node is Camera3D or node == scene)
		if likeness > most:
			best = node
			most = likeness
	return best


# By name. The player's place is x, y and z. With `all`, every scripted node is read; without it,
# only the simple variables of the player, the scene's root and the autoloads.
static func sources(scene, autoloads, all):
	var found = {}
	var hero = player(scene)
	var nodes = ([hero] if hero else []) + [scene] + autoloads + (family(scene) if all else [])
	for node in nodes:
		if not node.get_script() or found.size() >= MOST_FOUND:
			continue
		var path = "/root/" + node.name if node in autoloads else str(scene.get_path_to(node))
		var prefix = "" if node == scene else _identifier(path.trim_prefix("/root/")) + "_"
		path = "" if node == scene else path
		if node == hero and not all:
			prefix = ""
		if (node is Node2D or node is Node3D) and (all or node == hero):
			for axis in ["x", "y"] if node is Node2D else ["x", "y", "z"]:
				found[prefix + axis] = "%s:global_position:%s" % [path, axis]
		for variable in variables(node):
			var kind = typeof(node.get(variable))
			var is_wanted = kind != TYPE_OBJECT if all else kind in SIMPLE
			if is_wanted and not variable.begins_with("_") and not prefix + variable in found:
				found[prefix + variable] = "%s:%s" % [path, variable]
	return found


# The scenes that have a player in them.
static func levels():
	var found = []
	for path in files("res://", ".tscn").slice(0, MOST_SCENES):
		var packed = null if path.begins_with("res://addons/") else load(path)
		if packed is PackedScene:
			var scene = packed.instantiate()
			if not player(scene) in [null, scene]:
				found.append(path)
			scene.free()
	return found


# What pressing each button that looks like a way into the game calls, as a source.
static func menu_calls(scene):
	var calls = []
	var pattern = RegEx.create_from_string("(?i)start|play|new.?game|begin")
	for button in scene.find_children("*", "BaseButton", true, false):
		if button.is_visible_in_tree() and pattern.search(button.name):
			for link in button.pressed.get_connections():
				var target = link.callable.get_object()
				if target is Node and link.callable.is_standard():
					var path = "" if target == scene else str(scene.get_path_to(target))
					calls.append("%s:%s()" % [path, link.callable.get_method()])
	return calls


static func _identifier(path):
	return RegEx.create_from_string("[^a-z0-9]+").sub(path.capitalize().to_lower(), "_", true)
