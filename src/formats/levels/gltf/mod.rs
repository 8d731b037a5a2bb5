//! glTF 2 and GLB: meshes collide, and named empties are places. Start at [`read`], which calls the stages in order.
//!
//! Read here rather than by a library because those refuse a file for a fault in any part of it, such as a texture.

mod accessors;
mod buffers;
mod collision;
mod document;
mod extensions;
mod fixtures;
mod glb;
mod hints;
mod meshes;
mod meshopt;
mod places;
mod scene;

use super::assemble::LevelParts;
use super::bytes::ReadFile;
use crate::formats::config::LevelSettings;
use crate::formats::error::ParseError;
use crate::level::Level;
use accessors::Accessors;
use buffers::Buffers;
use document::{Document, Node};
use hints::{Hint, hint};

pub fn read_glb(bytes: &[u8], settings: &LevelSettings, read_file: ReadFile) -> Result<Level, ParseError> {
    let (json, chunk) = glb::split(bytes)?;
    read(&json, chunk, settings, read_file)
}

/// `chunk` is the binary chunk of a GLB.
pub fn read(
    json: &str,
    chunk: Option<&[u8]>,
    settings: &LevelSettings,
    read_file: ReadFile,
) -> Result<Level, ParseError> {
    let document = Document::read(json)?;
    let warnings = extensions::check(&document)?;
    let accessors = Accessors::new(&document, Buffers::new(&document, chunk, read_file));
    let is_skipped = |node: &Node| node.name.as_deref().and_then(hint) == Some(Hint::NotImported);
    let nodes = scene::walk(&document, &scene::roots(&document)?, is_skipped)?;
    let (solids, objects) = collision::solids(&nodes, &accessors, settings)?;
    let places = places::read(&nodes, &accessors, settings)?;
    let parts = LevelParts { solids, places, objects, ..LevelParts::default() };
    let mut level = parts.into_mesh_level(settings)?;
    level.warnings.extend(warnings);
    Ok(level)
}
