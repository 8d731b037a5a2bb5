//! Tiled maps.

mod ambiguity;
mod placement;
mod properties;

use std::io::Write;

use base64::Engine;
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};
use serde_json::json;

use crate::project::{Project, shared};

/// Four tiles by three. The last has a flip.
const TILES: [u32; 12] = [0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0x8000_0002];
const PICTURE: &str = ".#..\n.#..\n...#\n";

pub fn tmx(inner: &str) -> String {
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<map orientation=\"orthogonal\" width=\"4\" height=\"3\" tilewidth=\"16\" tileheight=\"16\">\n{inner}</map>"
    )
}

pub fn layer(name: &str, properties: &str) -> String {
    let csv = TILES.map(|tile| tile.to_string()).join(",\n");
    format!(
        r#"<layer name="{name}" width="4" height="3"><properties>{properties}</properties><data encoding="csv">{csv}</data></layer>"#
    )
}

pub fn packed(compression: &str) -> String {
    let raw = TILES.map(u32::to_le_bytes).concat();
    let (mut zlib, mut gzip) =
        (ZlibEncoder::new(Vec::new(), Compression::fast()), GzEncoder::new(Vec::new(), Compression::fast()));
    zlib.write_all(&raw).and_then(|()| gzip.write_all(&raw)).unwrap();
    base64::prelude::BASE64_STANDARD.encode(match compression {
        "zlib" => zlib.finish().unwrap(),
        "gzip" => gzip.finish().unwrap(),
        "zstd" => ruzstd::encoding::compress_to_vec(&raw[..], ruzstd::encoding::CompressionLevel::Fastest),
        _ => raw,
    })
}

/// The level, with so many letters to the side of a tile.
#[track_caller]
fn picture(project: &Project, split: u32) -> String {
    project
        .script(&format!(
            "local low, high = level.bounds()
             for y = low.y + 0.5 / {split}, high.y, 1 / {split} do
               for x = low.x + 0.5 / {split}, high.x, 1 / {split} do io.write(grid.passable({{ x, y, 0 }}) and '.' or '#') end
               print()
             end"
        ))
        .exits(0)
        .out
}

