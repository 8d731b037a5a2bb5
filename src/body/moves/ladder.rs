//! A ladder: the body walks to it, climbs up or down to the height of the end, and steps off.

use super::follow::{FollowStatus, LegFollower, arrive_at};
use super::kind::{Flags, Kind, Site, is_near};
use super::ladder_spots::columns;
use super::leg::{Leg, Move, Proof};
use super::{drop, trial};
use crate::body::physics::{Body, Intent, Physics};
use crate::geometry::{Aabb, Vec3, horizontal_distance};
use crate::level::Contents;

pub(super) const KIND: Kind = Kind {
    name: "ladder",
    from_params: |params| Some(Move::Ladder { aim_point: params.aim_point? }),
    flags: Flags::empty(),
    prove: trial::prove,
    steer,
    hazards: Contents::WATER,
};

/// How far out from a ladder a body climbs, in halves of its width. A thin ladder on a wall leaves room only for the last.
const SHARES: [f64; 3] = [0.4, 0.9, 0.98];
/// In steps, how far past the end a body may climb.
const OVERSHOOT: f64 = 1.5;

pub(super) fn sites(physics: &Physics) -> Vec<Site> {
    physics.level.fixtures.ladders.iter().map(|ladder| Site::Shaft(ladder.bounds)).collect()
}

/// A climb in each column where a body touches the ladder, and has room half way up. Then the same columns with a climb past
/// the end, from which the body can leap back to a floor that is behind it.
fn candidates(physics: &Physics, ladder: Aabb, from: Vec3, to: Vec3) -> Vec<Move> {
    let hull = &physics.hull;
    let middle = from.z.midpoint(to.z).clamp(ladder.min.z - hull.half_size.z, ladder.max.z);
    let mut spots = columns(physics, ladder, ladder.center(), &SHARES);
    spots.push(ladder.center());
    for spot in columns(physics, ladder, to, &SHARES) {
        if spots.iter().all(|known| known.distance(spot) > hull.half_size.x) {
            spots.push(spot);
        }
    }
    spots.retain(|spot| physics.level.collision.fits(hull, spot.with_z(middle)));
    let past_end = to.z + OVERSHOOT * physics.class.step;
    let higher = spots
        .iter()
        .map(|spot| spot.with_z(past_end))
        .filter(|&spot| to.z > from.z && physics.has_room_at(spot));
    let aims = spots.iter().map(|spot| spot.with_z(middle)).chain(higher);
    aims.map(|spot| Move::Ladder { aim_point: physics.class.round_position(spot) }).collect()
}

pub(super) fn prove_between(physics: &Physics, from: Vec3, to: Vec3) -> Option<Proof> {
    let ladders = physics.level.fixtures.ladders.iter().map(|ladder| ladder.bounds);
    ladders
        .filter(|&ladder| is_near(physics, ladder, from) && is_near(physics, ladder, to))
        .flat_map(|ladder| candidates(physics, ladder, from, to))
        .find_map(|movement| trial::prove(physics, Leg { from, to, movement }, &KIND).ok())
}

fn steer(follower: &mut LegFollower, physics: &Physics, body: &Body) -> FollowStatus {
    let class = &physics.class;
    let leg = follower.leg;
    let overshoot = leg.aim().z - leg.to.z;
    let climbs_past = leg.to.z > leg.from.z && (overshoot / class.step - OVERSHOOT).abs() < 0.1;
    let rise = if climbs_past { leg.aim().z } else { leg.to.z } - body.pos.z;
    let to_ladder = horizontal_distance(body.pos, leg.aim());
    follower.has_climbed |= to_ladder <= class.size() && rise.abs() <= class.step * 0.75;
    // Once the body is high enough, the ladder may still have to hold it as it steps off.
    let is_on_ladder = physics.is_on_ladder(body.pos);
    if follower.has_climbed && (body.is_grounded || !is_on_ladder) {
        return drop::leave_fixture(follower, physics, body);
    }
    let wanted = arrive_at(physics, body, if follower.has_climbed { leg.to } else { leg.aim() });
    let intent = if is_on_ladder && (!body.is_grounded || (rise > 0.0 && to_ladder <= class.size() / 2.0)) {
        let clearance = if leg.to.z > leg.from.z { class.step / 4.0 } else { -class.step / 4.0 };
        let upward =
            ((rise + clearance) / (4.0 * physics.tick)).clamp(-class.ladder_speed, class.ladder_speed);
        Intent::floating(wanted.extend(upward), class.ladder_speed)
    } else {
        physics.intent_without_jump(body, wanted)
    };
    let horizontal = if follower.has_climbed {
        horizontal_distance(body.pos, leg.to)
    } else {
        to_ladder + horizontal_distance(leg.aim(), leg.to) + class.size()
    };
    follower.unless_stuck(physics, body, rise.abs() + horizontal, intent)
}
