//! `waypost convert`.

use std::collections::BTreeMap;

use crate::bsp::{Brush, LAVA, SOLID, bsp};
use crate::fixtures::{TERRACE, pad, teleporter};
use crate::project::Project;

fn exported(project: &Project, game: &str) -> [String; 3] {
    project.run(&format!("generate LEVEL --class {game} --fresh --waypoints a.toml")).exits(0);
    project.run(&format!("convert a.toml a.waypoints --level LEVEL --to {game}")).exits(0);
    ["", ".cache", ".hardwired"].map(|ending| project.read(&format!("a.waypoints{ending}")))
}

#[test]
fn a_nexuiz_cache_names_only_the_files_points_and_triggers_are_hardwired() {
    let [points, cache, hardwired] = exported(&teleporter("700 200 288", TERRACE), "nexuiz");
    let lines: Vec<_> = points.lines().collect();
    assert!(lines.chunks(3).all(|entry| entry[0] == entry[1] && entry[2] == "0"));
    assert!(cache.lines().flat_map(|line| line.split('*')).all(|end| lines.contains(&end)));
    let mut counts = BTreeMap::<_, usize>::new();
    cache
        .lines()
        .chain(hardwired.lines())
        .for_each(|line| *counts.entry(line.split_once('*').unwrap().0).or_default() += 1);
    assert!(counts.values().all(|&count| count <= 32));
    // The middle of the trigger, the exit as the game has it, and the item's own point.
    for words in ["*'456.0 200.0  48.0'", "'700.0 200.0 288.0'*", "*'900.0 200.0 280.0'"] {
        assert!(hardwired.contains(words), "{words}: {hardwired}");
    }
}

#[test]
fn an_export_comes_back_with_its_kinds() {
    for game in ["nexuiz", "xonotic"] {
        let project = pad("640 200 400", &[]);
        let [points, cache, _] = exported(&project, game);
        assert_eq!(
            [points, cache].map(|text| text.starts_with("//WAYPOINT_VERSION 1.04\n")),
            [game == "xonotic"; 2]
        );
        project.run("convert a.waypoints b.toml --level LEVEL").exits(0).says(&["pad"]);
        assert!(project.read("b.toml").contains(&format!("class = \"{game}\"")));
        for graph in ["b.toml", "a.waypoints"] {
            project
                .run(&format!("route LEVEL 100,200,0 prize --waypoints {graph}"))
                .exits(0)
                .says(&["pad to"]);
        }
        let before = project.read("a.waypoints");
        project.run("generate LEVEL --waypoints a.waypoints --fresh").exits(2).complains(&["another game's"]);
        assert_eq!(project.read("a.waypoints"), before);
    }
}

fn entity(class: &str, origin: &str) -> String {
    format!(r#"{{ "classname" "{class}" "origin" "{origin}" }}"#)
}

const FLOOR: Brush = (SOLID, [0.0, 0.0, -16.0], [1000.0, 400.0, 0.0]);

#[test]
fn a_link_goes_into_the_teleporter_that_it_uses_whichever_it_aims_at() {
    let gate = |z| [(SOLID, [440.0, 168.0, z], [472.0, 232.0, z + 96.0])];
    let entities = r#"{ "classname" "trigger_teleport" "model" "*1" "target" "near" }
        { "classname" "trigger_teleport" "model" "*2" "target" "far" }
        { "classname" "target_position" "targetname" "near" "origin" "700 200 288" }
        { "classname" "target_position" "targetname" "far" "origin" "900 300 288" }"#;
    let items = entity("item_armor", "300 200 16") + &entity("item_armor", "800 200 272");
    let level = bsp(&[&[FLOOR, TERRACE], &gate(0.0), &gate(500.0)], &[], &(items + entities));
    let project = Project::with_level("level.bsp", level);
    project.write(
        "a.toml",
        "version = 1\nclass = 'nexuiz'\nwaypoints = [
           { id = 1, pos = [390, 200, 0], links = [{ to = 2, kind = 'teleport', via = [456, 200, 500], forced = true }] },
           { id = 2, pos = [740, 200, 256] },\n]",
    );
    project.run("convert a.toml a.waypoints --level LEVEL").exits(0);
    let hardwired = project.read("a.waypoints.hardwired");
    assert!(
        hardwired.contains("*'456.0 200.0  48.0'") && !hardwired.contains("*'456.0 200.0 548.0'"),
        "{hardwired}"
    );
}

