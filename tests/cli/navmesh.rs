//! Routes and orders over the navmesh, and what the waypoints' tools ask of it.

use crate::project::Project;

type Part = (&'static str, [f64; 3], [f64; 3]);

const FLOOR: Part = ("floor", [0.0, -1.0, 0.0], [20.0, 0.0, 20.0]);
const WALL: Part = ("wall", [9.0, 0.0, -1.0], [10.0, 3.0, 15.0]);

#[test]
fn a_level_with_no_waypoints_is_routed_explained_drawn_and_walked() {
    let project = Project::built(&[FLOOR, WALL]);
    let route = project.run("route LEVEL 2,0,2 18,0,2 --json").exits(0).json();
    let round_the_wall = 6.7_f64.hypot(13.3) + 1.6 + 7.7_f64.hypot(13.3);
    assert!((route["length"].as_f64().unwrap() - round_the_wall).abs() < 0.02, "{route}");
    project
        .run("route LEVEL 2,0,2 18,0,2 --via navmesh --layer navmesh --picture a.svg")
        .exits(0)
        .says(&["navmesh"]);
    assert!(project.read("a.svg").contains("portal"));
    project.run("route LEVEL 2,0,2 9.5,3,5 --via navmesh").exits(1).says(&["unreachable", "a wall"]);
    project.check("assert(bots.spawn({ 2, 0, 2 }):move_to({ 18, 0, 2 }, { via = 'navmesh' }) == 'arrived')");
}

#[test]
fn the_floor_stands_in_for_a_gap_in_the_waypoints_and_says_so() {
    let project = Project::built(&[FLOOR, WALL]);
    project.check("waypoints.add({ 3, 0, 2 }) waypoints.add({ 17, 0, 2 }) waypoints.save()");
    project.run("route LEVEL 2,0,2 18,0,2").exits(0).says(&["The waypoints give no route"]);
    project.run("route LEVEL 2,0,2 18,0,2 --via waypoints").exits(1);
    project
        .check("assert(bots.spawn({ 2, 0, 2 }):move_to({ 18, 0, 2 }) == 'arrived')")
        .complains(&["so bots go over the floor"]);
}

#[test]
fn a_routes_points_and_length_follow_a_hill() {
    let height = |x: f64| 5.0 - (x - 20.0).abs().min(10.0) / 2.0;
    let project = Project::terrain(40, |x, _| height(x));
    let route = project.run("route LEVEL 2,20,0 38,20,0 --via navmesh --json").exits(0).json();
    let points: Vec<[f64; 3]> = serde_json::from_value(route["points"].clone()).unwrap();
    for &[from, to] in points.array_windows() {
        let [x, _, z] = [0, 1, 2].map(|axis| from[axis].midpoint(to[axis]));
        assert!((z - height(x)).abs() < 0.6, "{route}");
    }
    assert!((route["length"].as_f64().unwrap() - (16.0 + 2.0 * 10.0_f64.hypot(5.0))).abs() < 0.5, "{route}");
}

#[test]
fn a_generated_graph_drops_from_all_along_a_ledge() {
    let mut parts =
        vec![("floor", [0.0, -1.0, 0.0], [40.0, 0.0, 10.0]), ("ledge", [0.0, 0.0, 10.0], [40.0, 2.5, 16.0])];
    let stair = |n: f64| ("stair", [36.0, 0.0, 10.0 - 0.4 * n], [39.0, 2.5 - 0.25 * n, 10.4 - 0.4 * n]);
    parts.extend((1..10).map(f64::from).map(stair));
    let project = Project::built(&parts);
    project.run("generate LEVEL").exits(0);
    project
        .check("for x = 2, 32, 3 do assert(waypoints.route({ x, 2.5, 13 }, { x, 0, 6 }).length < 20, x) end");
}

#[test]
fn with_no_spawns_the_furnished_floor_is_taken_for_the_main_one_and_not_the_wide_ground_under_it() {
    let mut parts = vec![
        ("ground", [0.0, -11.0, 0.0], [50.0, -10.0, 50.0]),
        ("pier", [20.0, -10.0, 20.0], [22.0, -1.0, 22.0]),
        ("deck", [10.0, -1.0, 10.0], [30.0, 0.0, 30.0]),
        ("roof", [10.0, 4.0, 10.0], [30.0, 5.0, 30.0]),
    ];
    for (x, z) in (0..16).map(|index| (12.0 + 5.0 * f64::from(index % 4), 12.0 + 5.0 * f64::from(index / 4)))
    {
        parts.push(("pillar", [x, 0.0, z], [x + 1.0, 4.0, z + 1.0]));
    }
    let project = Project::built(&parts);
    project.run("generate LEVEL").exits(0);
    project.check("assert(math.abs(waypoints.all()[1].pos.y) < 0.01)");
}

#[test]
fn check_finds_a_drop_that_the_graph_lacks() {
    let project = Project::depot();
    project.run("generate LEVEL --fresh").exits(0);
    project.check(
        "for _, waypoint in ipairs(waypoints.all()) do for _, link in ipairs(waypoint.links) do
           if link.kind == 'drop' then waypoints.unlink(waypoint.id, link.to) end
         end end waypoints.save()",
    );
    project.run("check LEVEL --json").says(&["missing_link"]);
}

#[test]
fn spawns_that_do_not_lead_to_each_other_and_a_place_out_of_reach_are_named() {
    let room = "
        [[zones]]
        name = 'hall'
        outline = [[0, 0], [11, 0], [11, 3], [0, 3]]
        holes = [[[3, 0], [4, 0], [4, 3], [3, 3]], [[7, 0], [8, 0], [8, 3], [7, 3]]]
        [[places]]
        name = 'west'
        kind = 'spawn'
        pos = [1.5, 1.5, 0]
        [[places]]
        name = 'east'
        kind = 'spawn'
        pos = [5.5, 1.5, 0]
        [[places]]
        name = 'gem'
        kind = 'item'
        pos = [9.5, 1.5, 0]";
    let project = Project::with_level("level.toml", room);
    let generated = project.run("generate LEVEL --json").exits(0).complains(&["west", "east"]).json();
    assert_eq!(generated["spawn_groups"], 2);
    project.run("check LEVEL").says(&["`gem` at (9.5, 1.5, 0) is out of the graph's reach"]);
}
