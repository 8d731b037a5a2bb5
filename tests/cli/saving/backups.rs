//! A write that drops what a person made keeps the old file beside it.

use super::{BACKUP, GRAPH, PARTED, all_kept, linked_rooms};
use crate::project::{Project, Running, map_of};

#[test]
fn whatever_drops_part_of_a_graph_keeps_it_and_names_the_copy() {
    let lines = [
        "generate LEVEL --fresh",
        "generate LEVEL --budget 1",
        "record LEVEL --walk a.walk --fresh",
        "run LEVEL clear.lua",
        "run LEVEL load.lua",
        "convert small.toml waypoints/level.toml",
    ];
    for line in lines {
        let project = linked_rooms();
        let before = project.read(GRAPH);
        project
            .write("a.walk", "7.5 2.5 0")
            .write("small.toml", "version = 1\nclass = 'point'\nwaypoints = []");
        project.write("clear.lua", "waypoints.clear() waypoints.save()");
        project.write("load.lua", "waypoints.load('small.toml') waypoints.save()");
        project.run(line).exits(0).complains(&[BACKUP]);
        assert_eq!(project.read(BACKUP), before, "{line}");
        assert_ne!(project.read(GRAPH), before, "{line}");
    }
}

#[test]
fn late_in_a_run_a_save_that_drops_most_hand_work_still_keeps_it() {
    let project = linked_rooms();
    project.check(
        "waypoints.remove(4) waypoints.save()
         waypoints.tag(waypoints.add({ 0.5, 2.5, 0 }), 'later') waypoints.remove(3) waypoints.save()
         waypoints.clear() waypoints.save()",
    );
    assert_eq!(project.names_in("waypoints"), ["level.backup-2.toml", "level.backup.toml", "level.toml"]);
    assert!(project.read("waypoints/level.backup-2.toml").contains("later"));
}

#[test]
fn a_script_that_writes_a_graphs_file_by_itself_leaves_a_copy() {
    for call in ["io.open(path, 'w')", "os.remove(path)", "os.rename('other.txt', path)"] {
        let project = linked_rooms();
        let before = project.read(GRAPH);
        project
            .write("other.txt", "")
            .check(&format!("local path = '{GRAPH}' assert({call})"))
            .complains(&[BACKUP]);
        assert_eq!(project.read(BACKUP), before);
    }
}

#[test]
fn a_graph_that_is_made_anew_elsewhere_is_not_mixed_with_unsaved_edits() {
    let project = linked_rooms();
    let mut running = Running::prompt(&project, "waypoints.tag(2, 'ours')");
    project
        .write("a.walk", "0.5 2.5 0\nmark\n0.5 3.25 0\nmark")
        .run("record LEVEL --walk a.walk --fresh")
        .exits(0);
    running.notes("level.theirs.toml", 1);
    assert_eq!(
        running.ask("waypoints.count(), waypoints.get(2).pos, waypoints.get(2).tags[1]"),
        "4\tvec(1.5, 4.5, 0)\tours"
    );
}

#[test]
fn fixing_and_the_demo_keep_a_copy_too() {
    let project = linked_rooms();
    let before = project.read(GRAPH);
    project.write("level.map", map_of(PARTED)).run("check LEVEL --fix").complains(&[BACKUP]);
    assert_eq!(project.read(BACKUP), before);

    let project = Project::depot();
    project.check("waypoints.tag(waypoints.add({ 15, 0, 17 }), 'mine') waypoints.save()");
    project.run("demo --into .").exits(0).complains(&["depot.backup.toml"]);
    assert!(project.read("waypoints/depot.backup.toml").contains("mine"));
}

#[test]
fn a_write_that_drops_nothing_makes_no_copy() {
    let project = linked_rooms();
    project.write("a.walk", "0.5 2.5 0\n0.5 3.5 0");
    project.check("waypoints.tag(2, 'more') waypoints.move(4, { 7.5, 1.5, 0 }) waypoints.save()");
    for line in ["generate LEVEL", "record LEVEL --walk a.walk", "check LEVEL --fix"] {
        project.run(line).exits(0);
    }
    assert_eq!(project.names_in("waypoints"), ["level.toml"]);
    for _ in 0..3 {
        project.run("generate LEVEL --fresh").exits(0);
    }
    assert_eq!(project.names_in("waypoints"), ["level.backup.toml", "level.toml"]);
}

