//! A crouch: a straight run under a low ceiling, which may end in a drop.

use super::follow::{FollowStatus, LegFollower};
use super::kind::{Flags, Kind};
use super::leg::Move;
use super::trial::{self, Trial};
use crate::body::physics::{Body, Intent, Physics};
use crate::level::Contents;

pub(super) const KIND: Kind = Kind {
    name: "crouch",
    from_params: |_| Some(Move::Crouch),
    flags: Flags::ON_FOOT.union(Flags::STRAIGHT).union(Flags::CROUCHES).union(Flags::STARTS_AT_REST),
    prove: trial::prove,
    steer,
    hazards: Contents::HURTING,
};

/// A crouch is tried if a crouched body gets on from where the scout was stopped, or has to be crouched at an end.
pub(super) fn candidates(physics: &Physics, scout: &Trial) -> Vec<Move> {
    let (leg, Err(blocked)) = (scout.leg, scout.outcome) else { return Vec::new() };
    let gets_on = || {
        let ahead = blocked.pos.truncate() + leg.heading() * physics.class.cell();
        physics.crouched().walk_step(blocked.pos, ahead).is_ok_and(|feet| physics.must_crouch_at(feet))
    };
    let is_low = physics.class.can_crouch()
        && (physics.must_crouch_at(leg.from) || physics.must_crouch_at(leg.to) || gets_on());
    if is_low { vec![Move::Crouch] } else { vec![] }
}

fn steer(follower: &mut LegFollower, physics: &Physics, body: &Body) -> FollowStatus {
    match follower.walk(&physics.crouched(), body) {
        FollowStatus::Going(intent) => FollowStatus::Going(Intent { crouch: true, ..intent }),
        status => status,
    }
}
