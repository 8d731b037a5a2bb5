//! File formats: bytes in, core types out. Nothing here opens a file.

pub mod archive;
mod bsp;
pub mod config;
#[cfg(feature = "bench")]
pub mod exercise;
mod flaw;
pub mod foreign;
mod gltf;
mod heightmap;
pub mod limits;
mod moving_ai;
pub mod nexuiz;
mod obj;
mod room;
mod surfaces;
pub mod text;
mod tiled;
pub mod walk;
pub mod waypoint_file;

pub use flaw::{Flaw, suggestion};
pub use surfaces::level_of_triangles;

use crate::level::Level;
use config::Config;

/// Gives the bytes of a file that a level refers to, or the reason why not.
pub type Companion<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, String>;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Bsp,
    Gltf,
    Heightmap,
    MovingAi,
    Obj,
    Room,
    Tiled,
}

const KNOWN: &str =
    "Quake and Quake 3 BSP, PK3, PAK, OBJ, glTF, GLB, Tiled, Moving AI maps, PNG heightmaps and TOML rooms";

/// Reads a level of any format. Its content decides which; `extension` settles what that leaves open.
pub fn read_level(
    bytes: &[u8],
    extension: &str,
    config: &Config,
    companion: Companion,
) -> Result<Level, Flaw> {
    let settings = &config.level;
    if bytes.is_empty() {
        return Err(Flaw::whole("the file is empty"));
    } else if bytes.starts_with(b"glTF") {
        return gltf::read(bytes, settings, companion);
    }
    let binary = bsp::is_bsp(bytes)
        .then_some(Format::Bsp)
        .or(bytes.starts_with(b"\x89PNG").then_some(Format::Heightmap));
    let text = if binary.is_some() { String::new() } else { text::decode(bytes) };
    let format = binary.or_else(|| format_of(&text));
    if let Some(why) = format.is_none().then(|| why_no_level(&text)).flatten() {
        return Err(Flaw::whole(why));
    }
    match format.or_else(|| format_by(&extension.to_ascii_lowercase())) {
        Some(Format::Bsp) => bsp::read(bytes, settings),
        Some(Format::Gltf) => gltf::read(text.as_bytes(), settings, companion),
        Some(Format::Heightmap) => heightmap::read(bytes, &config.terrain),
        Some(Format::MovingAi) => moving_ai::read(&text),
        Some(Format::Obj) => obj::read(&text, settings),
        Some(Format::Room) => room::read(&text),
        Some(Format::Tiled) => tiled::read(&text, config, companion),
        None => Err(Flaw::at_byte(0, format!("this is not a level that Waypost reads. It reads {KNOWN}"))),
    }
}

fn format_of(text: &str) -> Option<Format> {
    let (start, has) = (text.trim_start(), |part: &str| text.contains(part));
    if start.starts_with('<') {
        has("<map").then_some(Format::Tiled)
    } else if start.starts_with('{') {
        has("\"asset\"")
            .then_some(Format::Gltf)
            .or((has("\"layers\"") && has("\"tilewidth\"")).then_some(Format::Tiled))
    } else if start.get(..5).is_some_and(|word| word.eq_ignore_ascii_case("type ")) {
        Some(Format::MovingAi)
    } else if has("[[zones]]") {
        Some(Format::Room)
    } else {
        text.lines().any(|line| line.starts_with("v ") || line.starts_with("v\t")).then_some(Format::Obj)
    }
}

fn format_by(extension: &str) -> Option<Format> {
    Some(match extension {
        "bsp" => Format::Bsp,
        "gltf" | "glb" => Format::Gltf,
        "png" => Format::Heightmap,
        "map" => Format::MovingAi,
        "obj" => Format::Obj,
        "toml" | "room" => Format::Room,
        "tmx" | "tmj" => Format::Tiled,
        _ => return None,
    })
}

/// For the files that people mistake for one.
fn why_no_level(text: &str) -> Option<&'static str> {
    let has = |part: &str| text.contains(part);
    Some(if has("\"worldspawn\"") && !has("\0") {
        "this is a map's source; compile it, and give the `.bsp`"
    } else if has("<tileset") || has("<template") || has("\"tileset\"") {
        "this is a Tiled tileset or template; give the map that uses it"
    } else if text.starts_with("Kaydara FBX") || text.starts_with("BLENDER") {
        "this is a modelling program's file; export the level as glTF"
    } else if foreign::Format::of(text).is_some() {
        "these are waypoints; give them as `--waypoints`, after a level. Only `route`, `check` and `convert` need none"
    } else {
        return None;
    })
}