#[test]
fn the_waypoint_that_the_game_makes_for_a_flag_is_linked() {
    let places = entity("info_player_deathmatch", "100 200 32") + &entity("item_flag_team1", "603 207 40");
    let project = Project::with_level("level.bsp", bsp(&[&[FLOOR]], &[], &places));
    let [.., hardwired] = exported(&project, "nexuiz");
    assert!(
        hardwired.contains("*'603.0 207.0  24.0'") && hardwired.contains("'603.0 207.0  24.0'*"),
        "{hardwired}"
    );
}

#[test]
fn no_link_leads_to_an_item_that_the_games_bots_would_back_away_from() {
    // The last item lies at the floor's end, where a bot sees the pit ahead.
    let row = (0..12).map(|n| entity("item_armor", &format!("{} 200 16", 100 + 40 * n)));
    let places = row.collect::<String>()
        + &entity("item_armor", "980 200 16")
        + &entity("info_player_start", "50 100 32");
    let pit = (SOLID, [1000.0, 0.0, -216.0], [1400.0, 400.0, -200.0]);
    let lava = (LAVA, [1000.0, 0.0, -200.0], [1400.0, 400.0, -100.0]);
    for (world, is_linked) in [(&[FLOOR, pit][..], true), (&[FLOOR, pit, lava], false)] {
        let [.., hardwired] =
            exported(&Project::with_level("level.bsp", bsp(&[world], &[], &places)), "nexuiz");
        assert_eq!(hardwired.contains("*'980.0 200.0  24.0'"), is_linked, "{hardwired}");
    }
}

#[test]
fn what_a_format_cannot_hold_is_said() {
    let project = pad("640 200 400", &[]);
    project.check(
        "local a, b = waypoints.add({ 100, 100, 0 }), waypoints.add({ 900, 100, 256 })
         waypoints.define_kind('rope', { travel = print }) waypoints.link(a, b, { kind = 'rope' }) waypoints.tag(a, 'x') waypoints.save()",
    );
    let convert = |rest: &str| project.run(&format!("convert waypoints/level.toml {rest}"));
    convert("a.waypoints --level LEVEL").exits(0).complains(&["2 rope links", "1 tags", "class `quake3`"]);
    convert("a.waypoints").exits(0).complains(&["all links", "--level"]);
    convert("a.json").exits(0);
    let graph: serde_json::Value = serde_json::from_str(&project.read("a.json")).unwrap();
    assert_eq!(
        graph["waypoints"][0],
        serde_json::json!({ "id": 1, "pos": [100.0, 100.0, 0.0], "tags": ["x"] })
    );
    assert!(graph["version"] == 1 && graph["class"] == "quake3" && graph["links"][1]["kind"] == "rope");
    convert("a.txt").exits(2).complains(&["--to"]);
    convert("waypoints/level.toml").exits(2).complains(&["the input too"]);
    convert("level.bsp --to toml").exits(2).complains(&["level.bsp"]);
}

#[test]
fn a_games_file_is_read_as_people_save_it_or_refused_with_the_line() {
    let project = Project::on("");
    let points =
        "\u{feff}'10.0 0.0 24.0'\r\n'10.0 0.0 24.0'\r\n0\r\n\r\n'0.0 0.0 20.0'\r\n'40.0 40.0 28.0'\r\n0 \r\n";
    project
        .write("a.waypoints", points)
        .write("a.waypoints.hardwired", "// up\n'10.0 0.0 24.0'*'20.0 20.0 24.0'\n");
    project.run("convert a.waypoints a.toml").exits(0).says(&["2 waypoints and 1 links"]);
    assert!(
        project.read("a.toml").contains("pos = [20.0, 20.0, 0.0]")
            && project.read("a.toml").contains("unproved")
    );
    for (name, text, words) in [
        ("a.waypoints.cache", "'1 2 3' '4 5 6'", "a.waypoints.cache: line 1: a link is two positions"),
        ("a.waypoints", "'1 2 3'\n'1 2 3'", "a.waypoints: line 2: the file is cut short"),
        ("a.waypoints", "'1 2 3'\n'1 nan 3'\n0", "line 2: `'1 nan 3'` is not a position"),
    ] {
        project.write(name, text).run("convert a.waypoints a.toml").exits(2).complains(&[words]);
    }
    project.run("convert none.toml a.json").exits(2).complains(&["none.toml"]);
}
