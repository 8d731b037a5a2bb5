//! A graph is never written over by another level's or class's.

use super::{BACKUP, GRAPH, PARTED, linked_rooms};
use crate::project::{Running, TWO_ROOMS, map_of};

#[test]
fn levels_with_one_name_get_a_file_each() {
    let project = linked_rooms();
    let first = project.read(GRAPH);
    project.write("b/level.map", map_of(PARTED)).write("c/b/level.map", map_of("..... ....."));
    project.configured("classes.dog = { like = 'point', speed = 9 }");
    let files = [
        ("b/level.map", "waypoints/level@b.toml"),
        ("c/b/level.map", "waypoints/level@b-2.toml"),
        ("b/level.map --class dog", "waypoints/level.dog.toml"),
        ("level.map --class dog", "waypoints/level@"),
    ];
    for fresh in ["", "--fresh"] {
        for (level, file) in files {
            project.run(&format!("generate {level} {fresh}")).exits(0).says(&[file]);
        }
    }
    assert_eq!(project.read(GRAPH), first);

    std::fs::remove_file(project.path(GRAPH)).unwrap();
    project.run("check b/level.map").says(&["waypoints/level@b.toml has"]);
}

#[test]
fn a_level_keeps_its_graph_when_it_moves_or_changes() {
    let mut project = linked_rooms();
    project.write("maps/level.map", map_of(TWO_ROOMS)).write("ai/empty.txt", "");
    std::fs::remove_file(project.path("level.map")).unwrap();
    project.level = "ai/../maps/level.map".into();
    assert_eq!(project.check("assert(waypoints.route(1, 4) and waypoints.save())").err, "");
    assert!(project.read(GRAPH).contains("path = \"../maps/level.map\""));
    project
        .write("maps/level.map", map_of(PARTED))
        .check("assert(waypoints.count() == 4 and waypoints.save())");
    assert_eq!(project.names_in("waypoints"), ["level.toml"]);
}

#[test]
fn a_copy_of_a_level_reads_the_graph_and_saves_its_own() {
    let mut project = linked_rooms();
    let original = project.read(GRAPH);
    project.write("copy/level.map", map_of(TWO_ROOMS));
    project.level = "copy/level.map".into();
    project.check("waypoints.tag(2, 'copied') assert(waypoints.save())").complains(&["level@copy.toml"]);
    project.check("assert(waypoints.get(1).tags[1] == 'mine' and waypoints.get(2).tags[1] == 'copied')");
    assert_eq!(project.read(GRAPH), original);
}

#[test]
fn so_it_does_for_a_class_that_a_failed_reload_was_the_first_to_use() {
    let mut project = linked_rooms();
    project
        .configured("classes.dog = { like = 'point', speed = 9 }")
        .run("generate LEVEL --class dog")
        .exits(0);
    let original = project.read("waypoints/level.dog.toml");
    project.write("copy/level.map", map_of(TWO_ROOMS));
    project.level = "copy/level.map".into();
    let mut running = Running::prompt(&project, "");
    project.save("main.lua", "waypoints.count({ class = 'dog' }) error('oops')");
    running.notes("the last good version carries on", 1);
    running.ask("waypoints.add({ 1, 1, 0 }, { class = 'dog' }), assert(waypoints.save({ class = 'dog' }))");
    assert_eq!(project.read("waypoints/level.dog.toml"), original);
    assert!(project.read("waypoints/level@copy.dog.toml").contains("[1.0, 1.0, 0.0]"));
}

#[test]
fn nothing_writes_over_another_levels_or_classs_file_even_by_name() {
    let project = linked_rooms();
    let original = project.read(GRAPH);
    project
        .write("other.map", map_of(PARTED))
        .write("a.walk", "1.5 0.5 0")
        .run("generate other.map")
        .exits(0);
    project.write("a.csv", "2\n0 0 0,1,stand,,,\n9 0 0,0,stand,,,\n");
    project.configured("classes.dog = { like = 'point', speed = 9 }");
    let refusals = [
        ("generate other.map --waypoints waypoints/level.toml", "another level"),
        ("generate other.map --waypoints waypoints/level.toml --fresh", "another level"),
        ("record other.map --walk a.walk --waypoints waypoints/level.toml", "another level"),
        ("check other.map --fix --waypoints waypoints/level.toml", "another level"),
        ("convert waypoints/other.toml waypoints/level.toml", "another level"),
        ("generate LEVEL --class dog --waypoints waypoints/level.toml --fresh", "class `point`"),
        ("convert a.csv waypoints/level.toml", "class `point`"),
        ("convert a.csv waypoints/level.toml --to json", "a waypoint file"),
    ];
    for (line, words) in refusals {
        project.run(line).exits(2).complains(&["not overwritten", words]);
    }
    project.write("a.lua", "print(waypoints.save('waypoints/level.toml'))");
    project.run("run other.map a.lua").says(&["nil", "another level"]);
    project.write("a.lua", "print(io.open('waypoints/level.toml', 'w'))");
    project.run("run other.map a.lua").says(&["nil", "another level"]);
    project.check("assert(not waypoints.save('waypoints/level.toml', { class = 'dog' }))");
    assert_eq!(project.read(GRAPH), original);
}

#[test]
fn a_file_that_is_copied_for_a_level_or_names_none_becomes_its_own_with_a_backup() {
    let project = linked_rooms();
    let original = project.read(GRAPH);
    project.write("next.map", map_of(PARTED)).write("waypoints/next.toml", &original);
    project.run("generate next.map").exits(0).complains(&["next.backup.toml"]);
    assert!(project.read("waypoints/next.toml").contains("../next.map"));

    let unnamed: String = original.split_inclusive('\n').filter(|line| !line.starts_with("level")).collect();
    project.write(GRAPH, &unnamed).write("b/level.map", map_of(PARTED)).run("generate b/level.map").exits(0);
    assert_eq!(project.read(BACKUP), unnamed);
}
