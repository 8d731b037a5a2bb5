//! Level files. Start at [`read_level`]: it asks `detect` for the format, and calls that format's reader.
//!
//! The readers are `bsp`, `gltf`, `heightmap`, `moving_ai`, `obj`, `room` and `tiled`. The 3D ones end in `assemble`.
//! `fixtures` makes the fixtures that keys describe, for all of them.

pub mod archive;
mod assemble;
mod bsp;
mod bytes;
pub(super) mod detect;
mod fixtures;
mod gltf;
mod heightmap;
mod moving_ai;
mod obj;
mod room;
mod tiled;

pub use assemble::level_from_triangles;

use super::config::Config;
use super::error::ParseError;
use super::text;
use crate::level::Level;
use bytes::ReadFile;
use detect::LevelFormat;

const KNOWN_FORMATS: &str = "Quake, GoldSrc and Quake 3 BSP, PK3, PAK, OBJ, glTF, GLB, Tiled, Moving AI maps, PNG heightmaps and TOML rooms";

/// Reads a level of any format. The file's signature decides which, or else its `extension`.
pub fn read_level(
    bytes: &[u8],
    extension: &str,
    config: &Config,
    read_file: ReadFile,
) -> Result<Level, ParseError> {
    if bytes.is_empty() {
        return Err(ParseError::new("the file is empty"));
    }
    let binary = LevelFormat::by_magic_number(bytes);
    let text = if binary.is_some() { String::new() } else { text::decode(bytes) };
    let with_boxes = |level| fixtures::with_fixtures(level, Vec::new(), &config.level);
    let read = |format| match format {
        LevelFormat::Bsp => bsp::read(bytes, &config.level),
        LevelFormat::Glb => gltf::read_glb(bytes, &config.level, read_file),
        LevelFormat::Gltf => gltf::read(&text, None, &config.level, read_file),
        LevelFormat::Heightmap => heightmap::read(bytes, &config.terrain).map(with_boxes),
        LevelFormat::MovingAi => moving_ai::read(&text).map(with_boxes),
        LevelFormat::Obj => obj::read(&text, &config.level),
        LevelFormat::Room => room::read(&text).map(with_boxes),
        LevelFormat::Tiled => tiled::read(&text, config, read_file),
    };
    if let Some(format) = binary.or_else(|| LevelFormat::by_signature(&text)) {
        return read(format);
    }
    let level = match LevelFormat::by_extension(extension) {
        Some(format) => read(format),
        None => Err(detect::json_syntax_error(&text).unwrap_or_else(|| {
            let cause = format!("this is not a level that Waypost reads. It reads {KNOWN_FORMATS}");
            ParseError::at_byte(0, cause)
        })),
    };
    level.map_err(|error| detect::reason_not_a_level(&text).map_or(error, ParseError::new))
}
