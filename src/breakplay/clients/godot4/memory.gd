# What outlives a scene: static variables, and the shapes and scripted resources that scenes share.
# Each is noted as it was loaded, and put back for every run.
extends RefCounted

const _Survey = preload("survey.gd")

var _seen = {}
var _saved = []  # Of an object, a property's name, and its value.
var _generators = []


# With all that it leads to.
func remember(value):
	if typeof(value) == TYPE_ARRAY:
		for item in value:
			remember(item)
	elif typeof(value) == TYPE_DICTIONARY:
		remember(value.values())
	elif typeof(value) == TYPE_OBJECT and is_instance_valid(value) and not value in _seen:
		_seen[value] = true
		_remember_object(value)


func restore():
	for entry in _saved:
		var now = entry[0].get(entry[1])
		if typeof(now) != typeof(entry[2]) or not is_same(now, entry[2]) and now != entry[2]:
			entry[0].set(entry[1], _copy(entry[2]))
	for generator in _generators:
		generator.seed = randi()


func _remember_object(object):
	if object is PackedScene:
		remember(object._bundled.variants)
	elif object is RandomNumberGenerator:
		_generators.append(object)
	elif object is Shape2D or object is Shape3D:
		for property in object.get_property_list():
			if property.usage & PROPERTY_USAGE_STORAGE:
				_save(object, property.name)
	elif object is GDScript:
		remember([object.get_base_script(), object.get_script_constant_map()])
	elif object is RefCounted:
		remember(object.get_script())
	if object is RefCounted:
		for name in _Survey.variables(object):
			_save(object, name)


func _save(object, name):
	var value = object.get(name)
	_saved.append([object, name, _copy(value)])
	remember(value)


func _copy(value):
	if typeof(value) in [TYPE_ARRAY, TYPE_DICTIONARY]:
		return value.duplicate(true)
	return value.duplicate() if typeof(value) > TYPE_ARRAY else value
