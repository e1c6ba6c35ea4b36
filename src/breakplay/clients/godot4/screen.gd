# What depends on drawing: the window's size, pictures, and nodes that wait to come on screen.
#
# Nothing is drawn during play, so Godot itself would never tell those nodes.
extends RefCounted

const ON_SCREEN = "breakplay_on_screen"
const SHADOW_PIXELS = 1024
const ENABLED_MODES = [
	Node.PROCESS_MODE_INHERIT, Node.PROCESS_MODE_ALWAYS, Node.PROCESS_MODE_WHEN_PAUSED
]

var _window
var _notifiers = []


func _init(tree):
	_window = tree.root
	tree.node_added.connect(_on_node_added)


# A headless window is tiny, and one on a desktop may have been given any size.
static func fit(window):
	var sides = []
	for side in ["width", "height"]:
		var wanted = ProjectSettings.get_setting("display/window/size/window_%s_override" % side)
		var usual = ProjectSettings.get_setting("display/window/size/viewport_" + side)
		sides.append(wanted if wanted else usual)
	if window.size != Vector2i(sides[0], sides[1]):
		window.mode = Window.MODE_WINDOWED
		window.size = Vector2i(sides[0], sides[1])


# A PNG in base64, no larger than so many pixels a side.
func picture(most):
	for node in _notifiers.filter(is_instance_valid):
		if node is Node2D:
			RenderingServer.canvas_item_set_visibility_notifier(
				node.get_canvas_item(), false, Rect2(), Callable(), Callable()
			)
		else:
			RenderingServer.visibility_notifier_set_callbacks(node.get_base(), Callable(), Callable())
	_draw_cheaply(most)
	RenderingServer.force_draw(false)
	var image = _window.get_texture().get_image()
	var scale = minf(1, float(most) / maxi(image.get_width(), image.get_height()))
	image.resize(image.get_width() * scale, image.get_height() * scale, Image.INTERPOLATE_TRILINEAR)
	return Marshalls.raw_to_base64(image.save_png_to_buffer())


# Most machines that test a game draw in software.
func _draw_cheaply(most):
	_window.scaling_3d_scale = minf(1, float(most) / maxi(_window.size.x, _window.size.y))
	_window.msaa_3d = Viewport.MSAA_DISABLED
	_window.positional_shadow_atlas_size = mini(_window.positional_shadow_atlas_size, SHADOW_PIXELS)
	if "anisotropic_filtering_level" in _window:
		_window.anisotropic_filtering_level = 0
	RenderingServer.directional_shadow_atlas_set_size(SHADOW_PIXELS, true)
	RenderingServer.directional_soft_shadow_filter_set_quality(RenderingServer.SHADOW_QUALITY_HARD)


func update():
	for index in range(_notifiers.size() - 1, -1, -1):
		var node = _notifiers[index]
		if not (is_instance_valid(node) and node.is_inside_tree()):
			_notifiers.remove_at(index)
		elif _is_seen(node) != node.has_meta(ON_SCREEN):
			_toggle(node)


func _on_node_added(node):
	if node is VisibleOnScreenNotifier2D or node is VisibleOnScreenNotifier3D:
		node.set_meta(ON_SCREEN, null)
		if not node in _notifiers:
			_notifiers.append(node)


func _is_seen(node):
	var viewport = node.get_viewport()
	if not node.is_visible_in_tree():
		return false
	if node is Node2D:
		var rect = node.get_global_transform_with_canvas() * node.rect
		return viewport.get_visible_rect().intersects(rect, true)
	if not viewport.get_camera_3d():
		return false
	var box = node.global_transform * node.aabb
	for plane in viewport.get_camera_3d().get_frustum():
		if plane.distance_to(box.get_center()) > plane.normal.abs().dot(box.size / 2):
			return false
	return true


func _toggle(node):
	var is_on = not node.has_meta(ON_SCREEN)
	node.set_meta(ON_SCREEN, true if is_on else null)
	var target = node.get_node_or_null(node.enable_node_path) if "enable_mode" in node else null
	if target:
		target.process_mode = ENABLED_MODES[node.enable_mode] if is_on else Node.PROCESS_MODE_DISABLED
	node.emit_signal("screen_entered" if is_on else "screen_exited")
