//! A file that was edited by hand.

use super::{GRAPH, linked_rooms};
use crate::project::{Project, Running, TWO_ROOMS};

fn edited(changes: &[(&str, &str)]) -> Project {
    let project = linked_rooms();
    let mut text = project.read(GRAPH);
    for (old, new) in changes {
        assert!(text.contains(old), "{old} is not in {text}");
        text = text.replacen(old, new, 1);
    }
    project.write(GRAPH, text);
    project
}

#[test]
fn comments_stay_where_they_are_through_every_kind_of_save() {
    let project = edited(&[
        ("version = 2", "# The level's title\n# and more\n\nversion = 2 # beside a key"),
        ("last_id", "# above a key\nlast_id"),
        ("waypoints = [", "# above the list\nwaypoints = [ # beside the list"),
        ("  { id = 2", "  # above a row, with a \"quote\" and é\n  { id = 2"),
        ("},\n  { id = 4", "}, # beside a row\n  { id = 4"),
        ("\n]\n", "\n  # at the end of the list\n] # after it\n\n# at the very end\n"),
        ("\"mine\"", "\"# no comment\""),
    ]);
    let text = project.read(GRAPH);
    project.check("assert(waypoints.save() and waypoints.save('copy.toml'))");
    assert_eq!(project.read(GRAPH), text);

    project
        .write("a.walk", "0.5 2.5 0")
        .check("waypoints.move(2, { 1, 4.5, 0 }) waypoints.tag(3, 'x') waypoints.save()");
    for line in [
        "generate LEVEL",
        "record LEVEL --walk a.walk",
        "check LEVEL --fix",
        "convert waypoints/level.toml b.toml",
    ] {
        project.run(line).exits(0);
    }
    let comments = |text: &str| {
        text.lines()
            .filter_map(|line| {
                Some(
                    line.split_once(" # ")
                        .or(line.split_once("# ").filter(|(before, _)| before.is_empty()))?
                        .1
                        .to_owned(),
                )
            })
            .collect::<Vec<_>>()
    };
    for name in [GRAPH, "copy.toml", "b.toml"] {
        assert_eq!(comments(&project.read(name)), comments(&text), "{name}");
    }
    assert!(project.read(GRAPH).contains("é\n  { id = 2, pos = [1.0,"));

    project.check("waypoints.remove(2) waypoints.save()");
    assert!(project.read(GRAPH).contains("é\n  # Waypoint 2 has been removed.\n"));
    project.run("generate LEVEL --fresh").exits(0);
    assert!(
        project.read(GRAPH).starts_with("# The level's title\n# and more\n\nversion = 2 # beside a key\n")
    );
}

#[test]
fn comments_survive_in_any_layout_and_from_any_editor() {
    let tables = "\u{feff}version = 1\nclass = 'point'\n\n# first\n[[waypoints]] # one\nid = 1\n# inside\npos = [1, 1, 0] # here\n\n\
                  # second\n[[waypoints]]\nid = 2\npos = [2, 1, 0]\nlinks = [\n  1, # back\n]\n# last";
    let project = Project::drawn(TWO_ROOMS);
    project
        .write(GRAPH, tables.replace('\n', "\r\n"))
        .check("assert(waypoints.route(2, 1) and waypoints.save())");
    let saved = project.read(GRAPH);
    let rows: Vec<_> = saved
        .split("waypoints = [\n")
        .nth(1)
        .unwrap()
        .lines()
        .map(|line| line.split(", pos").next().unwrap().trim())
        .collect();
    assert_eq!(rows, ["# first", "# inside", "# one", "{ id = 1", "# second", "{ id = 2", "]", "", "# last"]);
    assert!(saved.contains("}, # here\n") && saved.contains("}, # back\n"));
}

#[test]
fn a_comment_that_is_added_under_unsaved_edits_survives() {
    let project = linked_rooms();
    let mut running = Running::prompt(&project, "waypoints.add({ 0.5, 2.5, 0 })");
    project.save(
        GRAPH,
        project.read(GRAPH).replace("\n]\n", "\n  { id = 5, pos = [8.5, 2.5, 0] }, # typed\n]\n"),
    );
    assert_eq!(running.ask("waypoints.save(), waypoints.get(6).hand"), "true\ttrue");
    let saved = project.read(GRAPH);
    assert!(
        saved.lines().any(|line| line.contains("id = 6, pos = [8.5") && line.ends_with("# typed")),
        "{saved}"
    );
}

#[test]
fn a_moved_waypoint_has_its_links_proved_again_and_counts_as_hand_made() {
    let project = edited(&[("[7.5, 0.5,", "[2.5, 0.5,")]);
    project.run("route LEVEL 3 4 --via waypoints").exits(1).complains(&[
        "it was edited by hand",
        "2 of 6 are broken",
        "a wall",
    ]);
    project.check("assert(waypoints.get(4).hand and not waypoints.get(3).hand and waypoints.save())");
    project.write(GRAPH, project.read(GRAPH).replace("[2.5, 0.5,", "[7.5, 2.5,"));
    assert_eq!(project.check("assert(waypoints.route(3, 4).length == 2 and waypoints.route(4, 3))").err, "");
}

#[test]
fn the_same_goes_for_a_file_of_version_1() {
    let project = linked_rooms();
    let text = project.read(GRAPH);
    let fingerprint = text.lines().find(|line| line.starts_with("fingerprint")).unwrap();
    let rows = "{ id = 1, pos = [1.5, 0.5, 0], links = [2] }, { id = 2, pos = [7.5, 0.5, 0] }";
    project.write(GRAPH, format!("version = 1\nclass = 'point'\n{fingerprint}\nwaypoints = [{rows}]"));
    project.run("route LEVEL 1 2 --via waypoints").exits(1).complains(&["1 of 1 are broken"]);
}

#[test]
fn a_typed_link_is_proved_and_fixing_keeps_it() {
    let project = edited(&[("links = [2]", "links = [2, 4]")]);
    project.check("assert(waypoints.get(1).closed[1].to == 4 and #waypoints.route(1, 4).ids == 4)");
    project.run("check LEVEL --fix").exits(1);
    let saved = project.read(GRAPH);
    assert!(saved.contains("{ to = 4, hand = true, closed = true }"), "{saved}");
    project.write(GRAPH, saved.replace(", closed = true", "")).check("assert(#waypoints.get(1).closed == 1)");
    project.write(GRAPH, saved.replace("hand = true, closed", "forced = true, closed"));
    project.check("assert(#waypoints.route(1, 4).ids == 2)");
}

#[test]
fn a_typed_cost_outlives_new_proofs() {
    let project = edited(&[("links = [2]", "links = [{ to = 2, cost = 77.0 }]")]);
    project.configured("classes.point.speed = 3").run("generate LEVEL").exits(0);
    project.check("assert(waypoints.get(1).links[1].cost == 77)");
}
