//! Graphs that people made: reading, checking, editing and saving them.

use super::files::{self, CAMP, GOAL, LADDER, Node, assert_sound, ring, walk};
use super::{bytes_of, nodes_of};
use crate::goldsrc::{DOORWAY, SPAWN, ledge, map};
use crate::project::{Project, Running};
use crate::quake1::{FLOOR, SOLID};

fn two_rooms(nodes: &[Node]) -> Project {
    let project = Project::with_level("a.bsp", map(SPAWN, &[&[&[FLOOR], &DOORWAY[..]].concat()]));
    project.write("a.graph", files::graph(nodes));
    project
}

#[test]
fn a_graph_is_written_as_it_was_read() {
    let mut nodes = ring();
    // One node is in the air, and one link goes through a wall.
    nodes[9].origin[2] += 20.5;
    nodes.push(Node { origin: [600.0, 60.0, 36.0], links: vec![walk(0)], ..Node::default() });
    nodes[0].links.push(walk(10));
    let project = two_rooms(&nodes);
    let whole = files::graph(&nodes);
    let cut = |count: usize| whole[..whole.len() - count].to_vec();
    for bytes in [whole.clone(), cut(4), cut(32), [b"UBOT\x02", &whole[5..]].concat(), files::pwf(&nodes)] {
        for level in ["", "--level LEVEL"] {
            project.write("in", &bytes).run(&format!("convert in direct.graph {level}")).exits(0);
            project.run(&format!("convert in kept.toml {level}")).exits(0);
            project.run(&format!("convert kept.toml kept.graph {level}")).exits(0);
            for written in ["direct.graph", "kept.graph"].map(|name| bytes_of(&project, name)) {
                let (copy, tail) = files::read(&written);
                assert_eq!(
                    (copy, &tail[..8], files::number(&written, 8)),
                    (nodes.clone(), &b"someone\0"[..], 72)
                );
            }
        }
    }
    project.run("convert a.graph b.pwf --level LEVEL").exits(0);
    assert_eq!(bytes_of(&project, "b.pwf"), files::pwf(&nodes));
}

#[test]
fn check_names_what_is_broken_and_fix_mends_the_file() {
    let mut nodes = ring();
    nodes.push(Node { origin: [560.0, 60.0, 36.0], links: vec![walk(9)], ..Node::default() });
    nodes[9].links.push(walk(10));
    nodes[1].links.push(walk(77));
    let project = two_rooms(&nodes);
    let check = "check LEVEL --waypoints a.graph";
    project.run(check).exits(1).says(&["from waypoint 9 to 10", "wall", "waypoint 1: it has a link to 77"]);

    project.run(&format!("{check} --fix")).exits(0).says(&["fixed: removed a link"]);
    assert_eq!(bytes_of(&project, "a.graph.backup"), files::graph(&nodes));
    let mended = nodes_of(&project, "a.graph");
    assert_sound(&mended);
    for (old, new) in ring().iter().zip(&mended) {
        assert_eq!((old.origin, old.flags, old.camp), (new.origin, new.flags, new.camp));
        assert_eq!(old.links, new.links[..old.links.len()]);
    }
    assert!(mended[9].links.iter().all(|link| link.to != 10));
    project.run(check).exits(0).says(&["200 of 200 arrived", "0 errors"]);
}

#[test]
fn fix_cuts_off_none_of_the_authors_nodes() {
    let project = Project::with_level("a.bsp", map(SPAWN, &[&[FLOOR, ledge(70.0)]]));
    let mut nodes = ring();
    nodes[0].links.push(walk(10));
    nodes.push(Node { origin: [760.0, 256.0, 106.0], links: vec![walk(0)], ..Node::default() });
    project.write("a.graph", files::graph(&nodes));
    project.run("check LEVEL --waypoints a.graph --fix").exits(1).complains(&["kept 1 broken link"]);
    assert_eq!(nodes_of(&project, "a.graph")[10].origin, nodes[10].origin);
}

#[test]
fn another_maps_graph_is_not_changed() {
    let project = Project::with_level(
        "a.bsp",
        map(SPAWN, &[&[FLOOR, (SOLID, [300.0, 0.0, 0.0], [500.0, 512.0, 300.0])]]),
    );
    project.write("a.graph", files::graph(&ring()));
    project.run("check LEVEL --waypoints a.graph --fix").exits(2).complains(&["another level's graph"]);
    project.run("convert a.graph b.graph --level LEVEL").exits(2).complains(&["another map's graph"]);
    assert_eq!(bytes_of(&project, "a.graph"), files::graph(&ring()));
    project.script("print(waypoints.save('new.graph'))").says(&["waypost convert"]);
    assert!(!project.path("new.graph").exists());
}

