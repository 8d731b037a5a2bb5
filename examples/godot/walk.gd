# Walks a node from the graph's first waypoint to each of the others:
#   waypost convert waypoints/depot.toml depot.json
#   godot3-server --path examples/godot -s walk.gd --graph=$PWD/depot.json
extends SceneTree

const WaypostGraph := preload("waypost_graph.gd")
const STRIDE := 5.0 / 60.0


func _init() -> void:
	var graph := WaypostGraph.new()
	for argument in OS.get_cmdline_args():
		if argument.begins_with("--graph=") and graph.load_json(argument.substr(8)) != OK:
			printerr("cannot read ", argument.substr(8))
	var ids := graph.get_points()
	ids.sort()
	for goal in ids:
		_walk(graph, ids[0], goal)
	quit()


func _walk(graph: WaypostGraph, start: int, goal: int) -> void:
	var bot := Spatial.new()
	var path := graph.get_id_path(start, goal)
	var seconds := 0.0
	bot.translation = graph.get_point_position(start)
	for index in range(1, path.size()):
		var next := graph.get_point_position(path[index])
		seconds += graph.costs[[path[index - 1], path[index]]]
		while bot.translation.distance_to(next) > STRIDE:
			bot.translation += bot.translation.direction_to(next) * STRIDE
	var left := bot.translation.distance_to(graph.get_point_position(goal))
	print("waypoint %d: %.3f s, %.3f away" % [goal, seconds, left])
	bot.free()
