//! Waypoint files: what they keep, and what is never lost.

use crate::project::{Project, TWO_ROOMS, map_of, wait_until, walk_through};

const GRAPH: &str = "waypoints/depot.toml";
const VERSION_1: &str = include_str!("../fixtures/waypoints-v1.toml");
const VERSION_2: &str = include_str!("../fixtures/waypoints-v2.toml");

#[test]
fn a_new_process_saves_the_same_bytes_and_finds_the_same_routes() {
    let project = Project::depot();
    let routes = "for _, a in ipairs(level.places()) do for _, b in ipairs(level.places()) do
                    local route = waypoints.route(a, b) print(route.cost, table.concat(route.ids, ' '))
                  end end";
    let edit = "waypoints.tag(waypoints.add({ 20.123456789, 0, 15 }), 'é\\0\\127') waypoints.process() waypoints.prune()";
    let before = project.check(&format!("{edit} waypoints.save() {routes}")).out;
    let saved = project.read(GRAPH);
    let after = project.check(&format!("waypoints.save() {routes}"));
    assert_eq!((after.out, after.err, project.read(GRAPH)), (before, String::new(), saved));
}

/// The level that the fixtures are for.
fn ledge() -> Project {
    Project::built(&[
        ("Floor", [0.0, -1.0, 0.0], [20.0, 0.0, 6.0]),
        ("Ledge", [10.0, 0.0, 0.0], [20.0, 0.7, 6.0]),
    ])
}

#[test]
fn format_version_1_opens_whole_and_only_gains_the_keys_of_version_2() {
    let project = ledge();
    let opened = project.write("waypoints/level.toml", VERSION_1).check("assert(waypoints.save())");
    assert_eq!(opened.err, "");
    let saved = project.read("waypoints/level.toml").replace("version = 2", "version = 1");
    let lines = saved.lines().filter(|line| !line.starts_with("level = "));
    let without_proofs = lines.map(|line| match line.split_once(", proof = ") {
        Some((row, _)) => format!("{row} }},\n"),
        None => format!("{line}\n"),
    });
    assert_eq!(String::from_iter(without_proofs), VERSION_1);
    project.check(
        "assert(bots.spawn({ 1, 0, 3 }):move_to(7) == 'arrived' and waypoints.add({ 1, 0, 1 }) == 10)",
    );
}

#[test]
fn format_version_2_opens_whole_with_its_unsaved_edits() {
    let project = ledge();
    project.write("waypoints/level.toml", VERSION_2).check(
        "assert(waypoints.get(10).closed[1].to == 1 and not waypoints.get(2).hand and waypoints.save())",
    );
    assert_eq!(project.read("waypoints/level.toml"), VERSION_2);
    project.write("waypoints/level.unsaved.toml", include_str!("../fixtures/waypoints-v2.unsaved.toml")).check(
        "waypoints.tag(4, 'since')
         assert(waypoints.restore() and waypoints.get(11) and not waypoints.get(7) and waypoints.get(4).tags[1] == 'since')",
    );
}

#[test]
fn a_file_cut_short_anywhere_is_refused_and_left_alone() {
    let project = Project::depot();
    let whole = project.write("a.walk", "5 0 15").read(GRAPH);
    let line_ends = whole.trim_end().match_indices('\n').map(|(at, _)| at + 1);
    for length in line_ends.take(9).chain((0..whole.len() - 2).step_by(397)) {
        project.write(GRAPH, &whole[..length]);
        let line = format!("depot.toml: line {}: ", whole[..length].trim_end().lines().count().max(1));
        project.run("record LEVEL --walk a.walk").exits(2).complains(&[&line, "cut short"]);
        project.run("record LEVEL --walk a.walk --fresh").exits(2);
        assert_eq!(project.read(GRAPH), whole[..length]);
    }
}

/// A detector takes these tags for Big5 or Shift JIS.
#[test]
fn a_windows_1252_file_keeps_its_characters() {
    for tag in ["5 µs", "90°"] {
        let rows: String =
            (1..=500).map(|id| format!("{{ id = {id}, pos = [{id}, 0, 0], tags = ['{tag}'] }},\n")).collect();
        let text = format!("version = 1\nclass = 'human'\nwaypoints = [\n{rows}]");
        let project = Project::on("");
        project
            .write("a.toml", encoding_rs::WINDOWS_1252.encode(&text).0)
            .run("convert a.toml b.toml")
            .exits(0);
        assert_eq!(project.read("b.toml").matches(tag).count(), 500);
    }
}

