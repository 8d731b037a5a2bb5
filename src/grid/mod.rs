//! Navcells: the floors on which a class can stand, several to a column.
//!
//! Queries use these instead of simulating a body: a straight line ([`Ground::walk_line`]), or a
//! [`Flood`] where no straight line will do.

mod flood;
mod floors;
mod line;
mod region;
#[cfg(test)]
mod tests;
mod trail;

pub use flood::{Direction, Flood, Passage};
pub use floors::{Floors, Spot, TooLarge};

use crate::body::Physics;

/// A level as one class finds it.
pub struct Ground {
    pub physics: Physics,
    pub floors: Floors,
}

impl Ground {
    pub fn new(physics: Physics) -> Result<Self, TooLarge> {
        Ok(Self { floors: Floors::new(physics.clone())?, physics })
    }
}
