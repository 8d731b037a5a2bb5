//! Which format a waypoint file is taken to have.

use super::{CSV, JSON};
use crate::project::{DEPOT, Project};

#[track_caller]
fn assert_waypoints(name: &str, text: &str, count: usize) {
    let outcome = Project::with_level(name, text).run("check LEVEL --json");
    assert_ne!(outcome.code, Some(2), "{name}: {}", outcome.err);
    assert_eq!(outcome.json()["waypoints"], count, "{name}");
}

#[test]
fn a_word_inside_a_file_does_not_change_its_format() {
    for name in ["a.json", "unnamed"] {
        assert_waypoints(name, &JSON.replace("[\"a\"]", "[\"asset\", \"tilewidth\", \"layers\"]"), 2);
        assert_waypoints(name, &JSON.replace("\"by\"", "\"asset\""), 2);
        assert_waypoints(name, &JSON.replace("\"waypoints\"", "\"w\\u0061ypoints\""), 2);
    }
    for title in ["'Crash' by Ann", "version = 2\nwaypoints = all", "[Crash]"] {
        let project = Project::with_level("a.csv", format!("{title}\n{CSV}"));
        project.run("convert LEVEL out.csv").exits(0);
        assert_eq!(project.read("out.csv"), CSV);
    }
}

#[test]
fn a_level_that_mentions_waypoints_is_a_level() {
    let gltf = std::fs::read_to_string(DEPOT).unwrap();
    for extra in [r#"{"extras": {"waypoints": []},"#, r#"{"waypoints": [],"#] {
        let project = Project::with_level("a.json", gltf.replacen('{', extra, 1));
        assert!(project.run("route LEVEL 9,0,23 9,0,22 --json").exits(0).json()["length"].is_number());
    }
    let room =
        format!("{}\n[[notes]]\nversion = 1\nwaypoints = 2\n", include_str!("../../../maps/stairs.toml"));
    Project::with_level("a.toml", room).run("check LEVEL").exits(2).complains(&["unknown field `notes`"]);
}

#[test]
fn an_extension_is_enough_and_a_damaged_file_gets_its_own_readers_message() {
    assert_waypoints("a.csv", "0\n", 0);
    assert_waypoints("a.csv", "2\n0 0 0\n9 0 0\n", 2);
    assert_waypoints("a.bot", "$B::Count = 0;", 0);
    let toml = include_str!("../../fixtures/waypoints-v1.toml");
    for text in [&JSON[..JSON.len() - 30], &toml[..toml.len() - 30]] {
        Project::with_level("unnamed", text).run("check LEVEL").exits(2).complains(&["line", "cut short"]);
    }
}
