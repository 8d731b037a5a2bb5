//! Bodies, and how they are steered.
//!
//! [`Physics`] moves a [`Body`] by one tick of an [`Intent`]. [`Travel`] gives the intents that
//! take a body along a [`Leg`]; the prover and live bots both use it.

mod class;
mod obstacle;
mod physics;
mod stand;
mod stride;
#[cfg(test)]
mod tests;
mod travel;

pub use class::Class;
pub use obstacle::{Obstacle, Stop};
pub use physics::Physics;
pub use stand::NoFooting;
pub use travel::{Leg, Move, Progress, Travel};

use crate::geometry::{Vec2, Vec3};

#[derive(Clone, Copy, Debug)]
pub struct Body {
    /// The middle of its underside.
    pub pos: Vec3,
    pub velocity: Vec3,
    pub grounded: bool,
}

impl Body {
    pub fn standing(pos: Vec3) -> Self {
        Self { pos, velocity: Vec3::ZERO, grounded: true }
    }
}

/// What a mind asks of its body for one tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Intent {
    /// A unit vector, or zero.
    pub direction: Vec2,
    pub speed: f64,
    pub jump: bool,
}
