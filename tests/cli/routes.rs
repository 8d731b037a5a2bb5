//! Asking the way, and editing the graph that answers.

use serde_json::json;

use crate::project::{Project, TWO_ROOMS};

/// Waypoints 1 to 4, in a chain round the wall.
const CHAIN: &str = "
    for id, pos in ipairs({ { 1.5, 0.5, 0 }, { 1.5, 4.5, 0 }, { 7.5, 4.5, 0 }, { 7.5, 0.5, 0 } }) do
      assert(waypoints.add(pos) == id and (id == 1 or waypoints.link(id - 1, id)))
    end
    local function ids(route) return table.concat(assert(route).ids, ' ') end
";

fn chained(source: &str) -> Project {
    let project = Project::drawn(TWO_ROOMS);
    project.check(&format!("{CHAIN} waypoints.save() {source}"));
    project
}

#[test]
fn the_route_command_gives_json_or_a_reason() {
    let project = chained("");
    let expected = json!({
        "length": 14.0, "cost": 2.8, "ids": [1, 2, 3, 4], "kinds": ["walk", "walk", "walk"],
        "points": [[1.5, 0.5, 0.0], [1.5, 4.5, 0.0], [7.5, 4.5, 0.0], [7.5, 0.5, 0.0]],
    });
    assert_eq!(project.run("route LEVEL 1 4 --json").exits(0).json(), expected);
    let route = project.run("route LEVEL 0.123,0.7,0 8.9,0.1,0 --json").exits(0).json();
    assert_eq!(
        (&route["points"][0], &route["points"][3]),
        (&json!([0.123, 0.7, 0.0]), &json!([8.9, 0.1, 0.0]))
    );
    let refusal = project.run("route LEVEL -12,4,0 4.5,1.5,0 --json").exits(1).json();
    assert!(refusal["error"].as_str().unwrap().contains("the start (-12, 4, 0) is outside the level"));
    project.run("route LEVEL 1 4.5,1.5,0").exits(1).says(&["inside a wall"]);
}

