//! Xonotic's files, where they differ from Nexuiz's.

use crate::bsp::{SOLID, bsp};
use crate::fixtures::{TERRACE, pad, teleporter};
use crate::project::Project;

const HEADER: &str = "//WAYPOINT_VERSION 1.04\n";

/// Waypoints along the x axis, each with its flags.
fn points(row: &[(i32, u32)]) -> String {
    let entries = row.iter().map(|(x, flags)| format!("'{x} 200 24'\n'{x} 200 24'\n{flags}\n"));
    HEADER.to_string() + &entries.collect::<String>()
}

fn flags(text: &str) -> Vec<&str> {
    text.lines().filter(|line| !line.starts_with(['/', '\''])).collect()
}

fn generated_cache(project: &Project) -> String {
    project.run("generate LEVEL --class xonotic --waypoints a.toml").exits(0);
    project.run("convert a.toml a.waypoints --level LEVEL --to xonotic").exits(0);
    project.read("a.waypoints.cache")
}

#[test]
fn only_xonotics_hardwired_links_may_end_5_units_from_a_waypoint() {
    let row = points(&[(0, 0), (200, 0)]);
    for (text, links, z, count) in [
        (&row[..], "a.waypoints.hardwired", 28.5, 2),
        (&row[..], "a.waypoints.hardwired", 29.5, 3),
        (&row[..], "a.waypoints.cache", 28.5, 3),
        (&row[HEADER.len()..], "a.waypoints.hardwired", 28.5, 3),
    ] {
        let project = Project::with_level("a.waypoints", text);
        project.write(links, format!("'0 200 {z}'*'200 200 24'\n"));
        assert_eq!(
            project.run("convert LEVEL a.json --json").exits(0).json()["waypoints"],
            count,
            "{links} {z}"
        );
    }
}

#[test]
fn flags_come_back_with_the_links_that_the_game_would_not_make() {
    let project = Project::with_level("a.waypoints", points(&[(0, 16384), (200, 0), (400, 4096), (600, 0)]));
    project.write("a.waypoints.hardwired", "*'0 200 24'*'200 200 24'\n");
    project.write("a.waypoints.cache", "'200 200 24'*'400 200 24'\n'600 200 24'*'200 200 24'\n");
    project.run("convert LEVEL a.toml").exits(0);
    assert!(!project.run("convert a.toml b.waypoints --to xonotic").exits(0).err.contains("props"));
    assert_eq!(flags(&project.read("b.waypoints")), ["16384", "0", "4096", "0"]);
    assert_eq!(
        project.read("b.waypoints.hardwired"),
        "*'  0.0 200.0  24.1'*'200.0 200.0  24.1'\n'200.0 200.0  24.1'*'400.0 200.0  24.1'\n"
    );
    project.run("convert a.toml c.waypoints --to nexuiz").exits(0).complains(&["`xonotic_flags`"]);
    assert_eq!(flags(&project.read("c.waypoints")), ["0"; 4]);
}

#[test]
fn a_crouch_waypoint_keeps_its_flag_under_a_roof_too_low_to_stand() {
    let floor = (SOLID, [0.0, 0.0, -16.0], [1000.0, 400.0, 0.0]);
    let roof = (SOLID, [400.0, -50.0, 56.0], [600.0, 450.0, 900.0]);
    let items = r#"{ "classname" "item_armor" "origin" "100 200 16" } { "classname" "item_armor" "origin" "900 200 16" }"#;
    let project = Project::with_level("level.bsp", bsp(&[&[floor, roof]], &[], items));
    project.write("a.waypoints", points(&[(300, 0), (500, 4096), (700, 0)]));
    let links =
        [(300, 500), (500, 700), (700, 500), (500, 300)].map(|(a, b)| format!("'{a} 200 24'*'{b} 200 24'\n"));
    project.write("a.waypoints.cache", links.concat());
    project.run("convert a.waypoints b.waypoints --level LEVEL --to xonotic").exits(0);
    assert!(project.read("b.waypoints").contains("'500.0 200.0  24.3'\n4096\n"));
    assert!(project.read("b.waypoints.cache").contains("'500.0 200.0  24.3'*'700.0 200.0  24.3'"));
}

#[test]
fn a_generated_crouch_link_is_exported_as_a_crouch_waypoint() {
    let floor = (SOLID, [0.0, 0.0, -16.0], [1000.0, 400.0, 0.0]);
    let roof = (SOLID, [400.0, -50.0, 56.0], [600.0, 450.0, 900.0]);
    let places = r#"{ "classname" "info_player_deathmatch" "origin" "100 200 32" } { "classname" "item_armor" "origin" "900 200 16" }"#;
    let project = Project::with_level("level.bsp", bsp(&[&[floor, roof]], &[], places));
    project.run("generate LEVEL --class xonotic --waypoints a.toml").exits(0).says(&["crouch"]);
    project.run("convert a.toml a.waypoints --level LEVEL --to xonotic").exits(0);
    assert!(project.read("a.waypoints").contains("\n4096\n"));
}

#[test]
fn an_export_with_no_level_leaves_no_cache_that_the_game_would_accept() {
    let project = pad("640 200 400", &[]);
    let old_cache = generated_cache(&project);
    project
        .run("convert a.toml a.waypoints --to xonotic")
        .exits(0)
        .complains(&["a.waypoints.cache as it was"]);
    let cache = project.read("a.waypoints.cache");
    assert!(cache.lines().any(|line| !line.starts_with("//") && !line.contains('*')), "{cache}");
    // The game keeps a cache of its own, and trusts it while the times agree.
    let old_time = old_cache.lines().find(|line| line.starts_with("//WAYPOINT_TIME")).unwrap();
    assert!(!project.read("a.waypoints").contains(old_time));
    project.run("convert a.waypoints b.toml").exits(0);
}

#[test]
fn a_teleporters_exit_is_on_the_floor_and_its_box_is_lower() {
    // One destination is in the air, and the other too low for a player to fit.
    for destination in ["700 200 340", "700 200 270"] {
        let cache = generated_cache(&teleporter(destination, TERRACE));
        for words in ["*'456.0 200.0  37.5'", "'700.0 200.0 280.0'*"] {
            assert!(cache.contains(words), "{words}: {cache}");
        }
    }
}

#[test]
fn a_pads_landing_is_tossed_from_its_target_and_dropped_to_the_floor() {
    // The box flies level from the target into the screen, and falls at its foot.
    let screen = (SOLID, [720.0, 0.0, 256.0], [730.0, 300.0, 900.0]);
    let project = pad("640 200 400", &[screen]);
    let cache = generated_cache(&project);
    let landing = cache.lines().find_map(|line| line.strip_prefix("'400.0 200.0  -6.5'*")).unwrap();
    assert_eq!(landing, "'702.9 200.0 280.1'");
    assert!(cache.contains(&format!("{landing}*")) && project.read("a.waypoints").contains(landing));
}

#[test]
fn no_link_names_the_box_of_a_pad_that_fires_straight_up() {
    let cache = generated_cache(&pad("400 200 520", &[]));
    assert!(!cache.contains("-6.5'"), "{cache}");
}
