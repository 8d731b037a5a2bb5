//! A lift: the body waits for it, gets on, rides to the height of the end, and gets off.

use super::follow::{MAX_WAIT, Progress, Travel, arrive_at};
use super::kind::{Flags, Kind, Site, is_near};
use super::leg::{Leg, Move, Proof};
use super::{drop, trial};
use crate::body::physics::Physics;
use crate::body::state::Body;
use crate::geometry::{Aabb, Vec3};
use crate::level::{Contents, Drive, Mover};

pub(super) const KIND: Kind = Kind {
    name: "lift",
    from_params: |params| Some(Move::Lift { via: params.via? }),
    flags: Flags::USES_MOVERS.union(Flags::STARTS_AT_REST),
    prove: trial::prove,
    steer,
    hazards: Contents::LIFT.union(Contents::WATER),
};

fn lifts(physics: &Physics) -> impl Iterator<Item = &Mover> {
    physics.level.fixtures.movers.iter().filter(|mover| mover.drive == Drive::Lift)
}

pub(super) fn sites(physics: &Physics) -> Vec<Site> {
    let shaft = |lift: &Mover| {
        let Aabb { min, max } = lift.shape.bounds;
        Site::Shaft(Aabb { min: min.with_z(lift.shape.deck().z), max: max + lift.travel })
    };
    lifts(physics).map(shaft).collect()
}

/// A ride at the lift's center; and one at the nearest spot well on it, for a body that only crosses a corner.
fn candidates(physics: &Physics, lift: &Mover, from: Vec3) -> [Move; 2] {
    let center = lift.shape.deck();
    let inner = lift.shape.bounds.grown(Vec3::splat(-physics.class.size()));
    let nearest = from.max(inner.min.min(center)).min(inner.max.max(center)).with_z(center.z);
    [center, nearest].map(|spot| Move::Lift { via: physics.class.tidy(spot) })
}

pub(super) fn prove_between(physics: &Physics, from: Vec3, to: Vec3) -> Option<Proof> {
    lifts(physics)
        .filter(|lift| is_near(physics, lift.shape.bounds, from) && is_near(physics, lift.shape.bounds, to))
        .flat_map(|lift| candidates(physics, lift, from))
        .find_map(|movement| trial::prove(physics, Leg { from, to, by: movement }, &KIND).ok())
}

fn steer(follower: &mut Travel, physics: &Physics, body: &Body) -> Progress {
    let spot = follower.leg.aim();
    let movers = physics.level.fixtures.movers.iter().enumerate();
    let nearest = movers
        .filter(|(_, mover)| mover.drive == Drive::Lift && mover.is_over(spot))
        .min_by_key(|(_, lift)| (lift.shape.bounds.max.z - spot.z).abs().to_bits());
    let Some((index, lift)) = nearest else { return Progress::Stuck };
    let time = physics.phases.of(index);
    let is_aboard = physics.lift_under(body.pos) == Some(index);
    let is_high_enough = body.pos.z >= follower.leg.to.z - physics.hull.skin || time >= lift.seconds;
    if is_aboard && is_high_enough && time < lift.seconds + lift.wait {
        return drop::leave_fixture(follower, physics, body);
    } else if follower.elapsed > MAX_WAIT + 2.0 * (2.0 * lift.seconds + lift.wait) {
        return Progress::Stuck;
    }
    // A body may still hop onto a lift that another has only just set going.
    let can_board =
        lift.offset(time).z <= physics.class.step / 2.0 && (time < lift.seconds || time.is_infinite());
    let is_falling_in = !body.grounded && lift.is_over(body.pos);
    let aim = if is_aboard || can_board || is_falling_in { spot } else { follower.leg.from };
    Progress::Going(physics.intent_for(body, arrive_at(physics, body, aim), false))
}