#[test]
fn copies_are_bounded_and_those_with_hand_work_go_last() {
    let project = linked_rooms();
    for round in 0..16 {
        let tag = if round == 2 { "waypoints.tag(id, 'precious')" } else { "" };
        project.check(&format!(
            "waypoints.clear() local id = waypoints.add({{ 1, 1, 0 }}, {{ hand = false }}) {tag} waypoints.save()"
        ));
    }
    assert_eq!(project.names_in("waypoints").len(), 1 + 8);
    assert!(project.read(BACKUP).contains("mine") && all_kept(&project).contains("precious"));
    assert!(project.path("waypoints/level.backup-16.toml").exists());
}

#[test]
fn an_export_keeps_each_file_that_it_replaces() {
    let project = linked_rooms();
    let exports: [(_, &[_]); 4] = [
        ("m.waypoints", &["m.waypoints", "m.waypoints.hardwired", "m.waypoints.cache"]),
        ("m.csv", &["m.csv"]),
        ("m.bot", &["m.bot"]),
        ("m.json", &["m.json"]),
    ];
    for (output, written) in exports {
        for name in written {
            project.write(name, format!("// {name}, by hand"));
        }
        let line = format!("convert waypoints/level.toml {output}");
        let outcome = project.run(&line).exits(0);
        for name in written {
            assert!(outcome.err.contains(&format!("{name}.backup")), "{}", outcome.err);
            assert_eq!(project.read(&format!("{name}.backup")), format!("// {name}, by hand"));
        }
        assert!(!project.run(&line).exits(0).err.contains("kept"), "the same export again drops nothing");
    }
}

#[test]
fn a_picture_replaces_its_own_earlier_ones_and_keeps_any_other() {
    for name in ["a.png", "a.svg"] {
        let project = linked_rooms();
        let draw = |goal: u32| project.run(&format!("route LEVEL 1 {goal} --picture {name}")).exits(0).err;
        assert_eq!([draw(2), draw(3)], ["", ""]);
        let mut picture = std::fs::read(project.path(name)).unwrap();
        if name == "a.png" {
            let mut reader = png::Decoder::new(std::io::Cursor::new(&picture)).read_info().unwrap();
            reader.finish().unwrap();
            assert!(reader.info().uncompressed_latin1_text[0].text.starts_with("Waypost"));
        }
        picture[100] ^= 1;
        project.write(name, &picture);
        assert!(draw(4).contains(&format!("{name}.backup")));
        assert_eq!(std::fs::read(project.path(&format!("{name}.backup"))).unwrap(), picture);
    }
}

#[test]
fn each_conflict_keeps_its_own_copy_of_their_file() {
    let project = linked_rooms();
    let mut running = Running::prompt(&project, "");
    for (id, x, copy) in [(1, 1, "level.theirs.toml"), (4, 7, "level.theirs-2.toml")] {
        running.ask(&format!("waypoints.move({id}, {{ {x}, 1, 0 }})"));
        project.check(&format!("waypoints.move({id}, {{ {x}, 2.25, 0 }}) waypoints.save()"));
        running.notes(copy, 1);
        running.ask("waypoints.save()");
    }
    assert!(project.read("waypoints/level.theirs.toml").contains("[1.0, 2.25, 0.0]"));
    assert!(project.read("waypoints/level.theirs-2.toml").contains("[7.0, 2.25, 0.0]"));
    assert!(!project.read(GRAPH).contains("2.25"));
}

#[test]
fn their_waypoint_keeps_its_new_id_through_a_second_merge() {
    let project = linked_rooms();
    let mut running = Running::prompt(&project, "waypoints.add({ 0.5, 2.5, 0 })");
    project.check("waypoints.add({ 8.5, 2.5, 0 }) waypoints.save()");
    running.notes("now has both", 1);
    project
        .check("waypoints.tag(5, 'east') waypoints.link(5, waypoints.add({ 8.5, 3.5, 0 })) waypoints.save()");
    running.notes("now has both", 2);
    let state =
        "#waypoints.get(5).tags, waypoints.get(6).tags[1], waypoints.get(6).links[1].to, waypoints.count()";
    assert_eq!(running.ask(state), "0\teast\t7\t7");
    assert!(!running.err().contains("conflict"));
}
