//! `grid.path`, `pov.path` and `route --via grid`.

use crate::project::{Project, TWO_ROOMS};

/// A yard, and an island that is walled off from it.
pub const ISLAND: &str = "
    ............
    ....@@@@@...
    ....@...@...
    ....@...@...
    ....@...@...
    ....@@@@@...
    ............";

#[test]
fn a_path_has_its_cost_by_cells_and_its_length_straightened() {
    Project::drawn(TWO_ROOMS).check(
        "local from, goal = vec(0.3, 0.4, 0), vec(8.5, 0.5, 0)
         local path = grid.path(from, goal)
         assert(math.abs(path.cost - (4 + 6 * math.sqrt(2))) < 1e-6 and path.length < path.cost and not path.partial)
         assert(path.points[1] == from and path.points[#path.points] == goal and #path.points == 4, tostring(path))
         assert(grid.path(from, goal, { moves = 4 }).cost == 16)
         assert(grid.path(from, from).length == 0)
         local exact = pov.path(from, goal)
         assert(exact.points[2] == vec(4, 4, 0) and exact.points[3] == vec(5, 4, 0))
         assert(math.abs(exact.length - (from:distance({ 4, 4, 0 }) + 1 + goal:distance({ 5, 4, 0 }))) < 1e-6)",
    );
}

#[test]
fn nothing_passes_between_cells_that_touch_at_a_corner() {
    Project::drawn("..@.. ..@.. @@... ..... .....").check(
        "local inside, outside = vec(0.5, 0.5, 0), vec(3.5, 3.5, 0)
         for _, find in ipairs({ grid.path, pov.path }) do
           local path, why = find(inside, outside)
           assert(path == nil and why:find('unreachable'))
         end
         assert(bots.spawn(inside):move_to(outside) == 'no_route')",
    );
    Project::drawn("..... ..@.. .@... ..... .....").check(
        "for _, find in ipairs({ grid.path, pov.path }) do
           assert(find({ 1.5, 1.5, 0 }, { 2.5, 2.5, 0 }).length > 3.4)
         end",
    );
}

#[test]
fn an_end_out_of_reach_is_refused_or_moved_to_the_nearest_point() {
    Project::drawn(ISLAND).check(
        "local yard = vec(0.5, 3.5, 0)
         for _, case in ipairs({
           { { 7.4, 3.5, 0 }, 'unreachable', { 9.5, 3.5, 0 } },
           { { 4.2, 2.5, 0 }, 'inside a wall', { 3.5, 2.5, 0 } },
           { { 90, 0.5, 0 }, 'outside the level', { 11.5, 0.5, 0 } },
         }) do
           local goal, words, nearest = table.unpack(case)
           local none, why = grid.path(yard, goal)
           assert(none == nil and why:find(words), why)
           local path = grid.path(yard, goal, { nearest = true })
           assert(path.partial and path.reason == why and path.points[#path.points]:distance(nearest) == 0, tostring(path))
         end
         assert(select(2, grid.path({ 4.5, 2.5, 0 }, yard)):find('the start .* is inside a wall'))
         assert(grid.path({ 4.9, 2.5, 0 }, yard, { nearest = true }).points[1] == vec(3.5, 2.5, 0))",
    );
}

#[test]
fn a_short_path_keeps_within_its_range() {
    Project::drawn(TWO_ROOMS).check(
        "local from, goal = vec(3.5, 0.5, 0), vec(5.5, 0.5, 0)
         local none, why = pov.path(from, goal, { range = 3 })
         assert(none == nil and why:find('range of 3'))
         assert(pov.path(from, goal, { range = 4 }).length == pov.path(from, goal).length)",
    );
}

#[test]
fn a_short_path_goes_round_other_bots_by_both_radii() {
    Project::open(20, 20).check(
        "local mover = bots.spawn({ 5, 10, 0 }, { radius = 0.25 })
         local other = bots.spawn({ 10, 10.1, 0 }, { radius = 0.75 })
         local path = pov.path(mover, { 15, 10, 0 })
         assert(#path.points == 4 and path.points[2]:distance({ 9, 9.1, 0 }) < 1e-6, tostring(path))
         assert(math.abs(path.length - (1 + math.sqrt(16.81)) * 2) < 1e-6)
         assert(pov.path(mover, { 15, 10, 0 }, { bots = false }).length == 10)
         assert(select(2, pov.path(mover, { 10.5, 10, 0 })) == 'bots stand in the way')
         assert(#pov.path(mover, other).points == 2)
         other:kill()
         assert(pov.path(mover, { 15, 10, 0 }).length == 10)",
    );
}

#[test]
fn the_route_command_goes_over_the_grid_and_explains_it() {
    let project = Project::drawn(ISLAND);
    let route = project.run("route LEVEL 0.5,2.5,0 11.5,2.5,0 --via grid --json --picture a.svg").exits(0);
    assert_eq!((route.err.as_str(), &route.json()["ids"]), ("", &serde_json::json!([])));
    let number = |key: &str| route.json()[key].as_f64().unwrap();
    assert!(
        (11.5..12.5).contains(&number("length")) && (number("cost") - number("length") / 5.0).abs() < 1e-3
    );
    assert!(project.read("a.svg").contains("12 by 7 navcells"));
    project
        .run("route LEVEL 0.5,2.5,0 11.5,2.5,0 --through 6.5,6.5,0")
        .exits(0)
        .says(&["over the navcells", "Why not through (6.5, 6.5, 0)?", "longer"])
        .complains(&["the graph is empty"]);
    project.run("route LEVEL 0.5,2.5,0 5.5,3.5,0 --via grid").exits(1).says(&[
        "unreachable",
        "The nearest that it gets is (3.5, 3.5, 0)",
        "a wall is in the way",
    ]);
    project.run("route LEVEL 0.5,2.5,0 1,1,0 --via air").exits(2).complains(&["waypoints, navmesh, grid"]);
}

#[test]
fn each_layer_has_its_own_picture() {
    let project = Project::depot();
    project.write("a.lua", "grid.obstruct({ pos = { 20, 0, 17 }, radius = 1 })");
    for (layer, words) in
        [("navcells", "obstructed"), ("zones", "transition"), ("regions", "regions"), ("pov", "edge")]
    {
        project.run(&format!("run LEVEL a.lua --picture a.svg --layer {layer}")).exits(0);
        assert!(
            project.read("a.svg").contains(words) && !project.read("a.svg").contains("waypoint"),
            "{layer}"
        );
    }
}

#[test]
fn a_misuse_is_named() {
    for (call, words) in [
        ("grid.path({1,1,0}, {2,2,0}, { moves = 6 })", "option `moves` must be 4 or 8, but is 6"),
        ("grid.path({1,1,0}, {2,2,0}, { class = 'tank' })", "unknown class `tank`"),
        ("grid.path({1,1,0}, {2,2,0}, { within = 1, beyond = 2 })", "no more than `within`"),
        ("pov.path({1,1,0}, {2,2,0}, { range = -1 })", "option `range` must be a number of 0 or more"),
        ("grid.obstruct({ pos = {1,1,0}, width = -2, depth = 1 })", "`width` must be a number of 0 or more"),
        ("grid.obstruct({ pos = {1,1,0}, radius = math.huge })", "`radius` must be at most 1e9"),
        ("grid.obstruct({ pos = {1,1,0}, width = 1 })", "a `width` and a `depth`, or a `radius`"),
        ("grid.obstruct({ pos = {1,1,0}, width = 1, depth = 1, angle = 0/0 })", "`angle` must be a finite"),
        ("grid.obstruct({ radius = 1 })", "needs a `pos`"),
        ("grid.obstruct({ pos = {1,1,0}, radius = 1 }).remove()", "call it with `:`"),
        ("draw.picture('a.png', { layer = 'cells' })", "\"navcells\""),
    ] {
        Project::drawn(TWO_ROOMS).script(call).exits(1).complains(&["test.lua:1:", words]);
    }
}
