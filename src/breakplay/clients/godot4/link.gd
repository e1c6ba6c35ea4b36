# The connection to breakplay, and Godot's own log, which is where a script's errors show.
extends RefCounted

var _peer = StreamPeerTCP.new()
var _token = OS.get_environment("BREAKPLAY_TOKEN")
var _unread = ""
var _log = FileAccess.open(OS.get_environment("BREAKPLAY_LOG"), FileAccess.READ)
var _log_read = 0


func _init():
	Engine.print_error_messages = true
	_peer.connect_to_host("127.0.0.1", int(OS.get_environment("BREAKPLAY_PORT")))
	while _peer.poll() == OK and _peer.get_status() == StreamPeerTCP.STATUS_CONNECTING:
		OS.delay_msec(1)
	_peer.set_no_delay(true)


func send(message):
	var line = _token + " " + JSON.stringify(message, "", false, true) + "\n"
	_peer.put_data(line.to_utf8_buffer())


# Null once breakplay has hung up. Requests are ASCII, so they can be cut anywhere.
func receive():
	while not "\n" in _unread:
		var read = _peer.get_data(max(1, _peer.get_available_bytes()))
		if read[0] != OK:
			return null
		_unread += read[1].get_string_from_ascii()
	var parts = _unread.split("\n", true, 1)
	_unread = parts[1]
	return JSON.parse_string(parts[0])


func forget_errors():
	_log_read = _log.get_length() if _log else 0


# The first one since the last call, as a crash; or null.
func script_error():
	var size = _log.get_length() if _log else 0
	if size == _log_read:
		return null
	_log.seek(_log_read if _log_read < size else 0)
	var text = _log.get_buffer(size - _log.get_position()).get_string_from_utf8()
	_log_read = size
	if not "SCRIPT ERROR" in text:
		return null
	text = RegEx.create_from_string("\\x1b\\[[0-9;]*m").sub(text, "", true)
	var found = RegEx.create_from_string("SCRIPT ERROR: (.*)(?:\\n\\s+.*)*").search(text)
	if not found:
		return null
	var place = RegEx.create_from_string("res://(.*?:\\d+)\\)").search(found.get_string())
	return {
		"crash": "script error",
		"message": found.get_string(1),
		"where": place.get_string(1) if place else "",
		"traceback": found.get_string(),
	}
