class_name Waypost
extends Node
## Starts `waypost serve`, and ticks it in each physics frame for the [WaypostBody] nodes.
## It is written for Godot 4, and has not been run in it.

## What a script prints, or a note, a warning or an error.
signal output(kind: String, text: String)
## An event that was asked for with the method "subscribe".
signal event_emitted(event: String, args: Array)

const HOST := "127.0.0.1"
const RETRY_MSEC := 20
const NEWLINE := 10

@export var program := "waypost"
## The level as glTF, at the scene's origin. These are files on disk, so ship them beside the game.
@export var level := ""
@export var bot_script := ""
## More of `waypost serve`'s arguments, such as "--frozen" in a game that is shipped.
@export var arguments := PackedStringArray()

var _peer := StreamPeerTCP.new()
var _unread := PackedByteArray()
var _bodies := {}


# Before any body's `_ready`, so that each finds the server there.
func _enter_tree() -> void:
	var port := _free_port()
	var token := Crypto.new().generate_random_bytes(16).hex_encode()
	var command := PackedStringArray(["serve", ProjectSettings.globalize_path(level)])
	if not bot_script.is_empty():
		command.append(ProjectSettings.globalize_path(bot_script))
	command.append_array(PackedStringArray(["--listen", str(port), "--once", "--token", token]))
	var process := OS.create_process(program, command + arguments)
	# The server listens once it has prepared the level.
	while process > 0 and OS.is_process_running(process):
		if _peer.get_status() != StreamPeerTCP.STATUS_CONNECTING:
			_peer.disconnect_from_host()
			_peer.connect_to_host(HOST, port)
		OS.delay_msec(RETRY_MSEC)
		_peer.poll()
		if _peer.get_status() == StreamPeerTCP.STATUS_CONNECTED:
			_peer.set_no_delay(true)
			request("hello", {"version": 1, "token": token})
			return
	push_error("This did not start: %s %s" % [program, " ".join(command + arguments)])


# With `--once`, the server ends when this client leaves.
func _exit_tree() -> void:
	_peer.disconnect_from_host()


func _physics_process(delta: float) -> void:
	var reports := []
	for id in _bodies:
		reports.append(_bodies[id].report())
	var result: Variant = request("tick", {"dt": delta, "bodies": reports})
	if result == null:
		return
	for intent in result["intents"]:
		# Godot reads every JSON number as a float.
		var body: WaypostBody = _bodies.get(int(intent["id"]))
		if body != null:
			body.follow(intent, delta)


## Calls a method of the protocol, and gives its result; or null, if it fails.
func request(method: String, params := {}) -> Variant:
	if _peer.get_status() != StreamPeerTCP.STATUS_CONNECTED:
		return null
	var message := {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
	_peer.put_data((JSON.stringify(message) + "\n").to_utf8_buffer())
	var reply := _read_message()
	while reply.has("method"):
		# Deferred, since a handler may make a request of its own.
		_announce.call_deferred(reply["method"], reply["params"])
		reply = _read_message()
	if reply.has("error"):
		push_error("%s: %s" % [method, reply["error"]["message"]])
	return reply.get("result")


## Gives the new bot's id, or 0 if it cannot be added.
func add_body(body: WaypostBody, params: Dictionary) -> int:
	var result: Variant = request("add_bot", params)
	if result == null:
		return 0
	_bodies[int(result["id"])] = body
	return int(result["id"])


func remove_body(id: int) -> void:
	if _bodies.erase(id):
		request("remove_bot", {"id": id})


func _announce(method: String, params: Dictionary) -> void:
	if method == "event":
		event_emitted.emit(params["event"], params["args"])
	else:
		output.emit(params["kind"], params["text"])


func _read_message() -> Dictionary:
	var end := _unread.find(NEWLINE)
	while end < 0:
		# This waits for at least one byte.
		var received := _peer.get_data(maxi(_peer.get_available_bytes(), 1))
		if received[0] != OK:
			_peer.disconnect_from_host()
			return {"error": {"message": "Waypost has ended"}}
		_unread.append_array(received[1])
		end = _unread.find(NEWLINE)
	var line := _unread.slice(0, end).get_string_from_utf8()
	_unread = _unread.slice(end + 1)
	return JSON.parse_string(line)


func _free_port() -> int:
	var probe := TCPServer.new()
	probe.listen(0, HOST)
	var port := probe.get_local_port()
	probe.stop()
	return port
