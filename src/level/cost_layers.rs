//! A level's layers of cost, by name.

use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};

use super::cost_layer::CostLayer;

/// A layer is never removed, and its id is its index.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LayerId(pub usize);

/// The layers as they are at one time. A clone shares them until one of the two is changed.
#[derive(Clone, Default)]
pub struct LayerSet {
    layers: Vec<Arc<CostLayer>>,
    /// Simulated seconds.
    pub now: f64,
}

impl LayerSet {
    pub const MAX_COUNT: usize = 256;

    pub fn all(&self) -> &[Arc<CostLayer>] {
        &self.layers
    }

    pub fn ids(&self) -> impl Iterator<Item = LayerId> + use<> {
        (0..self.layers.len()).map(LayerId)
    }

    pub fn named(&self, name: &str) -> Option<LayerId> {
        self.layers.iter().position(|layer| layer.name == name).map(LayerId)
    }

    pub fn add(&mut self, name: String) -> LayerId {
        self.layers.push(Arc::new(CostLayer::new(name)));
        LayerId(self.layers.len() - 1)
    }

    pub fn get_mut(&mut self, id: LayerId) -> &mut CostLayer {
        Arc::make_mut(&mut self.layers[id.0])
    }

    pub fn advance_to(&mut self, now: f64) {
        self.now = now;
        for layer in self.layers.iter_mut().filter(|layer| layer.may_have_faded(now)) {
            Arc::make_mut(layer).drop_faded(now);
        }
    }
}

/// Every body shares one level, so the set is behind a lock. Only `World` changes it, and never during a query.
#[derive(Default)]
pub struct CostLayers(RwLock<LayerSet>);

impl CostLayers {
    pub fn read(&self) -> RwLockReadGuard<'_, LayerSet> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn write(&self) -> RwLockWriteGuard<'_, LayerSet> {
        self.0.write().unwrap_or_else(PoisonError::into_inner)
    }
}
