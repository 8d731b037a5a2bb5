class_name WaypostBody
extends CharacterBody3D
## A character that moves as its bot intends. Its origin is at its feet.
## The defaults suit the class `human`: a shape 0.6 m wide and 1.8 m high.

## The bot's order has ended, or a new one has begun: "moving", "arrived", "no_route" and so on.
signal status_changed(status: String)
## The bot wants this fixture pressed, shot or broken.
signal fixture_used(fixture: String)

## It has to come before this node in the scene's tree.
@export var waypost: Waypost
@export var team := ""
## These three have to be those of the bot's class.
@export var jump_speed := 4.2
@export var gravity := 9.81
@export var step_height := 0.4

var bot_id := 0
var status := "idle"
## For the game to lower its shape and its animation by.
var is_crouching := false


func _ready() -> void:
	var params := {"pos": _to_list(global_position)}
	if not team.is_empty():
		params["team"] = team
	bot_id = waypost.add_body(self, params)


func _exit_tree() -> void:
	if is_instance_valid(waypost):
		waypost.remove_body(bot_id)


func head_for(goal: Vector3) -> void:
	waypost.request("head_for", {"id": bot_id, "goal": _to_list(goal)})


## The body, as the method "tick" takes it.
func report() -> Dictionary:
	return {
		"id": bot_id,
		"pos": _to_list(global_position),
		"velocity": _to_list(velocity),
		"grounded": is_on_floor(),
	}


func follow(intent: Dictionary, delta: float) -> void:
	if intent.has("pos"):
		global_position = _to_vector(intent["pos"])
	var wanted := _to_vector(intent["velocity"])
	velocity = Vector3(wanted.x, _upward_speed(intent, delta), wanted.z)
	if is_on_floor() and velocity.y <= 0.0:
		_step_up(wanted * delta)
	move_and_slide()

	var facing := _to_vector(intent["facing"])
	# A node looks along its negative Z.
	global_rotation.y = atan2(-facing.x, -facing.z)
	is_crouching = intent["crouch"]
	if intent.has("use"):
		fixture_used.emit(intent["use"])
	if intent["status"] != status:
		status = intent["status"]
		status_changed.emit(status)


func _upward_speed(intent: Dictionary, delta: float) -> float:
	if intent.has("rise"):
		return intent["rise"]
	if is_on_floor():
		return jump_speed if intent["jump"] else 0.0
	return velocity.y - gravity * delta


# `move_and_slide` climbs slopes but no steps, and Waypost's routes take both.
func _step_up(motion: Vector3) -> void:
	var hit := KinematicCollision3D.new()
	if not test_move(global_transform, motion, hit) or hit.get_angle() <= floor_max_angle:
		return
	var lift := Vector3.UP * step_height
	var raised := global_transform.translated(lift)
	if test_move(global_transform, lift) or test_move(raised, motion):
		return
	if test_move(raised.translated(motion), -lift, hit):
		global_position += lift + hit.get_travel()


static func _to_list(vector: Vector3) -> Array:
	return [vector.x, vector.y, vector.z]


static func _to_vector(list: Array) -> Vector3:
	return Vector3(list[0], list[1], list[2])
