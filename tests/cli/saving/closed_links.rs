//! A link that fails its proof is closed, and opens again when things are put right.

use super::{GRAPH, PARTED, Viewer, linked_rooms};
use crate::project::{Project, Running, TWO_ROOMS, map_of};

const DEPOT_GRAPH: &str = "waypoints/depot.toml";
const CONFIG: &str = "config/waypost.toml";

#[test]
fn it_stays_in_the_file_the_viewer_and_the_picture_until_the_level_is_put_right() {
    let project = linked_rooms();
    let whole = project.read(GRAPH);
    project.write("level.map", map_of(PARTED)).check("assert(waypoints.save())");
    assert_eq!(project.read(GRAPH).matches("closed = true").count(), 2);
    project.check("local w = waypoints.get(2) assert(#w.links == 1 and w.closed[1].to == 3 and not waypoints.route(1, 4))");
    project
        .run("route LEVEL 1 4 --picture a.svg")
        .exits(1)
        .says(&["their link is closed"])
        .complains(&["2 of its links"]);
    assert!(project.read("a.svg").contains(">closed<"));
    assert_eq!(project.run("check LEVEL --json").exits(1).json()["closed"], 2);
    project.run("convert waypoints/level.toml a.csv").exits(0).complains(&["left out: 2 closed links"]);
    let graph = Viewer::start(&project, "view LEVEL").tab.next("graph");
    assert_eq!(graph["waypoints"][1]["links"], serde_json::json!([[1, "walk", false], [3, "walk", true]]));

    project.write("level.map", map_of(TWO_ROOMS)).check("assert(waypoints.route(1, 4) and waypoints.save())");
    assert_eq!(project.read(GRAPH), whole);
}

#[test]
fn a_slip_in_the_config_costs_nothing_whatever_is_edited_or_saved_meanwhile() {
    let expected = Project::depot();
    expected.check("waypoints.tag(16, 'before') waypoints.tag(21, 'during') waypoints.save()");
    for slip in ["width = 6", "step = 0.01", "jump = 0", "speed = 50", "height = 18"] {
        for save in ["", ", assert(waypoints.save())"] {
            let project = Project::depot();
            let mut running = Running::prompt(&project, "");
            running.ask("waypoints.tag(16, 'before')");
            project.save(CONFIG, format!("[classes.human]\n{slip}"));
            running.notes("reloaded config", 1);
            running.ask(&format!("waypoints.tag(21, 'during'){save}"));
            project.save(CONFIG, "");
            running.notes("reloaded config", 2);
            running.ask("assert(waypoints.save())");
            let links = "for _, w in ipairs(waypoints.all()) do
                           print(w.id, w.tags[1]) for _, link in ipairs(w.links) do print(link.to, link.kind) end
                         end";
            assert_eq!(project.check(links).out, expected.check(links).out, "{slip}{save}");
            if save.is_empty() {
                assert_eq!(project.read(DEPOT_GRAPH), expected.read(DEPOT_GRAPH), "{slip}");
            }
        }
    }
}

#[test]
fn generating_recording_and_pruning_meanwhile_keep_it() {
    let project = linked_rooms();
    project.write("level.map", map_of(PARTED)).write("a.walk", "0.5 0.5 0\n0.5 1.5 0");
    project.run("generate LEVEL").exits(0);
    project.run("record LEVEL --walk a.walk").exits(0);
    project.check("waypoints.prune() waypoints.process() waypoints.save()");
    project.write("level.map", map_of(TWO_ROOMS)).check("assert(#waypoints.route(2, 3).ids == 2)");
}

#[test]
fn unsaved_links_close_and_open_too_and_undo_brings_back_none_unproved() {
    let project = linked_rooms();
    let mut running = Running::prompt(&project, "");
    running.ask("waypoints.link(waypoints.add({ 0.5, 4.5, 0 }), waypoints.add({ 8.5, 4.5, 0 })), waypoints.unlink(2, 3)");
    project.save("level.map", map_of(PARTED));
    running.notes("reloaded level.map", 1);
    assert_eq!(
        running.ask("#waypoints.get(5).closed, waypoints.undo(), #waypoints.get(2).closed"),
        "1\ttrue\t1"
    );
    project.save("level.map", map_of(TWO_ROOMS));
    running.notes("reloaded level.map", 2);
    assert_eq!(running.ask("#waypoints.route(5, 6).ids, #waypoints.route(2, 3).ids"), "2\t2");
}

#[test]
fn moving_a_waypoint_closes_its_links_and_only_unlinking_removes_them() {
    linked_rooms().check(
        "assert(select(2, waypoints.move(1, { 6.5, 0.5, 0 })) == 2 and not waypoints.route(1, 2))
         assert(select(2, waypoints.move(1, { 2.5, 0.5, 0 })) == 0 and waypoints.route(1, 2))
         waypoints.move(1, { 6.5, 0.5, 0 })
         assert(waypoints.unlink(1, 2) and #waypoints.get(1).closed + #waypoints.get(2).closed == 0)",
    );
}

#[test]
fn fixing_removes_what_waypost_made_and_keeps_what_a_person_did() {
    let project = linked_rooms();
    project.check(
        "assert(waypoints.link(1, 4, { force = true }))
         assert(waypoints.link(waypoints.add({ 0.5, 4.5, 0 }), waypoints.add({ 8.5, 4.5, 0 })))
         waypoints.add({ 4.5, 4.5, 0 }) waypoints.add({ 4.5, 4.25, 0 }, { hand = false }) waypoints.save()",
    );
    let fixed = project.write("level.map", map_of(PARTED)).run("check LEVEL --fix").exits(1);
    fixed.says(&[
        "removed a link that cannot be travelled: from waypoint 2 to 3",
        "removed waypoint 8, on no floor",
    ]);
    project.write("level.map", map_of(TWO_ROOMS)).check(
        "local function link(from, to) for _, link in ipairs(waypoints.get(from).links) do if link.to == to then return link end end end
         assert(link(1, 4).forced and link(4, 1).forced and link(5, 6) and link(6, 5) and waypoints.get(7))
         assert(not link(2, 3) and not waypoints.get(8))",
    );
}
