//! A lift: the body waits for it, gets on, rides to the height of the end, and gets off.

use super::follow::{FollowStatus, LegFollower, MAX_WAIT, arrive_at};
use super::kind::{Flags, Kind, Site, is_near};
use super::leg::{Leg, Move, Proof};
use super::{drop, trial};
use crate::body::physics::{Body, Physics};
use crate::geometry::{Aabb, Vec3};
use crate::level::{Contents, Mover, MoverKind};

pub(super) const KIND: Kind = Kind {
    name: "lift",
    from_params: |params| Some(Move::Lift { aim_point: params.aim_point? }),
    flags: Flags::USES_MOVERS.union(Flags::STARTS_AT_REST),
    prove: trial::prove,
    steer,
    hazards: Contents::LIFT.union(Contents::WATER),
};

fn lifts(physics: &Physics) -> impl Iterator<Item = &Mover> {
    physics.level.fixtures.movers.iter().filter(|mover| mover.kind == MoverKind::Lift)
}

pub(super) fn sites(physics: &Physics) -> Vec<Site> {
    let shaft = |lift: &Mover| {
        let Aabb { min, max } = lift.shape.bounds;
        Site::Shaft(Aabb { min: min.with_z(lift.shape.top_center().z), max: max + lift.travel })
    };
    lifts(physics).map(shaft).collect()
}

/// A ride at the lift's center; and one at the nearest spot well on it, for a body that only crosses a corner.
fn candidates(physics: &Physics, lift: &Mover, from: Vec3) -> [Move; 2] {
    let center = lift.shape.top_center();
    let inner = lift.shape.bounds.expanded(Vec3::splat(-physics.class.size()));
    let nearest = from.max(inner.min.min(center)).min(inner.max.max(center)).with_z(center.z);
    [center, nearest].map(|spot| Move::Lift { aim_point: physics.class.round_position(spot) })
}

pub(super) fn prove_between(physics: &Physics, from: Vec3, to: Vec3) -> Option<Proof> {
    lifts(physics)
        .filter(|lift| is_near(physics, lift.shape.bounds, from) && is_near(physics, lift.shape.bounds, to))
        .flat_map(|lift| candidates(physics, lift, from))
        .find_map(|movement| trial::prove(physics, Leg { from, to, movement }, &KIND).ok())
}

fn steer(follower: &mut LegFollower, physics: &Physics, body: &Body) -> FollowStatus {
    let spot = follower.leg.aim();
    let movers = physics.level.fixtures.movers.iter().enumerate();
    let nearest = movers
        .filter(|(_, mover)| mover.kind == MoverKind::Lift && mover.contains_xy(spot))
        .min_by_key(|(_, lift)| (lift.shape.bounds.max.z - spot.z).abs().to_bits());
    let Some((index, lift)) = nearest else { return FollowStatus::Stuck };
    let time = physics.mover_times.elapsed(index);
    let is_aboard = physics.lift_under(body.pos) == Some(index);
    let is_high_enough = body.pos.z >= follower.leg.to.z - physics.hull.skin || time >= lift.travel_time;
    if is_aboard && is_high_enough && time < lift.travel_time + lift.wait_time {
        return drop::leave_fixture(follower, physics, body);
    } else if follower.elapsed > MAX_WAIT + 2.0 * (2.0 * lift.travel_time + lift.wait_time) {
        return FollowStatus::Stuck;
    }
    // A body may still hop onto a lift that another has only just set going.
    let can_board =
        lift.offset(time).z <= physics.class.step / 2.0 && (time < lift.travel_time || time.is_infinite());
    let is_falling_in = !body.is_grounded && lift.contains_xy(body.pos);
    let aim = if is_aboard || can_board || is_falling_in { spot } else { follower.leg.from };
    FollowStatus::Going(physics.intent_without_jump(body, arrive_at(physics, body, aim)))
}
