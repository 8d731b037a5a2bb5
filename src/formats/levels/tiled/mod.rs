//! Tiled's orthogonal maps, as XML or as JSON. A tile is one unit each way.
//!
//! Start at [`read`], which calls the stages in order: `external_files`, `layers`, `reader` and `floor_plan`.

mod ambiguity;
mod blocking;
mod document;
mod external_files;
mod floor_plan;
mod layers;
mod reader;
mod shapes;
mod tile;
mod xml;

pub use xml::root_element;

use super::bytes::ReadFile;
use super::fixtures::with_fixtures;
use crate::formats::config::Config;
use crate::formats::error::ParseError;
use crate::formats::limits::Budget;
use crate::formats::text::excerpt;
use crate::geometry::Vec2;
use crate::level::Level;
use ambiguity::{PossibleWalls, says_what_blocks};
use document::Map;
use floor_plan::FloorPlan;
use layers::FlatLayer;
use reader::LayerReader;

/// The tiles of all the layers, and the cells that shapes and zones cover, added together.
const MAX_WORK: u64 = 1 << 27;

pub fn read(text: &str, config: &Config, read_file: ReadFile) -> Result<Level, ParseError> {
    let mut map: Map = serde_path_to_error::deserialize(external_files::resolve(text, read_file)?)
        .map_err(|error| ParseError::at(error.path(), error.inner()))?;
    if map.orientation != "orthogonal" {
        let cause = format!(
            "the map is {}, and only orthogonal ones are read. In Tiled, save a copy with that orientation",
            excerpt(&map.orientation)
        );
        return Err(ParseError::at("orientation", cause));
    }
    if map.tilewidth == 0 || map.tileheight == 0 {
        return Err(ParseError::at("tilewidth", "a tile has no size"));
    }
    let tile_size = Vec2::new(map.tilewidth.into(), map.tileheight.into());
    let is_open_field = config.level.solid.as_ref().is_some_and(Vec::is_empty);
    let has_collision_info = is_open_field || says_what_blocks(&map.layers, config);
    let layers = layers::flatten(std::mem::take(&mut map.layers), &FlatLayer::default(), tile_size, config);
    let plan = FloorPlan::new(layers::bounds(&map, &layers)?);

    let excess = format!("the map's layers and shapes cover more than {MAX_WORK} tiles in all");
    let budget = Budget::new(MAX_WORK, excess);
    for chunk in layers.iter().flat_map(|flat| &flat.chunks) {
        budget.spend(u64::from(chunk.width) * u64::from(chunk.height))?;
    }
    let mut reader = LayerReader::new(config, tile_size, &map.tilesets, plan);
    reader.object_names = layers
        .iter()
        .flat_map(|flat| &flat.layer.objects)
        .map(|it| (it.id.to_string(), it.labels.name.clone()))
        .collect();
    for layer in &layers {
        reader.add_layer(layer)?;
    }
    let mut level = reader.plan.into_level(config.tiled.cells.get().into(), &budget)?;
    if !has_collision_info && !reader.has_collision_info {
        match reader.possible_walls {
            PossibleWalls::None => {}
            PossibleWalls::Places => level.warnings.push(ambiguity::message(&layers, config)),
            PossibleWalls::TilesOrShapes => level.ambiguity = Some(ambiguity::message(&layers, config)),
        }
    }
    Ok(with_fixtures(level, reader.fixtures, &config.level))
}
