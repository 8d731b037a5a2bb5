# A graph from `waypost convert IN OUT.json`, in Godot's A*, with Waypost's own costs.
extends AStar

# Each link's cost in seconds, and its kind, keyed by [from, to].
var costs := {}
var kinds := {}
# The highest speed along any link, for the heuristic.
var _top_speed := 0.001


func load_json(path: String) -> int:
	var file := File.new()
	var error := file.open(path, File.READ)
	if error != OK:
		return error
	var parsed := JSON.parse(file.get_as_text())
	if parsed.error != OK:
		return parsed.error
	for point in parsed.result.waypoints:
		add_point(int(point.id), Vector3(point.pos[0], point.pos[1], point.pos[2]))
	for link in parsed.result.links:
		var ends := [int(link.from), int(link.to)]
		connect_points(ends[0], ends[1], false)
		costs[ends] = link.cost
		kinds[ends] = link.kind
		_top_speed = max(_top_speed, _distance(ends[0], ends[1]) / link.cost)
	return OK


func _compute_cost(from: int, to: int) -> float:
	return costs[[from, to]]


func _estimate_cost(from: int, to: int) -> float:
	return _distance(from, to) / _top_speed


func _distance(from: int, to: int) -> float:
	return get_point_position(from).distance_to(get_point_position(to))
