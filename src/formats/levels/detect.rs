//! Telling a level's format by how its file starts, by its top-level keys, or by its extension.

use toml::de::DeTable;

use super::{bsp, tiled};
use crate::formats::error::ParseError;
use crate::formats::json::{top_level_fields, top_level_keys};
use crate::formats::text::content_lines;
use crate::formats::waypoints::third_party;

/// The statements that an OBJ file may open with.
const OBJ_KEYWORDS: [&str; 9] = ["v", "vt", "vn", "vp", "o", "g", "s", "mtllib", "usemtl"];

#[derive(Clone, Copy)]
pub enum LevelFormat {
    Bsp,
    Glb,
    Gltf,
    Heightmap,
    MovingAi,
    Obj,
    Room,
    Tiled,
}

impl LevelFormat {
    pub fn by_magic_number(bytes: &[u8]) -> Option<Self> {
        if bytes.starts_with(b"glTF") {
            Some(Self::Glb)
        } else if bytes.starts_with(b"\x89PNG") {
            Some(Self::Heightmap)
        } else {
            bsp::is_bsp(bytes).then_some(Self::Bsp)
        }
    }

    /// A text's signature is its root element, its top-level keys or its first statement.
    pub fn by_signature(text: &str) -> Option<Self> {
        let (_, first) = content_lines(text, &["#"]).next()?;
        if first.starts_with('<') {
            return (tiled::root_element(text)? == "map").then_some(Self::Tiled);
        }
        if first.starts_with('{') {
            let keys = top_level_keys(text);
            if keys.contains("layers") && keys.contains("tilewidth") {
                return Some(Self::Tiled);
            }
            return keys.contains("asset").then_some(Self::Gltf);
        }
        let mut words = first.split_whitespace();
        let keyword = words.next()?;
        let is_toml_key = words.next().is_some_and(|word| word.starts_with('='));
        if keyword.eq_ignore_ascii_case("type") && !is_toml_key {
            Some(Self::MovingAi)
        } else if OBJ_KEYWORDS.contains(&keyword) && !is_toml_key {
            Some(Self::Obj)
        } else if first.contains(['=', '[']) {
            DeTable::parse(text).ok()?.get_ref().get("zones").map(|_| Self::Room)
        } else {
            None
        }
    }

    pub fn by_extension(extension: &str) -> Option<Self> {
        Some(match extension.to_ascii_lowercase().as_str() {
            "bsp" => Self::Bsp,
            "gltf" | "glb" => Self::Gltf,
            "png" => Self::Heightmap,
            "map" => Self::MovingAi,
            "obj" => Self::Obj,
            "toml" | "room" => Self::Room,
            "tmx" | "tmj" => Self::Tiled,
            _ => return None,
        })
    }
}

/// The syntax error in a text that starts as JSON. Such an error can hide the keys that tell the format.
pub fn json_syntax_error(text: &str) -> Option<ParseError> {
    if text.trim_start().starts_with('{') { top_level_fields(text).err() } else { None }
}

/// Advice for the files that people mistake for a level. Call this only once reading has failed.
pub fn reason_not_a_level(text: &str) -> Option<&'static str> {
    if is_map_source(text) {
        Some("this is a map's source; compile it, and give the `.bsp`")
    } else if is_part_of_tiled_map(text) {
        Some("this is a Tiled tileset or template; give the map that uses it")
    } else if text.starts_with("Kaydara FBX") || text.starts_with("BLENDER") {
        Some("this is a modelling program's file; export the level as glTF")
    } else if third_party::WaypointFormat::detect(text).is_some() {
        Some(
            "these are waypoints; give them as `--waypoints`, after a level. Only `route`, `check` and `convert` need none",
        )
    } else {
        None
    }
}

/// A Quake editor's `.map` has the world as an entity, whose key and value have no colon between them.
fn is_map_source(text: &str) -> bool {
    let lines = || content_lines(text, &["//"]).map(|(_, line)| line);
    let words = || lines().flat_map(str::split_whitespace).map(|word| word.trim_matches(['{', '}']));
    !text.contains('\0')
        && words().zip(words().skip(1)).any(|pair| pair == ("\"classname\"", "\"worldspawn\""))
}

fn is_part_of_tiled_map(text: &str) -> bool {
    let json_type = || serde_json::from_str(top_level_fields(text).ok()?.get("type")?.get()).ok();
    tiled::root_element(text).or_else(json_type).is_some_and(|kind| kind == "tileset" || kind == "template")
}
