//! A walk: along the ground, with no fall of more than a step.

use super::follow::LegFollower;
use super::kind::{Flags, Kind};
use super::leg::{Leg, Move, Proof};
use super::trial::{self, Trial};
use crate::body::obstacle::Blocked;
use crate::body::physics::Physics;
use crate::level::Contents;

pub(super) const KIND: Kind = Kind {
    name: "walk",
    from_params: |_| Some(Move::Walk),
    flags: Flags::ON_FOOT.union(Flags::STRAIGHT),
    prove,
    steer: LegFollower::walk,
    hazards: Contents::empty(),
};

/// A walk is tried if the scout arrived without going over an edge.
pub(super) fn candidates(_: &Physics, scout: &Trial) -> Vec<Move> {
    if scout.outcome.is_ok() && scout.edge.is_none() { vec![Move::Walk] } else { vec![] }
}

/// A walk's time follows from its length alone, so a file need not hold it.
fn prove(physics: &Physics, leg: Leg, kind: &Kind) -> Result<Proof, Blocked> {
    let proof = trial::prove(physics, leg, kind)?;
    Ok(Proof { seconds: leg.length() / physics.class.speed, ..proof })
}