#[test]
fn one_end_is_the_nearest_visible_and_several_do_better() {
    chained(
        "local from, to = vec(3.5, 0.5, 0), vec(5.5, 0.5, 0)
         local plain, usual = waypoints.route(from, to, { ends = 1 }), waypoints.route(from, to)
         assert(ids(plain) == '1 2 3 4' and plain.length == 18)
         assert(ids(usual) == '2 3' and usual.length < 15)
         assert(#waypoints.route({ 3.5, 4.5, 0 }, 4).points < #waypoints.route({ 3.5, 4.5, 0 }, 4, { ends = 1 }).points)
         assert(waypoints.route({ 0.5, 0.5, 0 }, { 3.5, 0.5, 0 }).length == 3, 'a straight walk needs no waypoint')",
    );
}

#[test]
fn the_nearest_waypoint_is_one_in_sight_if_there_is_any() {
    chained(
        "waypoints.move(4, { 5.5, 0.5, 0 })
         local id, in_sight = waypoints.nearest({ 3.9, 0.5, 0 })
         assert(id == 1 and in_sight and table.concat(waypoints.visible({ 3.9, 0.5, 0 }), ' ') == '1 2')
         waypoints.remove(1) waypoints.remove(2)
         id, in_sight = waypoints.nearest({ 3.9, 0.5, 0 })
         assert(id == 4 and in_sight == false)",
    );
}

#[test]
fn an_end_with_nothing_in_sight_falls_back_with_a_warning() {
    Project::drawn(TWO_ROOMS)
        .check("waypoints.add({ 7.5, 0.5, 0 }) assert(bots.spawn({ 0.5, 0.5, 0 }):move_to({ 8.5, 1.5, 0 }) == 'arrived')")
        .complains(&["warning: no waypoint is in sight", "(0.5, 0.5, 0)"]);
}

#[test]
fn a_nearer_waypoint_behind_a_fence_is_passed_over() {
    let project = Project::built(&[
        ("Floor", [0.0, -1.0, 0.0], [30.0, 0.0, 12.0]),
        ("Fence", [5.0, 0.0, 0.0], [5.05, 1.3, 9.0]),
        ("Pen", [20.0, 0.0, 0.0], [20.05, 1.3, 12.0]),
    ]);
    project.check(
        "local behind, open = waypoints.add({ 5.6, 0, 2 }), waypoints.add({ 4, 0, 10.5 })
         waypoints.add({ 6.5, 0, 10.5 })
         waypoints.process()
         assert(waypoints.nearest({ 4, 0, 2 }) == behind)
         assert(waypoints.route({ 4, 0, 2 }, { 12, 0, 2 }, { ends = 1 }).ids[1] == open)
         assert(bots.spawn({ 4, 0, 2 }):move_to({ 12, 0, 2 }) == 'arrived')
         local status, reason = bots.spawn({ 25, 0, 2 }):move_to({ 12, 0, 2 })
         assert(status == 'no_route' and reason:find('the start (25, 0, 2) is cut off', 1, true), reason)",
    );
}

#[test]
fn a_route_avoids_ids_tags_and_kinds() {
    Project::drawn("......... .@@@@@@@. .@@@@@@@. .........").check(
        "for _, pos in ipairs({ { 0.5, 0.5, 0 }, { 4.5, 0.5, 0 }, { 8.5, 0.5, 0 }, { 8.5, 3.5, 0 }, { 0.5, 3.5, 0 } }) do waypoints.add(pos) end
         waypoints.process()
         waypoints.tag(2, 'danger')
         for _, avoid in ipairs({ { 2 }, { 'danger' } }) do
           assert(waypoints.route({ 1.5, 0.5, 0 }, { 7.5, 0.5, 0 }, { avoid = avoid }).length == 16)
         end
         assert(select(2, waypoints.route(1, 3, { avoid = { 2, 4 } })):find('avoided'))",
    );
    Project::depot().check(
        "local from, to = level.place('item_armour'), level.place('spawn_yard')
         assert(table.concat(waypoints.route(from, to).kinds):find('drop'))
         assert(not table.concat(waypoints.route(from, to, { avoid = { 'drop' } }).kinds):find('drop'))",
    );
}

#[test]
fn the_cache_counts_keeps_its_limit_and_never_hides_a_shorter_way() {
    chained(
        "waypoints.route(1, 4) waypoints.route(1, 4)
         local stats = waypoints.cache_stats()
         assert(stats.hits == 1 and stats.misses == 1 and stats.bytes > 0)
         waypoints.link(1, 4, { force = true })
         assert(ids(waypoints.route(1, 4)) == '1 4')
         waypoints.undo()
         assert(ids(waypoints.route(1, 4)) == '1 2 3 4')",
    )
    .write("config/waypost.toml", "routes.cache_bytes = 0")
    .check("waypoints.route(1, 4) waypoints.route(1, 4) assert(waypoints.cache_stats().hits + waypoints.cache_stats().bytes == 0)");
}

#[test]
fn edits_say_why_they_are_refused() {
    chained(
        "assert(select(2, waypoints.link(1, 4)) == 'from waypoint 1 to 4, at (4, 0.5, 0) a wall is in the way')
         assert(select(2, waypoints.add({ 4.5, 0.5, 0 })):find('inside a wall'))
         local moved, lost = waypoints.move(3, { 7.5, 1.5, 0 })
         assert(moved and lost == 2 and not waypoints.route(1, 4))
         waypoints.remove(3)
         assert(select(2, waypoints.get(3)) == 'waypoint 3 no longer exists' and waypoints.add({ 7.5, 4.5, 0 }) == 5)
         assert(select(2, pcall(waypoints.tag, 3, 'x')):find('no longer exists'))",
    );
}

#[test]
fn pruning_drops_the_redundant_and_keeps_the_routes() {
    chained(
        "for x = 2.5, 6.5 do waypoints.add({ x, 4.5, 0 }) end
         waypoints.tag(7, 'keep')
         waypoints.process()
         local before = waypoints.route(1, 4).length
         assert(waypoints.prune({ keep_hand = true }) == 0 and waypoints.prune() > 0)
         assert(waypoints.get(7) and waypoints.route(1, 4).length < 1.05 * before)",
    );
}

#[test]
fn pictures_show_the_route_and_keep_text_as_text() {
    let project = chained("draw.text({ 1, 1, 0 }, '<script>&') assert(draw.picture('marks.svg'))");
    assert!(project.read("marks.svg").contains(">&lt;script&gt;&amp;</text>"));
    project.run("route LEVEL 1 4 --picture out/route.SVG").exits(0);
    let route_lines = |name| project.read(name).matches(r##"stroke="#f0e442""##).count();
    assert_eq!(route_lines("out/route.SVG") - route_lines("marks.svg"), 3);
}

#[test]
fn a_route_from_a_bot_uses_the_main_graph_unless_a_class_is_named() {
    Project::depot().configured("classes.scout = { like = 'human', speed = 9 }").check(
        "local scout, goal = bots.spawn({ 9, 0, 23 }, { class = 'scout' }), vec(19, 3.2, 2.5)
         assert(waypoints.route(scout, goal).cost == waypoints.route(scout:position(), goal).cost)
         assert(not waypoints.route(scout, goal, { class = 'scout' }))",
    );
}
