# Reads the spec's values. A source is "Node:property", "Node:method()" or "#group".
extends RefCounted

const MOST_ITEMS = 1000
const MOST_DEPTH = 8
const _Survey = preload("survey.gd")

var _tree
var _sources = []
var _done
var _unchecked = []


func _init(tree, texts, options):
	_tree = tree
	for name in texts:
		_sources.append(_parsed(name, texts[name]))
		if options["values"] and not name in options.sometimes:
			_unchecked.append(_sources[-1])
	if options.done:
		_done = _parsed("done", options.done)
		_unchecked.append(_done)


func state():
	var values = {}
	for source in _sources:
		var value = _read(source)
		if typeof(value) != TYPE_NIL:
			values[source.name] = _plain(value, 0)
	return values


func is_done():
	return true if _done and _read(_done) else false


# What is wrong with a source, the first time that this is asked.
func problem_at_first():
	while _unchecked:
		var problem = _problem(_unchecked.pop_front())
		if problem:
			return problem
	return ""


# Returns what is wrong with the call.
func call_once(text):
	var source = _parsed("start", text)
	var problem = _problem(source)
	if not problem:
		_read(source)
	return problem


func _parsed(name, text):
	var source = {"name": name, "text": text}
	if text.begins_with("#"):
		source.group = text.substr(1)
		return source
	var parts = text.split(":", true, 1)
	source.node = NodePath(parts[0] if parts[0] else ".")
	if parts[1].ends_with("()"):
		source.method = parts[1].trim_suffix("()")
	else:
		source.property = NodePath(":" + parts[1])
	return source


func _node(source):
	if _tree.current_scene:
		return _tree.current_scene.get_node_or_null(source.node)
	return _tree.root.get_node_or_null(source.node) if source.node.is_absolute() else null


func _read(source):
	if "group" in source:
		return _tree.get_nodes_in_group(source.group).size()
	var node = _node(source)
	if not node:
		return null
	if "method" in source:
		return node.call(source.method) if node.has_method(source.method) else null
	return node.get_indexed(source.property)


func _problem(source):
	if "group" in source:
		return ""
	var node = _node(source)
	var problem = ""
	if not node:
		var scene = _tree.current_scene
		var paths = _Survey.family(scene).map(scene.get_path_to) if scene else []
		problem = "the scene has no node %s. It has: %s." % [source.node, ", ".join(paths).left(400)]
		if source in _sources:
			problem += " If it comes later, add sometimes = [\"%s\"] to [game]." % source.name
	elif "method" in source:
		if not node.has_method(source.method):
			problem = "%s has no method %s." % [node.name, source.method]
	else:
		var first = source.property.get_subname(0)
		if not first in node or (node.get(first) != null and _read(source) == null):
			problem = "%s has no property %s." % [node.name, str(source.property).substr(1)]
			problem += " Its script has: %s." % ", ".join(_Survey.variables(node))
	if not problem:
		return ""
	return "[game.options.godot], %s = \"%s\": %s" % [source.name, source.text, problem]


# As JSON can hold it. Objects have no value that repeats from run to run.
func _plain(value, depth):
	match typeof(value):
		TYPE_FLOAT:
			return null if is_nan(value) else clampf(value, -1e30, 1e30)
		TYPE_INT, TYPE_BOOL, TYPE_STRING:
			return value
		TYPE_VECTOR2, TYPE_VECTOR2I:
			return [_plain(value.x, depth), _plain(value.y, depth)]
		TYPE_VECTOR3, TYPE_VECTOR3I:
			return [_plain(value.x, depth), _plain(value.y, depth), _plain(value.z, depth)]
		TYPE_NIL, TYPE_OBJECT, TYPE_RID, TYPE_CALLABLE, TYPE_SIGNAL:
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
