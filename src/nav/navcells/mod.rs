//! Navcells: the floors on which a class can stand, several to a column.
//!
//! Queries use these instead of simulating a body: a straight line ([`Ground::walk_line`]), or a
//! [`Flood`] where no straight line will do.

mod building;
mod flood;
mod floors;
mod line;
mod region;
#[cfg(test)]
mod tests;
mod trail;

pub use flood::{Direction, Flood, Passage};
pub use floors::{Floors, Spot, TooLarge};
pub use trail::straighten;

use std::sync::Arc;

use crate::body::Physics;

/// A level as one class finds it.
#[derive(Clone)]
pub struct Ground {
    pub physics: Physics,
    /// Those of the level as it was built. Obstructions are looked up as they are met.
    pub floors: Arc<Floors>,
}

impl Ground {
    pub fn new(physics: Physics) -> Result<Self, TooLarge> {
        Ok(Self { floors: Arc::new(Floors::new(physics.clone())?), physics })
    }

    pub fn unobstructed(&self) -> Self {
        Self { physics: self.physics.unobstructed(), floors: self.floors.clone() }
    }
}
