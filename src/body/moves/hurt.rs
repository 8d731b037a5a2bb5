//! A run through something that hurts but does not kill, or that bots are to keep out of if they can.

use super::follow::LegFollower;
use super::kind::{Flags, Kind};
use super::leg::Move;
use super::trial::{self, Trial};
use crate::body::obstacle::Obstacle;
use crate::body::physics::Physics;
use crate::level::Contents;

pub(super) const KIND: Kind = Kind {
    name: "hurt",
    from_params: |_| Some(Move::Hurt),
    flags: Flags::ON_FOOT.union(Flags::STRAIGHT),
    prove: trial::prove,
    steer: LegFollower::walk,
    hazards: Contents::HURTING,
};

/// Where the scout only just got by, a walk has no room for error.
pub(super) fn candidates(physics: &Physics, scout: &Trial) -> Vec<Move> {
    let may_be_hurt = match scout.outcome {
        Ok(_) => !physics.level.fixtures.hurts.is_empty() && scout.edge.is_none(),
        Err(blocked) => blocked.obstacle == Obstacle::Hurt,
    };
    if may_be_hurt { vec![Move::Hurt] } else { vec![] }
}
