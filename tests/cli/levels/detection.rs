//! How a level's format is chosen.

use serde_json::json;

use super::{FLOOR, floor, gltf};
use crate::project::{Project, TWO_ROOMS, map_of, obj_of};
use crate::tiled::{layer, tmx};

const ROOM: &str = "[[zones]]\nname = 'hall'\noutline = [[0, 0], [7, 0], [7, 4], [0, 4]]\n";

fn tmj(word: &str) -> String {
    let walls = json!({ "type": "tilelayer", "name": "Walls", "width": 3, "height": 1, "data": [0, 0, 1] });
    let properties = [json!({ "name": word, "type": "class", "value": { word: word } })];
    json!({ "orientation": "orthogonal", "width": 3, "height": 1, "tilewidth": 8, "tileheight": 8, "layers": [walls], "properties": properties })
        .to_string()
}

#[test]
fn words_of_other_formats_in_a_level_change_nothing_whatever_its_name() {
    let words = "[[zones]] <map <tileset \"asset\" \"tileset\" \"classname\" \"worldspawn\" \"waypoints\"";
    let mut scene = gltf(json!([floor("worldspawn")]), 1);
    scene["extras"] = json!({ "layers": [], "tilewidth": 8, "type": "tileset", "waypoints": [] });
    for (extension, text, width) in [
        ("obj", format!("# {words}\nmtllib a.mtl\n{}", obj_of(&[FLOOR])), 20),
        ("gltf", scene.to_string(), 20),
        ("tmj", tmj("asset"), 3),
        ("tmj", tmj("waypoints"), 3),
        ("tmx", tmx(&format!("<!-- {words} -->{}", layer("Walls", ""))), 4),
        ("toml", format!("# {words}\n{ROOM}"), 7),
        ("toml", "zones = [{ name = '''\nv 1 2 3''', outline = [[0, 0], [7, 0], [7, 4]] }]".into(), 7),
        ("map", map_of(TWO_ROOMS), 9),
    ] {
        for name in [&format!("a.{extension}"), "a.json", "a.obj", "a"] {
            Project::with_level(name, &text)
                .check(&format!("assert(select(2, level.bounds()).x == {width})"));
        }
    }
}

#[test]
fn the_extension_decides_where_there_is_no_signature() {
    let titled = format!("Exported \"classname\" \"worldspawn\" <tileset>\n{}", obj_of(&[FLOOR]));
    Project::with_level("a.OBJ", &titled).check("assert(level.floor({ 1, 1, 1 }))");
    Project::with_level("a.txt", format!("Notes\n{}", obj_of(&[FLOOR])))
        .script("")
        .exits(2)
        .complains(&["not a level"]);
}

#[test]
fn a_file_that_is_no_level_is_told_what_it_is() {
    let cut_short = &tmj("tileset")[..150];
    for (name, text, words) in [
        ("a.map", "// Game: Quake\n{\n\"classname\" \"worldspawn\"\n}", "a map's source"),
        ("a.map", "{\n\"classname\" \"worldspawn\"\n}", "a map's source"),
        (
            "a.tsx",
            "<?xml version=\"1.0\"?><tileset name=\"&lt;map\"><!-- <map> --></tileset>",
            "a Tiled tileset",
        ),
        ("a.tmx", "<template><object/></template>", "a Tiled tileset or template"),
        ("a.json", r#"{ "type": "tileset", "name": "layers", "tilewidth": 8 }"#, "a Tiled tileset"),
        ("a.toml", include_str!("../../fixtures/waypoints-v1.toml"), "these are waypoints"),
        ("a.json", r#"{ "files": { "asset": {} } }"#, "not a level"),
        ("a.xml", "<html><map/></html>", "not a level"),
        ("a.json", cut_short, "line 1: the JSON is broken or cut short"),
        ("a.tmj", cut_short, "line 1: the JSON is broken or cut short"),
    ] {
        Project::with_level(name, text).script("").exits(2).complains(&[words]);
    }
}
