//! A drop: a run that may go over an edge, and fall as far as the class allows.

use super::follow::{FollowStatus, LegFollower};
use super::kind::{Flags, Kind};
use super::leg::{Leg, Move};
use super::swim;
use super::trial::{self, Trial};
use crate::body::physics::{Body, Physics};
use crate::geometry::Vec3;
use crate::level::Contents;

pub(super) const KIND: Kind = Kind {
    name: "drop",
    from_params: |params| Some(Move::Drop { speed_share: params.speed_share }),
    flags: Flags::ON_FOOT.union(Flags::STRAIGHT),
    prove: trial::prove,
    steer: LegFollower::run,
    hazards: Contents::empty(),
};

/// The share of full speed for a drop or a jump that overshoots at a run.
pub(super) const SLOW: f64 = 0.5;
const AT_A_RUN: Move = Move::Drop { speed_share: 1.0 };

/// Runs once along a line, over any edge. Each straight kind picks its candidates from what this scout met.
pub(super) fn scout(physics: &Physics, from: Vec3, to: Vec3) -> Trial {
    Trial::run(physics, Leg { from, to, movement: AT_A_RUN }, &KIND, Body::standing(from))
}

pub(super) fn candidates(_: &Physics, scout: &Trial) -> Vec<Move> {
    let slowly = Move::Drop { speed_share: SLOW };
    match (scout.outcome, scout.edge) {
        (Ok(_), None) => vec![AT_A_RUN],
        (Ok(_), Some(_)) => vec![AT_A_RUN, slowly],
        (Err(_), Some(_)) if scout.leg.to.z < scout.leg.from.z => vec![slowly],
        (Err(_), _) => vec![],
    }
}

/// Turns the rest of a leg through a fixture into a drop from where the body is. It may end in water.
pub(super) fn leave_fixture(follower: &mut LegFollower, physics: &Physics, body: &Body) -> FollowStatus {
    follower.leg = Leg { from: body.pos, movement: AT_A_RUN, ..follower.leg };
    follower.steer = if physics.can_swim() { swim::KIND.steer } else { KIND.steer };
    follower.min_remaining = f64::INFINITY;
    follower.last_ground = body.pos.z;
    (follower.steer)(follower, physics, body)
}
