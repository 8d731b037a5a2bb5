//! Bodies, and how they move.
//!
//! Start with [`Physics`], which moves a [`Body`] of some [`Class`] by one tick of an [`Intent`]. `moves`
//! has a file for each kind of link. Its [`Travel`] gives the intents that take a body along a [`Leg`];
//! proofs and live bots both use it.

pub mod bounded;
mod class;
mod fixtures;
mod moves;
mod obstacle;
mod physics;
mod probe;
mod stand;
mod state;
#[cfg(test)]
mod tests;

pub use class::Class;
pub use moves::{Flight, Leg, Move, Params, Progress, Proof, STAND_OFF, Shore, Site, Travel};
pub use moves::{confirm, prove, prove_by_fixture, prove_straight, prove_through, sites};
pub use obstacle::{Obstacle, Stop};
pub use physics::{Phases, Physics};
pub use stand::NoFooting;
pub use state::{Body, Intent};
