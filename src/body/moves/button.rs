//! A button: from a standing spot the body presses, shoots or walks into it, and ends where it began.

use super::drop;
use super::follow::{FollowStatus, LegFollower, arrive_at};
use super::kind::{Flags, Kind};
use super::leg::{Leg, Move, Proof};
use super::trial::Trial;
use crate::body::fixture_states::Phase;
use crate::body::obstacle::Blocked;
use crate::body::physics::{Body, Intent, Physics};
use crate::geometry::{Vec2, Vec3, round_to};
use crate::level::{Activation, Contents, FixtureId};

pub(super) const KIND: Kind = Kind {
    name: "button",
    from_params: |params| Some(Move::Button { aim_point: params.aim_point? }),
    flags: Flags::USES_MOVERS.union(Flags::STARTS_AT_REST),
    prove,
    steer,
    hazards: Contents::SWEPT,
};

/// Seconds without getting nearer to a button before a body jumps for it.
const HOP_DELAY: f64 = 0.3;

/// Proves that a body can work a button from a standing spot.
pub fn prove_press(physics: &Physics, id: FixtureId, spot: Vec3) -> Option<Proof> {
    let button = &physics.level.fixtures.movers[id.0];
    let movement = Move::Button { aim_point: physics.class.round_position(button.bounds.center()) };
    let may_work = button.activation == Activation::Touch || physics.can_use(id, spot);
    may_work.then(|| prove(&physics.unobstructed(), Leg { from: spot, to: spot, movement }, &KIND).ok())?
}

fn prove(physics: &Physics, leg: Leg, kind: &Kind) -> Result<Proof, Blocked> {
    let seconds = Trial::run(physics, leg, kind, Body::standing(leg.from)).cost()?;
    Ok(Proof { movement: leg.movement, seconds: round_to(seconds, 3) })
}

fn steer(follower: &mut LegFollower, physics: &Physics, body: &Body) -> FollowStatus {
    let Some(&id) = follower.fixtures(physics).first() else { return FollowStatus::Stuck };
    let button = &physics.level.fixtures.movers[id.0];
    let states = &physics.fixture_states;
    let is_resting = states.mover(id).is_none_or(|state| state.phase == Phase::Resting);
    let has_worked =
        button.targets.iter().all(|target| states.mover(target.id).is_some_and(|it| it.is_active()));
    if has_worked && follower.elapsed > physics.tick || follower.has_pressed && !is_resting {
        return drop::leave_fixture(follower, physics, body);
    } else if follower.runs_out_of_patience(physics, id) {
        return FollowStatus::Stuck;
    }
    // A button that has not come back yet has to be waited for.
    follower.has_pressed |= is_resting;
    let must_approach = button.activation == Activation::Touch && !physics.touches_mover(id, body.pos);
    let wanted = if must_approach { arrive_at(physics, body, follower.leg.aim()) } else { Vec2::ZERO };
    let is_stalled = must_approach && body.velocity.length() * HOP_DELAY < physics.class.size() / 8.0;
    follower.stalled_for = if is_stalled { follower.stalled_for + physics.tick } else { 0.0 };
    let jump = body.is_grounded && follower.stalled_for > HOP_DELAY;
    FollowStatus::Going(Intent { uses: Some(id), ..physics.intent_for(body, wanted, jump) })
}