#[test]
fn a_ladders_nodes_are_no_fault() {
    let ladder = (SOLID, [696.0, 240.0, 0.0], [700.0, 272.0, 200.0]);
    let entities = format!(r#"{SPAWN} {{"classname" "func_ladder" "model" "*1"}}"#);
    let project = Project::with_level("a.bsp", map(&entities, &[&[FLOOR, ledge(200.0)], &[ladder]]));
    let mut nodes = ring();
    for (flags, origin) in [
        (LADDER, [683.0, 256.0, 40.0]),
        (LADDER, [683.0, 256.0, 130.0]),
        (LADDER, [683.0, 256.0, 230.0]),
        (0, [760.0, 256.0, 236.0]),
    ] {
        let (last, next) = (if nodes.len() == 10 { 0 } else { nodes.len() - 1 }, nodes.len());
        nodes[last].links.push(walk(next as i16));
        nodes.push(Node { flags, origin, links: vec![walk(last as i16)], ..Node::default() });
    }
    project
        .write("a.graph", files::graph(&nodes))
        .run("check LEVEL --waypoints a.graph")
        .exits(0)
        .says(&["200 of 200 arrived"]);
}

#[test]
fn fix_keeps_a_jump_that_only_the_games_bots_make() {
    let banks =
        [(SOLID, [0.0, 0.0, -16.0], [500.0, 512.0, 0.0]), (SOLID, [700.0, 0.0, -16.0], [1024.0, 512.0, 0.0])];
    let project = Project::with_level("a.bsp", map(SPAWN, &[&banks]));
    let jump = |to, speed| files::Link { to, is_jump: true, velocity: [speed, 0.0, 0.0] };
    let mut nodes = ring();
    nodes[0].links.push(walk(10));
    nodes[1].links.push(jump(11, 100.0));
    nodes.push(Node {
        origin: [510.0, 256.0, 36.0],
        links: vec![walk(0), jump(11, 250.0)],
        ..Node::default()
    });
    nodes.push(Node { origin: [690.0, 256.0, 36.0], links: vec![jump(10, -250.0)], ..Node::default() });
    project
        .write("a.graph", files::graph(&nodes))
        .run("check LEVEL --waypoints a.graph --fix")
        .says(&["from waypoint 1 to 11"]);
    let mended = nodes_of(&project, "a.graph");
    assert!(mended[10].links.contains(&jump(11, 250.0)) && mended[1].links.iter().all(|link| link.to != 11));
}

#[test]
fn edits_are_saved_to_the_file() {
    let project = two_rooms(&ring());
    let edits = "waypoints.tag(7, 'camp') waypoints.move(5, { 60, 256, 0 }) waypoints.remove(9)
        local added = assert(waypoints.add({ 256, 256, 0 }))
        assert(waypoints.link(added, 0) and waypoints.link(added, 8) and waypoints.save())
        assert(waypoints.get(0).tags[1] == 'goal')";
    project.write("edit.lua", edits).run("run LEVEL edit.lua --waypoints a.graph").exits(0);
    let nodes = nodes_of(&project, "a.graph");
    assert_sound(&nodes);
    assert_eq!((nodes[0].flags, nodes[7].flags, &nodes[5].origin[..2]), (GOAL, CAMP, &[60.0, 256.0][..]));
    assert!(nodes[6].links.contains(&ring()[6].links[2]) && nodes[9].origin[..2] == [256.0, 256.0]);
}

#[test]
fn what_the_file_cannot_hold_is_kept_beside_it() {
    let project = two_rooms(&ring());
    let edits = "waypoints.tag(assert(waypoints.add({ 900, 60, 0 })), 'mine') assert(waypoints.save())";
    project
        .write("edit.lua", edits)
        .run("run LEVEL edit.lua --waypoints a.graph")
        .exits(0)
        .complains(&["left out", "a.graph.backup.toml"]);
    assert_eq!(nodes_of(&project, "a.graph"), ring());
    assert!(project.read("a.graph.backup.toml").contains("mine"));
}

#[test]
fn another_programs_save_is_not_overwritten() {
    let project = two_rooms(&ring());
    let mut prompt = Running::start(&project, "repl LEVEL --waypoints a.graph");
    prompt.ask("waypoints.tag(7, 'camp')");
    let mut theirs = ring();
    theirs[8].radius = 96.0;
    project.save("a.graph", files::graph(&theirs));
    assert!(prompt.ask("select(2, waypoints.save())").contains("cannot be merged"));
    assert_eq!(nodes_of(&project, "a.graph"), theirs);
}

#[test]
fn a_cut_or_hostile_file_is_refused() {
    let (graph, pwf) = (files::graph(&ring()), files::pwf(&ring()));
    let with = |bytes: &[u8], at: usize, new: &[u8]| [&bytes[..at], new, &bytes[at + new.len()..]].concat();
    for (name, bytes, words) in [
        ("a.graph", Vec::new(), "is empty"),
        ("a.graph", b"<html>Not found</html>".into(), "no graph of YaPB's"),
        ("a.graph", graph[..10].into(), "byte 10: the file is cut short"),
        ("a.graph", graph[..500].into(), "byte 500: the file is cut short"),
        ("a.graph", with(&graph, 4, &[9]), "version 9"),
        ("a.graph", with(&graph, 8, &[2]), "holds no graph"),
        ("a.graph", with(&graph, 12, &[255; 4]), "4294967295 nodes"),
        ("a.graph", with(&graph, 20, &[255; 4]), "byte 20"),
        ("a.graph", with(&graph, 24, &[0x0f, 0xff, 0xff, 0xff, 0xff]), "byte 24"),
        ("a.graph", with(&graph, 35, &f32::NAN.to_le_bytes()), "node 0: its origin"),
        ("a.pwf", pwf[..700].into(), "it has 3 of its 10 nodes"),
        ("a.pwf", with(&pwf, 8, &[5]), "version 5"),
    ] {
        Project::with_level(name, bytes).run("check LEVEL").exits(2).complains(&[name, words]);
    }
}
