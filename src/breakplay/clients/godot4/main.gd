# Drives an unmodified Godot 4 project for breakplay, in lock-step. See docs/godot.md.
#
# breakplay starts the project with "--fixed-fps N -s main.gd". A project may turn any warning into
# an error, so this script gives no cause for one, and switches them off before it loads the rest.
extends SceneTree

var _driver: Object


func _initialize() -> void:
	ProjectSettings.set_setting("debug/gdscript/warnings/enable", false)
	var _told: Error = ProjectSettings.emit_signal("settings_changed")
	var own: Script = get_script()
	var driver: GDScript = load(own.resource_path.get_base_dir().path_join("driver.gd"))
	_driver = driver.new(self)
