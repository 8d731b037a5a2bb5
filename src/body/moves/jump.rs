//! A jump: a run-up and a leap, over a gap or onto a ledge.

use super::drop::SLOW;
use super::follow::{FollowStatus, LegFollower, arrive_at};
use super::kind::{Flags, Kind};
use super::leg::{Leg, Move, Proof};
use super::trial::{self, Trial};
use crate::body::obstacle::{Blocked, Obstacle};
use crate::body::physics::{Body, Intent, Physics};
use crate::geometry::{horizontal_distance, round_to};
use crate::level::Contents;

pub(super) const KIND: Kind = Kind {
    name: "jump",
    from_params: |params| {
        Some(Move::Jump { speed_share: params.speed_share, run_up: params.run_up, tucks: params.tucks })
    },
    flags: Flags::ON_FOOT.union(Flags::STRAIGHT),
    prove,
    steer,
    hazards: Contents::empty(),
};

/// In body widths, how long before its take-off a loose body jumps from where the ground falls away.
const MAX_BRINK: f64 = 2.0;
/// Seconds after which a body that is backing up runs from where it is.
const MAX_BACKING: f64 = 2.0;

/// The jumps that might get past the edge or the low obstacle that the scout met.
pub(super) fn candidates(physics: &Physics, scout: &Trial) -> Vec<Move> {
    let class = &physics.class;
    let leg = scout.leg;
    let jump = |speed_share, run_up: f64| Move::Jump {
        speed_share,
        run_up: round_to(run_up.max(0.0), class.decimals()),
        tucks: false,
    };
    let mut jumps = Vec::new();
    if class.jump <= 0.0 {
        return jumps;
    }
    // The jump may land short of the end, on ground that leads up to it.
    if let Some(edge) = scout.edge
        && leg.to.z - edge.z <= class.max_climb() + horizontal_distance(edge, leg.to) / 2.0
    {
        let to_edge = leg.along(edge);
        jumps.push(jump(1.0, to_edge - class.size() / 8.0));
        jumps.push(jump(1.0, to_edge - class.size()));
        jumps.push(jump(SLOW, to_edge - class.size() / 2.0));
    }
    if let Err(Blocked { obstacle, pos }) = scout.outcome {
        let is_low = match obstacle {
            Obstacle::Step(height) => height <= class.max_climb(),
            other => matches!(other, Obstacle::Slope(_)),
        };
        if is_low {
            let to_apex = class.speed * class.jump / class.gravity;
            jumps.push(jump(1.0, leg.along(pos) - 0.6 * to_apex));
            jumps.push(jump(SLOW, leg.along(pos) - class.size() / 2.0));
        }
    }
    jumps.dedup();
    let ends_low = !jumps.is_empty() && physics.must_crouch_at(leg.to);
    if ends_low || class.tuck() > 0.0 {
        let tucked = |jump: &Move| Move::Jump {
            speed_share: jump.speed_share(),
            run_up: jump.run_up().unwrap_or(0.0),
            tucks: true,
        };
        let tucked: Vec<_> = jumps.iter().map(tucked).collect();
        jumps.retain(|_| !ends_low);
        jumps.extend(tucked);
    }
    jumps
}

/// A take-off comes up to a tick early, depending on where the ticks fall. So a jump must pass the
/// default proof, and must also work from a tick further back.
fn prove(physics: &Physics, leg: Leg, kind: &Kind) -> Result<Proof, Blocked> {
    let proof = trial::prove(physics, leg, kind)?;
    let stride = physics.class.speed * leg.movement.speed_share() * physics.tick;
    let early = Leg { movement: leg.movement.taking_off_early(stride).unwrap_or(leg.movement), ..leg };
    for body in trial::turning_entries(physics, leg) {
        Trial::run(physics, early, kind, body).outcome?;
    }
    Ok(proof)
}

fn steer(follower: &mut LegFollower, physics: &Physics, body: &Body) -> FollowStatus {
    let leg = follower.leg;
    // A body that has drawn its feet up flies on at the speed that it had.
    let (standing, physics) = (physics, &*physics.in_stance_of(body));
    // A crouched body brakes poorly, so it stands up as it lands, unless the end is low.
    let crouch =
        leg.movement.tucks() && follower.has_jumped && (!body.is_grounded || standing.must_crouch_at(leg.to));
    if !follower.has_jumped && body.is_grounded && body.fatigue > 0.0 {
        // The jump was proved at its full height.
        return FollowStatus::Going(physics.intent_without_jump(body, arrive_at(physics, body, leg.from)));
    }
    if let Some(intent) = back_up(follower, physics, body) {
        return FollowStatus::Going(intent);
    }
    if let Some(outcome) = follower.outcome(physics, body, horizontal_distance(body.pos, leg.to)) {
        return outcome;
    }
    // Early by up to a tick, never late: the take-off may be at the very edge.
    let next_tick = leg.along(body.pos + body.velocity * physics.tick);
    let to_take_off = leg.movement.run_up().unwrap_or(0.0).max(0.0) - next_tick;
    let is_last_chance =
        || physics.is_loose && to_take_off <= MAX_BRINK * physics.class.size() && is_at_brink(physics, body);
    let takes_off = !follower.has_jumped && body.is_grounded && (to_take_off <= 0.0 || is_last_chance());
    follower.has_jumped |= takes_off;
    match follower.head_for_end(if body.is_grounded { physics } else { standing }, body, takes_off) {
        FollowStatus::Going(intent) => FollowStatus::Going(Intent { crouch, ..intent }),
        status => status,
    }
}

/// The intent of a body that has yet to get to the start of a run-up that is behind the leg.
fn back_up(follower: &mut LegFollower, physics: &Physics, body: &Body) -> Option<Intent> {
    let (leg, class) = (follower.leg, &physics.class);
    let run_up = leg.movement.run_up().filter(|&run_up| run_up < 0.0 && !follower.has_backed_up)?;
    let start = leg.from + leg.heading().extend(0.0) * run_up;
    let is_up_to_speed =
        body.velocity.truncate().dot(leg.heading()) >= 0.9 * class.speed * leg.movement.speed_share();
    follower.has_backed_up = is_up_to_speed
        || horizontal_distance(body.pos, start) <= class.size() / 16.0
        || follower.elapsed > class.jump_recovery + MAX_BACKING;
    (!follower.has_backed_up).then(|| physics.intent_without_jump(body, arrive_at(physics, body, start)))
}

/// Whether the ground falls away within a tick, more steeply than it has so far.
fn is_at_brink(physics: &Physics, body: &Body) -> bool {
    let stride = body.velocity.truncate() * physics.tick;
    let rise = |offset| Some(physics.walk_step(body.pos, body.pos.truncate() + offset).ok()?.z - body.pos.z);
    rise(stride)
        .zip(rise(-stride))
        .is_some_and(|(ahead, behind)| ahead + behind.max(0.0) < -2.0 * physics.hull.skin)
}
