//! Level files. [`read_level`] tells the format and calls its reader.

pub mod archive;
mod bsp;
mod detect;
mod gltf;
mod heightmap;
mod moving_ai;
mod obj;
mod room;
mod surfaces;
mod tiled;

pub use surfaces::level_of_triangles;

use super::config::Config;
use super::flaw::Flaw;
use super::text;
use crate::level::Level;
use detect::Format;

/// Gives the bytes of a file that a level refers to, or the reason why not.
pub type Companion<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, String>;

const KNOWN: &str =
    "Quake and Quake 3 BSP, PK3, PAK, OBJ, glTF, GLB, Tiled, Moving AI maps, PNG heightmaps and TOML rooms";

/// Reads a level of any format. The file's signature decides which, or else its `extension`.
pub fn read_level(
    bytes: &[u8],
    extension: &str,
    config: &Config,
    companion: Companion,
) -> Result<Level, Flaw> {
    if bytes.is_empty() {
        return Err(Flaw::whole("the file is empty"));
    }
    let binary = Format::by_magic_number(bytes);
    let text = if binary.is_some() { String::new() } else { text::decode(bytes) };
    let read = |format| match format {
        Format::Bsp => bsp::read(bytes, &config.level),
        Format::Glb => gltf::read_binary(bytes, &config.level, companion),
        Format::Gltf => gltf::read(&text, None, &config.level, companion),
        Format::Heightmap => heightmap::read(bytes, &config.terrain),
        Format::MovingAi => moving_ai::read(&text),
        Format::Obj => obj::read(&text, &config.level),
        Format::Room => room::read(&text),
        Format::Tiled => tiled::read(&text, config, companion),
    };
    if let Some(format) = binary.or_else(|| Format::by_signature(&text)) {
        return read(format);
    }
    let level = match Format::by_extension(extension) {
        Some(format) => read(format),
        None => Err(detect::broken_json(&text).unwrap_or_else(|| {
            Flaw::at_byte(0, format!("this is not a level that Waypost reads. It reads {KNOWN}"))
        })),
    };
    level.map_err(|flaw| detect::why_no_level(&text).map_or(flaw, Flaw::whole))
}
