//! `waypost check`: each fault that is planted in a good graph is found, and mended.

use serde_json::Value;

use crate::project::{Project, TWO_ROOMS};

/// The depot with a generated graph, to which a script has done something.
fn planted(script: &str) -> Project {
    let project = Project::depot();
    project.run("generate LEVEL --fresh").exits(0);
    project.check(&format!("{script} waypoints.save()"));
    project
}

/// The positions of the problems of one kind.
fn found(findings: &Value, kind: &str, severity: &str) -> Vec<[f64; 3]> {
    let problems = findings["problems"].as_array().unwrap().iter().filter(|problem| problem["kind"] == kind);
    problems
        .inspect(|problem| assert_eq!(problem["severity"], severity))
        .map(|problem| serde_json::from_value(problem["pos"].clone()).unwrap())
        .collect()
}

fn is_near(spots: &[[f64; 3]], wanted: [f64; 3], range: f64) -> bool {
    spots.iter().any(|spot| (0..3).all(|axis| (spot[axis] - wanted[axis]).abs() <= range))
}

#[track_caller]
fn assert_mended(project: &Project, words: &[&str]) {
    project.run("check LEVEL --fix").exits(0).says(words);
    let after = project.run("check LEVEL --json").exits(0).json();
    assert!(
        after["trips"]["arrived"] == 200
            && after["places"]["reached"] == 6
            && after["coverage"].as_f64().unwrap() > 0.99,
        "{after}"
    );
}

#[test]
fn a_good_graph_has_no_errors() {
    let project = planted("");
    let findings = project.run("check LEVEL --json").exits(0).json();
    assert!(
        findings["problems"].as_array().unwrap().iter().all(|problem| problem["kind"] == "stretch"),
        "{findings}"
    );
    let stretch = |key: &str| findings["stretch"][key].as_f64().unwrap();
    assert!(stretch("mean") < stretch("p95") && stretch("p95") <= stretch("worst"));
    project.check(&format!("assert(waypoints.count() == {})", findings["waypoints"]));
}

#[test]
fn an_island_and_a_forced_link_through_a_wall_are_errors() {
    let project = planted(
        "local west, east = waypoints.add({ 4, 0, 17 }, { link = true }), waypoints.add({ 14, 0, 17 }, { link = true })
         waypoints.link(west, east, { force = true, one_way = true })
         waypoints.link(waypoints.add({ 15, 0, 22 }), waypoints.add({ 17, 0, 22 }))",
    );
    let findings = project.run("check LEVEL --json --picture a.svg").exits(1).json();
    assert!(is_near(&found(&findings, "island", "error"), [16.0, 0.0, 22.0], 1.0), "{findings}");
    assert!(is_near(&found(&findings, "broken_link", "error"), [5.7, 0.0, 17.0], 0.2));
    assert!(project.read("a.svg").contains("island") && project.read("a.svg").contains("broken_link"));
    let fixed = project.run("check LEVEL --fix --json").exits(1).json();
    assert_eq!((found(&fixed, "island", "error").len(), found(&fixed, "broken_link", "error").len()), (0, 1));
    project.check(
        "for _, waypoint in ipairs(waypoints.all()) do for _, link in ipairs(waypoint.links) do
           if link.forced then waypoints.unlink(waypoint.id, link.to) end
         end end waypoints.save()",
    );
    assert_mended(&project, &[]);
}

#[test]
fn a_link_that_is_written_into_the_file_is_tried_too() {
    let project = Project::drawn(TWO_ROOMS);
    project.check("waypoints.add({ 1, 1, 0 }) waypoints.add({ 7, 1, 0 }) waypoints.save()");
    let text = project.read("waypoints/level.toml").replacen("hand = true", "links = [2]", 1);
    project
        .write("waypoints/level.toml", text)
        .run("check LEVEL")
        .exits(1)
        .says(&["from waypoint 1 to 2", "a wall"]);
}

#[test]
fn missing_waypoints_leave_floor_uncovered() {
    let project = planted(
        "for _, waypoint in ipairs(waypoints.all()) do if waypoint.pos.y > 0.5 then waypoints.remove(waypoint.id) end end",
    );
    let findings = project.run("check LEVEL --json").json();
    assert!((0.4..0.8).contains(&findings["coverage"].as_f64().unwrap()), "{findings}");
    assert!(is_near(&found(&findings, "uncovered", "warning"), [19.0, 3.2, 2.5], 4.0));
    assert_mended(&project, &["fixed: added"]);
}

#[test]
fn a_part_with_no_way_back_is_a_trap_and_trips_from_it_fail() {
    let project = planted(
        "for _, waypoint in ipairs(waypoints.all()) do for _, link in ipairs(waypoint.links) do
           if waypoint.pos.y > 2.5 and waypoints.get(link.to).pos.y <= 2.5 then waypoints.unlink(waypoint.id, link.to, { one_way = true }) end
         end end",
    );
    let findings = project.run("check LEVEL --json").exits(0).json();
    assert!(
        found(&findings, "trap", "warning")[0][1] > 2.5 && found(&findings, "trip", "warning").len() > 20,
        "{findings}"
    );
}

#[test]
fn a_missing_doorway_shows_as_stretch() {
    let project = Project::drawn(&format!(
        "{}..........@.......... {}",
        ".".repeat(21) + " ",
        "..........@.......... ".repeat(40) + &".".repeat(21)
    ));
    project.check(
        "for _, x in ipairs({ 9.5, 11.5 }) do waypoints.add({ x, 42.5, 0 }) waypoints.add({ x, 20, 0 }) end waypoints.process() waypoints.save()",
    );
    let findings = project.run("check LEVEL --json").exits(0).json();
    assert!(
        findings["stretch"]["worst"].as_f64().unwrap() > 2.0
            && !found(&findings, "stretch", "warning").is_empty()
    );
}

#[test]
fn a_spawn_takes_the_far_waypoint_or_is_named() {
    let room = |fence: &str| {
        format!(
            "[[zones]]\nname = 'a'\noutline = [[0, 0], [20, 0], [20, 10], [0, 10]]\nholes = [{fence}]\n[[places]]\nname = 'gate'\nkind = 'spawn'\npos = [9, 5]"
        )
    };
    let project = Project::with_level("level.toml", room("[[10, -1], [11, -1], [11, 11], [10, 11]]"));
    project
        .check("waypoints.link(waypoints.add({ 12, 5, 0 }), waypoints.add({ 18, 5, 0 })) waypoints.save()");
    project.run("check LEVEL").exits(1).says(&["the spawn `gate` at (9, 5, 0) is cut off"]);
    project.check(
        "waypoints.clear() waypoints.add({ 12, 5, 0 })
         local far = waypoints.add({ 2, 5, 0 })
         assert(waypoints.route(level.place('gate'), far).ids[1] == far)",
    );
}

#[test]
fn another_levels_graph_and_an_empty_one_are_errors() {
    let project = Project::drawn(TWO_ROOMS);
    project.run("check LEVEL").exits(1).says(&["the graph is empty"]).complains(&["waypoints/level.toml"]);
    let theirs = include_str!("../../waypoints/depot.toml").replace("human", "point");
    let outcome = project.write("a.toml", &theirs).run("check LEVEL --waypoints a.toml --json").exits(1);
    assert_eq!(
        found(&outcome.complains(&["a.toml", "another level"]).json(), "other_level", "error").len(),
        1
    );
    project.run("check LEVEL --waypoints a.toml --fix").exits(2).complains(&["not overwritten"]);
    assert_eq!(project.read("a.toml"), theirs);
}
