//! `waypost generate`.

use crate::obstructions::yard;
use crate::project::{Project, Running, TWO_ROOMS, wait_until};

const GRAPH: &str = "waypoints/depot.toml";

fn number(value: &serde_json::Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn an_empty_room_gets_only_a_handful() {
    let made = yard().run("generate LEVEL --json").exits(0).json();
    assert!((1.0..=5.0).contains(&number(&made["waypoints"])) && made["coverage"] == 1.0, "{made}");
}

#[test]
fn every_place_gets_a_waypoint_and_any_number_of_threads_gives_the_same_file() {
    let project = Project::depot();
    let files = ["1", "3"].map(|threads| {
        assert!(
            project
                .command("generate LEVEL --fresh")
                .env("RAYON_NUM_THREADS", threads)
                .status()
                .unwrap()
                .success()
        );
        project.read(GRAPH)
    });
    assert_eq!(files[0], files[1]);
    project.check(
        "for _, place in ipairs(level.places()) do assert(waypoints.get(waypoints.near(place)[1]).pos:distance(place) < 0.6) end
         local found = waypoints.check()
         assert(found.coverage > 0.99 and found.trips.arrived == 200 and found.stretch.mean < 1.05)",
    );
}

#[test]
fn a_budget_leaves_a_graph_that_is_still_joined() {
    let project = Project::depot();
    let [few, more] = [6, 40].map(|budget| {
        project.run(&format!("generate LEVEL --fresh --budget {budget}")).exits(0).says(&["coverage"]);
        project.check(&format!(
            "assert(waypoints.count() <= {budget})
             for _, a in ipairs(waypoints.all()) do for _, b in ipairs(waypoints.all()) do assert(waypoints.route(a.id, b.id)) end end"
        ));
        number(&project.run("check LEVEL --json").json()["coverage"])
    });
    assert!(few > 0.4 && few < more && more > 0.98, "{few} {more}");
    project.run("generate LEVEL --budget 0").exits(2);
}

#[test]
fn it_fills_the_gaps_of_a_graph_and_keeps_what_was_edited() {
    let project = Project::drawn(TWO_ROOMS);
    project.check(
        "local a, b, c = waypoints.add({ 0.5, 0.5, 0 }), waypoints.add({ 2.5, 0.5, 0 }), waypoints.add({ 1.5, 2.5, 0 }, { hand = false })
         waypoints.tag(a, 'post') waypoints.unlink(a, b) waypoints.save()",
    );
    let kept = "assert(waypoints.get(1).tags[1] == 'post' and waypoints.get(2).hand)
                for _, link in ipairs(waypoints.get(1).links) do assert(link.to ~= 2) end";
    project.run("generate LEVEL").exits(0);
    project.check(&format!(
        "{kept} assert(waypoints.get(3) and waypoints.route(1, {{ 8.5, 0.5, 0 }}, {{ unseen = false }}))"
    ));
    project.run("generate LEVEL --budget 1").exits(0).complains(&["edited by hand"]);
    project.check(&format!("{kept} assert(waypoints.count() == 2)"));
}

#[test]
fn it_starts_where_it_is_told_and_not_on_a_roof() {
    let parts =
        [("Floor", [0.0, -1.0, 0.0], [20.0, 0.0, 20.0]), ("Roof", [-1.0, 9.0, -1.0], [21.0, 10.0, 21.0])];
    let project = Project::built(&parts);
    for (flags, height) in [("", 0), ("--from 5,10,5", 10)] {
        project.run(&format!("generate LEVEL --fresh {flags}")).exits(0);
        project.check(&format!(
            "for _, waypoint in ipairs(waypoints.all()) do assert(waypoint.pos.y == {height}) end"
        ));
    }
    project
        .run("generate LEVEL --from 500,0,5")
        .exits(2)
        .complains(&["the start (500, 0, 5) is outside the level"]);
}

#[test]
fn a_level_with_no_floor_names_the_likely_cause() {
    let sheet = |corners: &str| Project::with_level("level.obj", format!("{corners}\nf 1 2 3 4"));
    let slot = [("Floor", [0.0, -1.0, 0.0], [20.0, 0.0, 20.0]), ("Lid", [0.0, 1.0, 0.0], [20.0, 1.1, 20.0])];
    let low = Project::built(&slot);
    low.configured("level.harmful = ['Lid']");
    let steep = |size: f64| sheet(&format!("v 0 0 0\nv {size} 0 0\nv {size} {size} 0\nv 0 {size} 0"));
    let tiny = Project::drawn("... ...");
    tiny.configured("[classes.point]\nwidth = 9");
    let upright = steep(30.0);
    for (project, words) in [(tiny, "its scale"), (upright, "the up axis"), (low, "body's size")] {
        project.run("generate LEVEL").exits(2).complains(&["has no floor for the class", words]);
        assert!(!project.path("waypoints").exists());
    }
}

#[test]
fn the_policy_is_a_script_that_can_be_replaced() {
    let project = Project::depot();
    let before = project.read(GRAPH);
    project.configured("generator.script = 'mine.lua'");
    project.write("config/mine.lua", "return { run = function() waypoints.clear() error('oops') end }");
    project.run("generate LEVEL").exits(1).complains(&["mine.lua:1", "oops"]);
    assert_eq!(project.read(GRAPH), before);

    project.write(
        "config/mine.lua",
        "return { run = function() waypoints.clear() print('cleared') while true do wait() end end }",
    );
    let running = Running::start(&project, "generate LEVEL");
    wait_until("it is under way", || running.out().contains("cleared"));
    #[cfg(unix)]
    running.interrupt();
    assert_eq!(project.read(GRAPH), before);

    project.write("config/mine.lua", "return { run = function() waypoints.add(level.place('flag')) end }");
    let generated = project.run("generate LEVEL --fresh --json").exits(0).json();
    let checked = project.run("check LEVEL --json").json();
    assert!(generated["waypoints"] == 1 && generated["coverage"].as_f64().unwrap() < 0.2, "{generated}");
    assert_eq!(generated["coverage"], checked["coverage"]);
}
