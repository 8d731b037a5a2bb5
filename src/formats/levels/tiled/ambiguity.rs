//! Maps that say nothing of what blocks.

use super::document::Layer;
use super::layers::FlatLayer;
use crate::formats::config::Config;
use crate::formats::text::{excerpt, short_list};

/// What a map holds that might have been meant as a wall, from the least likely to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum PossibleWalls {
    /// The map has at most points, zones and text.
    None,
    /// Objects that have a size, but are places by their names or classes.
    Places,
    /// Tiles, or objects that would otherwise mean nothing.
    TilesOrShapes,
}

/// Whether any layer or group is marked as blocking, as open or as floor. A layer that the config ignores still counts.
pub fn says_what_blocks(layers: &[Layer], config: &Config) -> bool {
    layers.iter().filter(|layer| layer.labels.kind != "imagelayer").any(|layer| {
        layer.labels.blocks(&config.level).is_some()
            || layer.labels.is_named(&config.tiled.floors)
            || says_what_blocks(&layer.layers, config)
    })
}

/// Lists the layers, and gives the config line that settles what blocks.
pub fn message(layers: &[FlatLayer], config: &Config) -> String {
    const MAX_LISTED: usize = 100;
    let names: Vec<_> = layers.iter().map(|flat| format!("`{}`", excerpt(&flat.layer.labels.name))).collect();
    let listing = if names.is_empty() {
        "It has no layers".into()
    } else {
        format!("Its layers are {}", short_list(&names, MAX_LISTED))
    };
    let unmatched =
        if config.level.solid().is_empty() { "" } else { ", and `level.solid` names nothing in it" };
    // Walls are usually drawn over the ground.
    let topmost = layers.iter().rfind(|flat| !flat.chunks.is_empty()).or(layers.last());
    let example = topmost.map_or("Walls".into(), |flat| excerpt(&flat.layer.labels.name));
    format!(
        "nothing says what blocks in this map{unmatched}. {listing}. In the config, name those that block, as in \
         `level.solid = [{example:?}]`, or put `level.solid = []` for an open field; under a `[level]` header, the key \
         is just `solid`. Or in Tiled, give layers or tiles a property `collides`"
    )
}
