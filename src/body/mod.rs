//! Bodies, and how they move.
//!
//! Start with [`Physics`], which moves a [`Body`] of some [`Class`] by one tick of an [`Intent`]. `moves`
//! has a file for each kind of link. Its [`LegFollower`] gives the intents that take a body along a [`Leg`];
//! proofs and live bots both use it.

mod class;
mod fixture_states;
mod fixtures;
pub mod in_range;
mod moves;
mod obstacle;
mod physics;
mod probe;
mod stance;
mod stand;
#[cfg(test)]
mod tests;

pub use class::Class;
pub use fixture_states::{FixtureEvent, FixtureState, FixtureStates, Phase, User};
pub use fixtures::Exposure;
pub use moves::{
    Flight, FollowStatus, Leg, LegFollower, Move, MoveParams, OtherSpeeds, Proof, STAND_OFF, Shore, Site,
};
pub use moves::{dock, prove_press, seat_rows};
pub use moves::{
    prove, prove_by_fixture, prove_leg, prove_straight, prove_through, sites, spots_under_water,
    total_length, trajectory,
};
pub use obstacle::{Blocked, Obstacle};
pub use physics::{Body, Intent, Physics, TICK_TOLERANCE};
pub use stand::StandError;
