//! Recording only adds.

use serde_json::json;

use super::{DRAFT, GRAPH, Viewer, linked_rooms};
use crate::project::{DEPOT, Project, Running, TWO_ROOMS, wait_until, walk_through};

const EVERYTHING: &str = "for _, w in ipairs(waypoints.all()) do
                            print(w.id, w.pos) for _, link in ipairs(w.links) do print(w.id, link.to, link.kind, link.cost) end
                          end";

#[test]
fn no_waypoint_or_link_that_was_there_goes() {
    let project = Project::depot();
    let walk = std::fs::read_to_string(DEPOT.replace(".gltf", ".walk")).unwrap();
    project
        .write("short.walk", String::from_iter(walk.split_inclusive('\n').take(20)))
        .write("long.walk", walk);
    project.run("generate LEVEL --fresh").exits(0);
    for line in ["record LEVEL --walk short.walk", "record LEVEL --walk long.walk", "generate LEVEL"] {
        let before = project.check(EVERYTHING).out;
        project.run(line).exits(0);
        let after = project.check(EVERYTHING).out;
        assert_eq!(before.lines().find(|line| !after.lines().any(|kept| kept == *line)), None, "{line}");
    }
}

#[test]
fn the_viewers_other_edits_stay_unsaved_whenever_they_were_made() {
    let project = linked_rooms();
    let mut viewer = Viewer::start(&project, "view LEVEL");
    viewer.tag(2, "before");
    viewer.ask(json!({ "edit": { "remove": 4 } }));
    viewer.ask(json!({ "walk": { "enter": [-4, 0, 0] } }));
    viewer.ask(json!({ "walk": "record" }));
    viewer.tag(3, "during");
    viewer.ask(json!({ "walk": "mark" }));
    viewer.ask(json!({ "lua": "waypoints.add({ 8.5, 2.5, 0 }, { link = true })" }));
    assert!(
        viewer.ask(json!({ "walk": "stop" }))["text"].as_str().unwrap().contains("The other edits are not")
    );
    project.check(
        "assert(waypoints.count() == 5 and waypoints.get(5).hand and waypoints.route(5, 4))
         assert(#waypoints.get(2).tags + #waypoints.get(3).tags == 0)",
    );
    #[cfg(unix)]
    viewer.running.interrupt();
    #[cfg(not(unix))]
    drop(viewer.running);
    project.run("restore LEVEL").exits(0);
    project.check(
        "assert(waypoints.count() == 5 and waypoints.get(6) and not waypoints.get(4))
         assert(waypoints.get(2).tags[1] == 'before' and waypoints.get(3).tags[1] == 'during')",
    );
}

#[test]
fn so_do_the_prompts_while_what_a_handler_does_to_a_new_waypoint_is_saved() {
    let project = linked_rooms();
    let entries = "on('waypoint', function(id) waypoints.tag(id, 'heard') end)
                   waypoints.tag(2, 'typed')
                   recorder.start() recorder.feed({ 0.5, 2.5, 0 }) recorder.mark() recorder.stop()";
    project.feed("repl LEVEL", entries).exits(0);
    assert!(project.read(GRAPH).contains("heard") && !project.read(GRAPH).contains("typed"));
    assert!(project.read(DRAFT).contains("typed"));
}

#[test]
fn a_walk_goes_on_when_its_saves_fail_and_can_be_restored() {
    let walk = [[1.5, 0.5, 0.0], [1.5, 4.5, 0.0], [7.5, 4.5, 0.0], [7.5, 0.5, 0.0]];
    let project = Project::drawn(TWO_ROOMS);
    let mut running = Running::start(&project, "record LEVEL --walk -");
    running.type_in("x y z\n1.5 0.5 0\n");
    wait_until("it has saved", || project.path(GRAPH).exists());
    project.set_read_only(GRAPH, true);
    running.type_in(&walk_through(&walk[..3]));
    running.notes("it is read-only", 1);
    wait_until("the walk so far is kept aside", || project.path(DRAFT).exists());
    running.type_in(&walk_through(&walk[2..]));
    assert_eq!(running.finish().code(), Some(2));
    running.notes(DRAFT, 1);
    project.set_read_only(GRAPH, false);
    project.run("restore LEVEL").exits(0);
    project.check("assert(waypoints.route({ 1.5, 0.5, 0 }, { 7.5, 0.5, 0 }, { unseen = false }))");
}
