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

pub(super) fn candidates(_: &Physics, scout: &Trial) -> Vec<Move> {
    if scout.outcome.is_err_and(|blocked| blocked.obstacle == Obstacle::Hurt) {
        vec![Move::Hurt]
    } else {
        vec![]
    }
}