#[test]
fn every_encoding_gives_the_same_walls_as_xml_and_as_json() {
    let tiles = String::from_iter(
        TILES.map(|tile| if tile == 0 { "<tile/>".into() } else { format!(r#"<tile gid="{tile}"/>"#) }),
    );
    let xml = |data: String| tmx(&format!(r#"<layer name="Walls" width="4" height="3">{data}</layer>"#));
    let json = |data: serde_json::Value, encoding: &str, compression: &str| {
        let layer = json!({ "type": "tilelayer", "name": "Walls", "width": 4, "height": 3, "data": data, "encoding": encoding, "compression": compression });
        json!({ "orientation": "orthogonal", "width": 4, "height": 3, "tilewidth": 16, "tileheight": 16, "layers": [layer] }).to_string()
    };
    let mut files =
        vec![tmx(&layer("Walls", "")), xml(format!("<data>{tiles}</data>")), json(json!(TILES), "csv", "")];
    for compression in ["", "zlib", "gzip", "zstd"] {
        files.push(xml(format!(
            "<data encoding=\"base64\" compression=\"{compression}\">\n {}\n</data>",
            packed(compression)
        )));
        files.push(json(packed(compression).into(), "base64", compression));
    }
    for text in files {
        let utf16: Vec<_> = format!("\u{feff}{}", text.replace('\n', " \r\n"))
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        for bytes in [text.clone().into_bytes(), utf16] {
            assert_eq!(picture(&Project::with_level("level.TXT", bytes), 1), PICTURE, "{text}");
        }
    }
}

#[test]
fn a_layer_a_property_or_the_config_says_what_blocks() {
    let property =
        |name: &str, value: bool| format!(r#"<property name="{name}" type="bool" value="{value}"/>"#);
    let tileset = format!(
        r#"<tileset firstgid="1" tilewidth="16" tileheight="16"><tile id="0"><properties>{}</properties></tile></tileset>"#,
        property("Solid", true)
    );
    for (inner, config, wanted) in [
        (layer("Trees", &property("collides", true)), "", PICTURE),
        (layer("Trees", &property("walkable", false)), "", PICTURE),
        (format!(r#"<group name="Collision"><group>{}</group></group>"#, layer("Trees", "")), "", PICTURE),
        (layer("Trees", ""), "level.solid = ['tree*']", PICTURE),
        (layer("Trees", ""), "tiled.solid_tiles = [2]", "....\n....\n...#\n"),
        (layer("Path", ""), "tiled.floors = ['path']", "#.##\n#.##\n###.\n"),
        (tileset + &layer("Trees", ""), "", ".#..\n.#..\n....\n"),
        (layer("Walls", &property("collides", false)), "", "....\n....\n....\n"),
    ] {
        let project = Project::with_level("a.tmx", tmx(&inner));
        assert_eq!(
            (picture(project.configured(config), 1).as_str(), project.script("").err.as_str()),
            (wanted, ""),
            "{inner}"
        );
    }
}

#[test]
fn an_infinite_map_keeps_its_coordinates() {
    let chunks = r#"<layer name="walls" offsetx="16"><data encoding="csv"><chunk x="-3" y="-1" width="2" height="1">1,0</chunk><chunk x="-1" y="0" width="2" height="1">0,1</chunk></data></layer>"#;
    let project = Project::with_level("a.tmx", tmx(chunks).replace("<map ", "<map infinite=\"1\" "));
    assert_eq!(picture(&project, 1), "#...\n...#\n");
    project.check("assert(level.bounds() == vec(-2, -1, 0))");
}

#[test]
fn a_tiles_shapes_block_and_turn_with_it() {
    let tiles = [1_u32, 0x8000_0001, 0x2000_0001, 0x6000_0001, 0, 0, 0, 0, 0, 0, 0, 0]
        .map(|tile| tile.to_string())
        .join(",");
    let project = Project::with_level(
        "maps/a.tmx",
        tmx(&format!(
            r#"<tileset firstgid="1" source="../sets/a.tsx"/><layer width="4" height="3"><data encoding="csv">{tiles}</data></layer>"#
        )),
    );
    project.script("").exits(2).complains(&["a.tsx: cannot read it"]);
    project.write("sets/a.tsx", r#"<tileset tilewidth="16" tileheight="16"><tile id="0"><objectgroup><object x="0" y="0" width="8" height="16"/></objectgroup></tile></tileset>"#);
    assert!(picture(&project, 2).starts_with("#..###..\n#..#..##\n........\n"), "{}", picture(&project, 2));
}

pub const OBJECTS: &str = r#"<objectgroup name="Things">
    <object id="1" name="Start" type="spawn" x="8" y="8"><properties><property name="team" value="red"/><property name="lives" type="int" value="3"/></properties><point/></object>
    <object id="2" template="chest.tx" x="48" y="0"/>
    <object id="3" class="wall" x="24" y="0"><polyline points="0,0 0,36"/></object>
    <object id="4" type="obstacle" x="32" y="16" width="16" height="16"><ellipse/></object>
    <object id="5" name="porch" type="zone" x="0" y="0" width="16" height="48"/>
    <object id="6" type="wall" x="64" y="32" width="16" height="4" rotation="90"/>
    </objectgroup>"#;
pub const CHEST: &str = r#"<template><object name="Chest" type="Item" width="16" height="16"><properties><property name="gold" type="int" value="5"/></properties></object></template>"#;

#[test]
fn objects_become_places_obstructions_and_zones() {
    Project::with_level("a.tmx", tmx(OBJECTS)).write("chest.tx", CHEST).check(
        "local start, chest = level.place('Start'), level.places('item')[1]
         assert(#level.places() == 2 and start.team == 'red' and start.props.lives == 3 and start.pos == vec(0.5, 0.5, 0))
         assert(chest.name == 'Chest' and chest.props.gold == 5 and chest.pos == vec(3.5, 0.5, 0))
         assert(not grid.passable({ 2.5, 1.5, 0 }) and grid.passable({ 2.1, 1.1, 0 }) and not grid.passable({ 3.9, 2.5, 0 }))
         assert(grid.path(start, chest).length > 5)
         local bot = bots.spawn(start)
         assert(bot:zone().name == 'porch' and bot:move_to(chest) == 'arrived' and bot:zone().name == 'map')",
    );
}

#[test]
fn a_broken_map_says_where() {
    let good = tmx(&layer("Walls", ""));
    for (text, words) in [
        (good[..good.len() - 30].to_owned(), "the XML is broken or cut short"),
        (good.replace("1,\n", ""), "layer `Walls`: it should have 4 by 3 tiles, but has 10"),
        (good.replacen("1,", "one,", 1), "`one` is not a tile's number"),
        (good.replacen("\"16\"", "\"wide\"", 1), "line 2: in `tilewidth`, `wide` is not a number"),
        (good.replacen("\"16\"", "\"-1\"", 1), "tilewidth: invalid value"),
        (good.replace("orthogonal", "isometric"), "only orthogonal"),
    ] {
        Project::with_level("a.tmx", text).script("").exits(2).complains(&[words]);
    }
}

#[test]
fn real_maps_load_with_their_sizes_and_objects() {
    let Some(folder) = shared("data/tiled") else { return };
    let on = |name: &str| {
        let project = Project::on(&format!("{folder}/{name}"));
        project.configured("level.solid = []");
        project
    };
    for (name, size) in [
        ("examples/desert.tmx", "40, 40"),
        ("examples/sewers.tmx", "50, 50"),
        ("examples/orthogonal-outside.tmx", "45, 31"),
        ("examples/rpg/island.tmx", "58, 47"),
        ("examples/sticker-knight/map/sandbox.tmx", "79, 45"),
        ("rs-tiled/tiled_xml.tmx", "100, 100"),
        ("rs-tiled/tiled_flipped.tmx", "2, 2"),
        ("rs-tiled/tiled_group_layers.tmx", "8, 8"),
        ("rs-tiled/tiled_base64_zlib_infinite.tmx", "32, 64"),
    ] {
        on(name).check(&format!("assert(select(2, level.bounds()) == vec({size}, 0))"));
    }
    on("examples/rpg/island.tmx")
        .check("assert(#level.places() == 3 and level.places('exit')[1].pos == vec(22.5, 14.5, 0))");
    let walls = |name: &str, config: &str| picture(on(name).configured(config), 1);
    let same = ["csv", "base64", "base64_external", "base64_gzip", "base64_zlib", "base64_zstandard"]
        .map(|name| walls(&format!("rs-tiled/tiled_{name}.tmx"), "level.solid = ['Tile Layer 1']"));
    assert!(same[0].contains(".#") && same.iter().all(|other| *other == same[0]));
    for name in ["all_layer_types", "b64_zlib", "infinite_map"] {
        let [xml, json] = ["tmx", "json"]
            .map(|ending| walls(&format!("json/{name}/map.{ending}"), "tiled.solid_tiles = [2, 11]"));
        assert!(xml.contains('#') && xml == json, "{name}\n{xml}\n{json}");
    }
    for name in ["hexagonal-mini", "isometric_grass_and_water"] {
        on(&format!("examples/{name}.tmx")).script("").exits(2).complains(&["only orthogonal"]);
    }
}