#[test]
fn a_bad_graph_is_refused_with_the_line_and_the_cause() {
    let faults = [
        ("version = 1", "version = 3", "line 1: the format version is 3"),
        ("\"human\"", "\"humane\"", "line 2: unknown class `humane`; did you mean `human`?"),
        ("[8.0, 0.0, 3.0]", "[8.0, nan, 3.0]", "line 8: the position [8.0, NaN, 3.0]"),
        ("id = 7", "id = 4", "line 10: there is already a waypoint 4"),
        (
            "links = [2]",
            "links = [5]",
            "line 7: the link from waypoint 1 to 5 leads to a waypoint that is not in the file",
        ),
        ("cost = 0.9", "cost = -1", "line 9: the link from waypoint 4 to 2 has a `cost` of -1"),
        ("\"drop\"", "\"dorp\"", "line 9: unknown variant `dorp`, expected one of `walk`, `drop`"),
        ("\"drop\"", "\"dorp\"", "did you mean `drop`?"),
        ("last_id", "<<<<<<< HEAD\nlast_id", "line 4: a merge has left a conflict"),
        ("tags =", "tag =", "line 7: unknown field `tag`, expected one of `id`, `pos`, `hand`, `tags`"),
        ("tags =", "tag =", "did you mean `tags`?"),
    ];
    for (good, bad, words) in faults {
        Project::depot()
            .write(GRAPH, VERSION_1.replace(good, bad))
            .script("")
            .exits(2)
            .complains(&["depot.toml", words]);
    }
}

#[test]
fn a_changed_level_has_its_links_proved_again() {
    let project = Project::drawn(TWO_ROOMS);
    project.check("waypoints.add({ 0.5, 0.5, 0 }) waypoints.add({ 0.5, 4.5, 0 }) waypoints.add({ 8.5, 4.5, 0 }) waypoints.process() waypoints.save()");
    project.write("level.map", map_of(&TWO_ROOMS.replace(".........", "....@....")));
    let words = [
        "warning: waypoints",
        "level.toml",
        "2 of 4 are broken",
        "from waypoint 2 to 3, at (4, 4.5, 0) a wall",
    ];
    project.check("assert(waypoints.route(1, 2) and not waypoints.route(1, 3))").complains(&words);
}

#[test]
fn another_levels_graph_is_named_and_not_overwritten() {
    let (project, foreign) = (Project::drawn(TWO_ROOMS), Project::depot().read(GRAPH));
    project
        .write("other.toml", &foreign)
        .write("a.walk", "0.5 0.5 0")
        .write("a.lua", "assert(not waypoints.save())");
    project
        .run("run LEVEL a.lua --waypoints other.toml")
        .exits(0)
        .complains(&["warning: other.toml", "another level"]);
    project.run("record LEVEL --walk a.walk --waypoints other.toml").exits(2).complains(&["not overwritten"]);
    assert_eq!(project.read("other.toml"), foreign);
}

#[test]
fn a_second_class_gets_a_file_of_its_own() {
    let project = Project::depot();
    let human = project.read(GRAPH);
    project
        .write("config/waypost.toml", "classes.dog.height = 0.8")
        .write("a.walk", walk_through(&[[5.0, 0.0, 15.0], [9.0, 0.0, 15.0]]));
    project.run("record LEVEL --walk a.walk --class dog").exits(0).says(&["depot.dog.toml"]);
    project.check("assert(waypoints.count({ class = 'dog' }) == 1 and waypoints.count() > 30)");
    project.write("a.lua", "print(level.class().name, waypoints.count({ class = 'human' }) > 30)");
    project.run("run LEVEL a.lua --class dog").exits(0).says(&["dog\ttrue"]);
    project.run("run LEVEL a.lua --waypoints waypoints/depot.dog.toml").exits(0).says(&["dog\t"]);
    assert_eq!(project.read(GRAPH), human);
}

#[test]
fn a_process_killed_while_saving_leaves_a_whole_file() {
    let project = Project::depot();
    let original = project.read(GRAPH);
    project.write("a.lua", "local id = waypoints.all()[1].id for n = 1, math.huge do waypoints.tag(id, 'n' .. n) waypoints.save() wait() end");
    for round in 0..15 {
        project.write(GRAPH, &original);
        let mut child = project.command("run LEVEL a.lua").spawn().unwrap();
        wait_until("it has saved", || {
            let text = project.read(GRAPH);
            assert!(text.ends_with("},\n]\n"));
            text != original
        });
        std::thread::sleep(std::time::Duration::from_micros(round * 130));
        child.kill().unwrap();
        child.wait().unwrap();
        project.check("assert(waypoints.count() > 30)");
    }
}
