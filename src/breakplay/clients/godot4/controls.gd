# The player's hands. Everything goes in as an event, which both polling and _input then see.
extends RefCounted

const UI_ACTIONS = ["ui_left", "ui_right", "ui_up", "ui_down", "ui_accept"]
const MOUSE_BUTTONS = {
	"mouse:left": MOUSE_BUTTON_LEFT,
	"mouse:right": MOUSE_BUTTON_RIGHT,
	"mouse:middle": MOUSE_BUTTON_MIDDLE,
}
const LOOK_PIXELS = 100

var _window
var _options
var _buttons = []
var _actions = []  # For each, the names of what it holds down.
var _held = {}  # By name, how hard.
var _pointer = Vector2.ZERO
var _mouse_mask = 0


func _init(window, options):
	_window = window
	_options = options
	for action in options.actions if options.actions else []:
		_actions.append([] if action == "none" else Array(action.split("+")))
	if options.buttons:
		_buttons = options.buttons
	elif not options.actions:
		_buttons = own_actions().filter(func(name): return not name in _on_axes())


static func own_actions():
	var own = []
	for action in InputMap.get_actions():
		if not action.begins_with("ui_"):
			own.append(str(action))
	own.sort()
	return own if own else UI_ACTIONS


func problem():
	for names in _actions + [_buttons, _on_axes()]:
		for name in names:
			var is_device = name in MOUSE_BUTTONS or _key_of(name) or _stick_of(name) >= 0
			if not (is_device or InputMap.has_action(name)):
				var known = ", ".join(own_actions())
				return "the project has no input action \"%s\". It has: %s." % [name, known]
	return ""


# As the hello has them.
func described():
	var axes = {}
	for name in _options.axes:
		var ends = _options.axes[name]
		axes[name] = [-1 if ends.size() == 2 or _stick_of(ends[0]) >= 0 else 0, 1]
	for name in ["mouse_x", "mouse_y"] if _options.mouse else []:
		axes[name] = [0, 1] if _options.mouse == "point" else [-LOOK_PIXELS, LOOK_PIXELS]
	var parts = {"actions": _options.actions, "buttons": _buttons, "axes": axes}
	for part in parts.keys():
		if not parts[part]:
			parts.erase(part)
	return parts


func play(action):
	if typeof(action) != TYPE_DICTIONARY:
		action = {"actions" if _actions else "buttons" if _buttons else "axes": action}
	var wanted = {}
	for name in _actions[int(action.actions)] if _actions else []:
		wanted[name] = 1.0
	for index in _buttons.size():
		if action.buttons[index]:
			wanted[_buttons[index]] = 1.0
	var slot = 0
	for ends in _options.axes.values():
		var amount = action.axes[slot]
		if amount:
			var name = ends[-1 if amount > 0 else 0]
			wanted[name] = amount if _stick_of(name) >= 0 else absf(amount)
		slot += 1
	if _options.mouse:
		_move_mouse(Vector2(action.axes[slot], action.axes[slot + 1]))
	if wanted != _held:
		_hold(wanted)


func let_go():
	_hold({})
	if _options.mouse == "point":
		_move_mouse(Vector2.ZERO)
	elif OS.has_environment("BREAKPLAY_OWN_DISPLAY"):
		_park_pointer()
	Input.flush_buffered_events()
	for action in InputMap.get_actions():  # The game may have pressed some itself.
		if Input.is_action_pressed(action):
			Input.action_release(action)


# Where it is without a window. The display reports the move a little later, and no run must hear it.
func _park_pointer():
	if DisplayServer.mouse_get_position() != DisplayServer.window_get_position():
		DisplayServer.warp_mouse(Vector2i.ZERO)
		DisplayServer.mouse_get_position()  # It waits for the display.
		OS.delay_msec(250)
		DisplayServer.process_events()


func _on_axes():
	return _options.axes.values().reduce(func(all, ends): return all + ends, [])


func _hold(wanted):
	for name in _held:
		if not name in wanted:
			_press(name, 0.0)
	for name in wanted:
		if wanted[name] != _held.get(name):
			_press(name, wanted[name])
	_held = wanted


func _press(name, amount):
	var event
	if _stick_of(name) >= 0:
		event = InputEventJoypadMotion.new()
		event.axis = _stick_of(name)
		event.axis_value = amount
		_send(event)
		return
	if name in MOUSE_BUTTONS:
		var bit = 1 << (MOUSE_BUTTONS[name] - 1)
		_mouse_mask = _mouse_mask | bit if amount else _mouse_mask & ~bit
		event = _at_pointer(InputEventMouseButton.new())
		event.button_index = MOUSE_BUTTONS[name]
	elif _key_of(name):
		event = InputEventKey.new()
		event.keycode = _key_of(name)
		event.physical_keycode = event.keycode
		event.key_label = event.keycode
		if event.keycode < KEY_SPECIAL:
			event.unicode = String.chr(event.keycode).to_lower().unicode_at(0)
	else:
		event = InputEventAction.new()
		event.action = name
		event.strength = amount
	event.pressed = amount > 0
	_send(event)


func _move_mouse(amounts):
	var motion = amounts.round()
	if _options.mouse == "point":
		motion = (amounts * Vector2(_window.size - Vector2i.ONE)).round() - _pointer
		_pointer += motion
		DisplayServer.warp_mouse(_pointer)  # With a window, polling asks the system.
	else:
		_pointer = Vector2(_window.size) / 2
	if motion:
		var event = _at_pointer(InputEventMouseMotion.new())
		event.relative = motion
		if "screen_relative" in event:
			event.screen_relative = motion
		_send(event)


func _at_pointer(event):
	event.position = _pointer
	event.global_position = _pointer
	event.button_mask = _mouse_mask
	return event


# Held back until the next frame, or "just pressed" would be over before that began.
func _send(event):
	var accumulates = Input.use_accumulated_input
	Input.use_accumulated_input = true
	Input.parse_input_event(event)
	Input.use_accumulated_input = accumulates


func _key_of(name):
	return OS.find_keycode_from_string(name.substr(4)) if name.begins_with("key:") else 0


func _stick_of(name):
	return int(name.substr(4)) if name.begins_with("joy:") else -1
