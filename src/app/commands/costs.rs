//! Layers of cost: naming them, and adding to them.

use super::checks;
use crate::app::error::Error;
use crate::formats::suggestion;
use crate::formats::text::excerpt;
use crate::level::{CostLayer, LayerId, LayerSet, Patch, PatchId};
use crate::world::World;

/// The layer with this name, which is made if there is none. With no `half_life`, it keeps the one that it has.
pub fn layer(world: &mut World, name: &str, half_life: Option<f64>) -> Result<LayerId, Error> {
    if let Some(seconds) = half_life {
        checks::require(seconds >= 0.001, "half_life", "0.001 seconds or more", seconds)?;
    }
    let mut layers = world.level.cost_layers.write();
    let id = match layers.named(name) {
        Some(id) => id,
        None if layers.all().len() < LayerSet::MAX_COUNT => layers.add(name.into()),
        None => return Err(Error::Limit(format!("a level holds at most {} layers", LayerSet::MAX_COUNT))),
    };
    if let Some(seconds) = half_life {
        layers.get_mut(id).set_half_life(seconds, world.time());
    }
    Ok(id)
}

pub fn find_layer(world: &World, name: &str) -> Result<LayerId, Error> {
    let layers = world.level.cost_layers.read();
    layers.named(name).ok_or_else(|| {
        let (name, known) = (excerpt(name), layers.all().iter().map(|layer| layer.name.as_str()));
        Error::InvalidRequest(format!("no layer of costs is named `{name}`; {}", suggestion(&name, known)))
    })
}

/// What a patch that makes plain ground `cost` times as dear adds to it.
pub fn weight(cost: f64) -> Result<f64, Error> {
    let expected = "from 1 to 1e6, where plain ground is 1 (grid.paint makes ground cheaper)";
    checks::require((1.0..=1e6).contains(&cost), "cost", expected, cost)?;
    Ok(cost - 1.0)
}

pub fn add(world: &mut World, layer: LayerId, patch: Patch) -> Result<PatchId, Error> {
    if !world.level.cost_layers.read().all()[layer.0].has_room_for(&patch) {
        let limit = CostLayer::MAX_PATCHES;
        return Err(Error::Limit(format!(
            "a layer holds at most {limit} patches, and what is seen from a spot counts as 100; give it a `half_life`"
        )));
    }
    Ok(world.add_patch(layer, patch))
}
