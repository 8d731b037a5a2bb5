//! Bodies, and how they are steered.
//!
//! [`Physics`] moves a [`Body`] by one tick of an [`Intent`]. [`Travel`] gives the intents that
//! take a body along a [`Leg`]; the prover and live bots both use it.

pub mod bounded;
mod class;
mod leg;
mod machinery;
mod means;
mod obstacle;
mod passage;
mod physics;
mod prove;
mod stand;
mod stride;
#[cfg(test)]
mod tests;
mod travel;

pub use class::Class;
pub use leg::{Leg, Move};
pub use machinery::Phases;
pub use means::{prove, prove_by_fixture, prove_through};
pub use obstacle::{Obstacle, Stop};
pub use physics::Physics;
pub use prove::{Proof, confirm, prove_straight};
pub use stand::NoFooting;
pub use travel::{Progress, Travel};

use crate::geometry::{Vec2, Vec3};

#[derive(Clone, Copy, Debug)]
pub struct Body {
    /// The middle of its underside.
    pub pos: Vec3,
    pub velocity: Vec3,
    pub grounded: bool,
    /// Whether a jump pad or a teleporter acted on it in the last tick.
    pub carried: bool,
}

impl Body {
    pub fn standing(pos: Vec3) -> Self {
        Self { pos, velocity: Vec3::ZERO, grounded: true, carried: false }
    }
}

/// What a mind asks of its body for one tick.
#[derive(Clone, Copy, Debug, Default)]
pub struct Intent {
    /// A unit vector, or zero.
    pub direction: Vec2,
    pub speed: f64,
    pub jump: bool,
    /// The upward speed that it wants on a ladder or in water. With none, it lets go.
    pub rise: Option<f64>,
    /// The velocity that it is meant to bring about, where that is known.
    pub wanted: Option<Vec2>,
}
