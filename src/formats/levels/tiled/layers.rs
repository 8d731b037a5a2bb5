//! A map's layers as one list, with no groups.

use glam::IVec2;

use super::document::{Chunk, Layer, Map};
use crate::formats::config::Config;
use crate::formats::error::ParseError;
use crate::geometry::Vec2;

pub const MAX_TILES: i64 = 4096 * 4096;
/// How far a map's first tile may be from the origin, in tiles.
const MAX_OFFSET: f64 = 1e7;

/// A layer of tiles or objects, with what it inherits from the groups that it is in.
#[derive(Default)]
pub struct FlatLayer {
    pub layer: Layer,
    pub chunks: Vec<Chunk>,
    /// In tiles.
    pub offset: Vec2,
    /// `None` if neither the layer nor its groups say.
    pub blocks: Option<bool>,
    pub is_floor: bool,
}

/// The `children` of a `group` and their own, but for image layers and those that the config ignores.
pub fn flatten(children: Vec<Layer>, group: &FlatLayer, tile_size: Vec2, config: &Config) -> Vec<FlatLayer> {
    let mut layers = Vec::new();
    for mut layer in children {
        if layer.labels.is_named(&config.level.ignored) || layer.labels.kind == "imagelayer" {
            continue;
        }
        let children = std::mem::take(&mut layer.layers);
        let flat = FlatLayer {
            chunks: layer.take_chunks(),
            offset: group.offset + layer.offset(tile_size),
            blocks: layer.labels.blocks(&config.level).or(group.blocks),
            is_floor: group.is_floor || layer.labels.is_named(&config.tiled.floors),
            layer,
        };
        layers.extend(flatten(children, &flat, tile_size, config));
        if flat.layer.labels.kind != "group" {
            layers.push(flat);
        }
    }
    layers
}

/// The map's first tile, and the one past its last. An infinite map is as large as its chunks, if it has any.
pub fn bounds(map: &Map, layers: &[FlatLayer]) -> Result<[IVec2; 2], ParseError> {
    let mut min = Vec2::ZERO;
    let mut max = Vec2::new(map.width.into(), map.height.into());
    if map.infinite && layers.iter().any(|flat| !flat.chunks.is_empty()) {
        min = Vec2::INFINITY;
        max = Vec2::NEG_INFINITY;
        for flat in layers {
            for chunk in &flat.chunks {
                let corner = flat.offset.round() + Vec2::new(chunk.x.into(), chunk.y.into());
                min = min.min(corner);
                max = max.max(corner + Vec2::new(chunk.width.into(), chunk.height.into()));
            }
        }
    }
    let size = max - min;
    let has_valid_size = size.min_element() >= 1.0 && size.element_product() <= MAX_TILES as f64;
    if has_valid_size && min.abs().max_element() < MAX_OFFSET {
        return Ok([min.as_ivec2(), max.as_ivec2()]);
    }
    let Vec2 { x, y } = size;
    let cause = format!("the map is {x} by {y} tiles; it may have from 1 to {MAX_TILES}, near its origin");
    Err(ParseError::new(cause))
}
