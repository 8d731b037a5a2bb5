//! File formats: bytes in, core types out. Nothing here opens a file.

pub mod config;
mod flaw;
mod gltf;
mod moving_ai;
mod obj;
mod quake3;
mod surfaces;
pub mod text;
pub mod walk;
pub mod waypoint_file;

pub use flaw::{Flaw, suggestion};

use crate::level::Level;
use config::LevelSettings;

/// Gives the bytes of a file that a level refers to, or the reason why not.
pub type Companion<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, String>;

/// Reads a level of any format. Its content decides which; `extension` settles what that leaves open.
pub fn read_level(
    bytes: &[u8],
    extension: &str,
    settings: &LevelSettings,
    companion: Companion,
) -> Result<Level, Flaw> {
    let extension = extension.to_ascii_lowercase();
    if bytes.is_empty() {
        return Err(Flaw::whole("the file is empty"));
    } else if bytes.starts_with(b"glTF") {
        return gltf::read(bytes, settings, companion);
    } else if bytes.starts_with(b"IBSP") || extension == "bsp" {
        return quake3::read(bytes, settings);
    }
    let text = text::decode(bytes);
    let start = text.trim_start();
    if extension == "map" || start.get(..5).is_some_and(|word| word.eq_ignore_ascii_case("type ")) {
        moving_ai::read(&text)
    } else if start.starts_with('{') || extension == "gltf" {
        gltf::read(text.as_bytes(), settings, companion)
    } else if extension == "obj" || text.lines().any(|line| line.starts_with("v ")) {
        obj::read(&text, settings)
    } else {
        Err(Flaw::at_byte(
            0,
            "this is not a level that Waypost reads: Quake 3 BSP, OBJ, glTF, GLB or Moving AI map",
        ))
    }
}
